"""Rules to machine code: one pass a file, LLVM emission and the cache."""
