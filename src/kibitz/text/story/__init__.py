"""What happened in a game, as sentences for one observer. A seat is written as `{p1}`."""
