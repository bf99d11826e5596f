"""Sets of small numbers, kept as the bits of an integer."""

from collections.abc import Iterable, Iterator


def members_of(mask: int) -> Iterator[int]:
    """The members of a constant set, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def mask_of(members: Iterable[int]) -> int:
    return sum({1 << member for member in members})
