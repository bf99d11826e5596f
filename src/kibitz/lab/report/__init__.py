"""One self-contained page on a game's balance."""
