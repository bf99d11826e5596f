"""The best line for one seat, and how much of that is proven."""
