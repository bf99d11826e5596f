"""A count in words."""


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def plural(count: int, noun: str) -> str:
    """Count a user's own noun, which may end in a bracket: "2 boxes (red)"."""
    name, bracket, back = noun.partition(" (")
    ending = "" if count == 1 else "es" if name.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{count} {name}{ending}{bracket}{back}"
