"""How pieces and names look to people, at the browser table and in print."""
