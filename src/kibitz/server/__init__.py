"""The browser table: the server owns every game, and sends each link only what it may know."""
