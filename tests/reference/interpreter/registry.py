"""The interpreter's steps, functions and built-in names, and how often each has been used."""

from collections import Counter

STEPS, FUNCTIONS, NAMES = {}, {}, {}

uses = Counter()  # by a sort such as "step", "function", "name" or "ability", and a name


def parts():
    tables = {"step": STEPS, "function": FUNCTIONS, "name": NAMES}
    return {(sort, name) for sort, table in tables.items() for name in table}


def _decorator(sort, table):
    def register(*names):
        def add(part):
            table.update({name: _counted(sort, name, part) for name in names})
            return part

        return add

    return register


def _counted(sort, name, part):
    def counted(cx, node):
        uses[sort, name] += 1
        return part(cx, node)

    return counted


step = _decorator("step", STEPS)
function = _decorator("function", FUNCTIONS)
builtin = _decorator("name", NAMES)
