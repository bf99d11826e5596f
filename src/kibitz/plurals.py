"""A count in words."""


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
