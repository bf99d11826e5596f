"""What players read: the rulebook, and sheets of cards to print."""
