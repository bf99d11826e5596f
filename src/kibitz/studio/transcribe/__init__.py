"""From a game's manual to a rules file, by way of a language model."""
