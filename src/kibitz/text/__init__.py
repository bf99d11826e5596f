"""A game's rules and pieces as people read and see them."""
