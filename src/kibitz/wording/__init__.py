"""Steps and expressions in plain English. Each part brings its own phrases."""
