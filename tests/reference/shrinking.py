"""Making a rules file smaller while it keeps its fault."""


def shrink(text, still_fails):
    """Drop lines, each with those that are indented under it, for as long as any can go."""
    lines = text.splitlines()
    while (shorter := _one_pass(lines, still_fails)) != lines:
        lines = shorter
    return "\n".join(lines) + "\n"


def _one_pass(lines, still_fails):
    """Outer lines are tried first, and from the end, where names are used and not declared."""
    for depth in sorted(set(map(_indent, lines))):
        for start in reversed(range(len(lines))):
            if start < len(lines) and _indent(lines[start]) == depth:
                fewer = (each for each in _without(lines, start) if still_fails("\n".join(each)))
                lines = next(fewer, lines)
    return lines


def _without(lines, start):
    """The file without that block, and then with the block's inner steps in its place."""
    depth, stop = _indent(lines[start]), start + 1
    while stop < len(lines) and _indent(lines[stop]) > depth:
        stop += 1
    yield lines[:start] + lines[stop:]
    inside = lines[start + 1 : stop]
    while inside and not _is_step(inside[0]):
        inside = inside[1:]
    if _is_step(lines[start]) and inside:
        spare = _indent(inside[0]) - depth
        yield lines[:start] + [line[spare:] for line in inside] + lines[stop:]


def _indent(line):
    return len(line) - len(line.lstrip())


def _is_step(line):
    return line.lstrip().startswith("- ")
