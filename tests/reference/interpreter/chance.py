"""The engine's shuffles and rolls, by the scheme that `grim: 1` freezes."""

import hashlib

WORD = 2**64 - 1


def _mix(x):
    x &= WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB & WORD
    return x ^ x >> 31


class Stream:
    """splitmix64, keyed by the seed, a name, an owner and how often those two were used before."""

    def __init__(self, seed, name, owner, earlier_uses):
        digest = hashlib.sha256(repr((name,)).encode()).digest()
        key = _mix(seed + int.from_bytes(digest[:8], "little"))
        self.state = _mix(key + (owner << 32) + earlier_uses)

    def below(self, stop):
        self.state += 0x9E3779B97F4A7C15
        return (_mix(self.state) >> 32) * stop >> 32

    def shuffle(self, pile):
        for last in reversed(range(1, len(pile))):
            other = self.below(last + 1)
            pile[last], pile[other] = pile[other], pile[last]
