"""Games written as Python modules, behind the same `Game`, `State` and `View` as rules files."""
