"""Random damage to bytes, to text, and to JSON that stays JSON."""

import copy
import json
import math
import re

NUMBERS = [0, -1, 1, 2, 3, 9, 255, 65_536, 2**31, -(2**31) - 1, 2**63, 2**64, 10**30, 10**400]
NUMBERS += [0.5, -0.0, 1e-320, 1e308, -1e308, math.inf, -math.inf, math.nan]
TEXTS = ["", " ", "\0", "\n", "\ud800", "\x1b[2J", "é", "İß", "٣", "²", "😀", "\u202e", "%s{0}"]
TEXTS += [".", "..", "/", "\\", "a" * 300, "9" * 5000, "(" * 500, "[", "]", "-1", "1e999", "nan"]
TEXTS += ["p0", "p1", "p2", "p9", "none", "true", "1..0", "0.5", "999999999", "a1", ",", '"', "="]
_DEEP = "\x01deep"  # stands for nesting that json.dumps itself would refuse
OTHERS = [None, True, False, [], {}, [[]], [None], {"": {}}, {"a": None}, _DEEP]


def in_bytes(data, rng):
    at, length = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 8, 100, 4096])
    head, stretch, tail = data[:at], data[at : at + length], data[at + length :]
    match rng.randrange(6):
        case 0:
            return head
        case 1:
            return head + tail
        case 2:
            return head + stretch * 2 + tail
        case 3:
            return head + bytes(len(stretch)) + tail
        case 4:
            return head + bytes(byte ^ 1 << rng.randrange(8) for byte in stretch) + tail
    return head + rng.randbytes(length) + tail


def in_list(items, rng):
    """One item is dropped, repeated or moved, or the end is lost."""
    items = list(items)
    if items:
        at, to = rng.randrange(len(items)), rng.randrange(len(items))
        match rng.randrange(4):
            case 0:
                del items[at]
            case 1:
                items.insert(to, copy.deepcopy(items[at]))
            case 2:
                items.insert(to, items.pop(at))
            case 3:
                del items[at:]
    return items


def in_text(text, rng, words=()):
    """`words` are others that might stand in it."""
    tokens = re.findall(r"\w+|\W", text)
    if not tokens or rng.random() < 0.25:
        return rng.choice([*TEXTS, *words])
    if rng.random() < 0.3:
        return "".join(in_list(tokens, rng))
    others = words if words and rng.random() < 0.5 else TEXTS
    tokens[rng.randrange(len(tokens))] = rng.choice(others)
    return "".join(tokens)


def in_json(value, rng, words=()):
    """A copy with one change at some depth. Most changes keep the type, to get past its check."""
    if isinstance(value, dict | list) and value and rng.random() < 0.85:
        changed = copy.copy(value)
        key = rng.choice(list(value)) if isinstance(value, dict) else rng.randrange(len(value))
        changed[key] = in_json(value[key], rng, words)
        return changed
    if rng.random() < 0.25 or value is None:
        return rng.choice(rng.choice([NUMBERS, TEXTS, OTHERS]))
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return rng.choice([value + 1, value - 1, -value, value * 2, *rng.sample(NUMBERS, 6)])
    if isinstance(value, str):
        return in_text(value, rng, words)
    if isinstance(value, list):
        return in_list(value, rng) if value else [in_text("", rng, words)]
    if value and rng.random() < 0.5:
        return dict(in_list(value.items(), rng))
    return value | {in_text("", rng, words): rng.choice([*TEXTS, *value.values()])}


def encoded(value, rng):
    depth = rng.choice([50, 300, 900, 100_000])
    return json.dumps(value).replace(json.dumps(_DEEP), "[" * depth + "]" * depth).encode()


def in_json_file(data, rng, words=()):
    if rng.random() < 0.1:
        return in_bytes(data, rng)
    value = json.loads(data)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        value = in_json(value, rng, words)
    return encoded(value, rng)
