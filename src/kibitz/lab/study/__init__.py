"""Games between bots of several strengths, and what detectors and reports read from them."""
