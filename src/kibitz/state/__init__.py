"""What a position is made of. Each kind owns its layout, sampling, hash, features and fields."""
