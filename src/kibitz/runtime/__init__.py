"""`Game`, `State` and `View`, for rules files and for Python modules alike."""
