"""Events, the abilities that answer them, and ongoing changes."""

from dataclasses import dataclass

from kibitz.language import syntax
from kibitz.language.model import Step
from reference.interpreter import bundles, conversions, operators, picking, sight
from reference.interpreter.referee import Skip
from reference.interpreter.registry import uses
from reference.interpreter.values import BOX, Bundle, Group, Piece, Place, Player, RuleError

MAX_DEPTH = 32


@dataclass(frozen=True)
class Event:
    name: str  # such as "after build" or "enters town"
    values: tuple
    actor: Player | None
    repeated: frozenset = frozenset()  # (ability, holder) for which it is not the turn's first

    def pieces(self):
        """The numbers of those that it is about."""
        sets = (value if isinstance(value, Group) else [value] for value in self.values)
        return sorted({each.n for some in sets for each in some if isinstance(each, Piece)})


def _waiting(cx, event, piece):
    return [each for each in cx.world.kind(piece).abilities if each.event == event.name]


def _every(cx, name):
    kinds = cx.rules.catalog.kinds
    return [each for kind in kinds for each in kind.abilities if each.event == name]


def _holder(cx, piece):
    seat = cx.world.owner(cx.world.place_of(piece))
    return None if seat is None else Player(seat)


def _is_new_name(cx, pattern):
    if not isinstance(pattern, syntax.Name) or pattern.name in ("me", "this"):
        return False
    rules, name = cx.rules, pattern.name
    words = (*rules.catalog.classes, *rules.catalog.values, *rules.goods, *rules.seat_names)
    return name not in words or name in rules.catalog.components


def _inside(cx, ability, event, holder, piece):
    pairs = zip(ability.patterns, event.values, strict=False)
    scope = {pattern.name: value for pattern, value in pairs if _is_new_name(cx, pattern)}
    this = None if piece is None else Piece(piece)
    return cx.but(scope={"actor": event.actor, **scope}, me=holder, this=this)


def _matches(inside, ability, event):
    """Without a piece, `this` is taken to match."""
    for pattern, value in zip(ability.patterns, event.values, strict=False):
        if _is_new_name(inside, pattern) or (pattern.text == "this" and inside.this is None):
            continue
        test = operators.contains if isinstance(value, Group) else operators.equal
        if not test(inside, value, inside.value(pattern)):
            return False
    return True


def _is_by_the_right_player(ability, event, holder):
    names_holder = any(pattern.text in ("me", "this") for pattern in ability.patterns)
    by = ability.by or ("anyone" if names_holder else "me")
    return by == "anyone" or event.actor is None or (event.actor == holder) == (by == "me")


def _is_active(cx, ability, piece, holder):
    container = cx.world.container(cx.world.place_of(piece))
    is_there = any(place.name == container.name for place in ability.places)
    return is_there and _holder(cx, piece) in (None, holder)


def _used_bit(cx, ability, piece):
    """As the note on the piece is recorded."""
    return 1 << [each for each in cx.world.kind(piece).abilities if each.once].index(ability)


def _applies(cx, ability, event, holder, piece):
    if ability.once and cx.world.states[ability.used_note, piece] & _used_bit(cx, ability, piece):
        return False
    if (ability, holder) in event.repeated or not _is_by_the_right_player(ability, event, holder):
        return False
    if not ability.is_about_itself:
        is_itself = piece in event.pieces() and not ability.op
        if is_itself or not _is_active(cx, ability, piece, holder):
            return False
    inside = _inside(cx, ability, event, holder, piece)
    return _matches(inside, ability, event) and _holds(inside, ability)


def _holds(inside, ability):
    return ability.condition is None or inside.truth(ability.condition)


def _candidates(cx, event, piece, *, is_own):
    return [each for each in _waiting(cx, event, piece) if each.is_about_itself == is_own]


def _would_answer(cx, event, holder, piece):
    candidates = _candidates(cx, event, piece, is_own=False)
    return any(_applies(cx, each, event, holder, piece) for each in candidates)


def _holders(cx, event):
    """Each seat from the actor's, and then the actor for the shared containers: (player, owner)."""
    first, players = event.actor.n if event.actor else 0, cx.rules.players
    seats = [(first + offset) % players for offset in range(players)]
    return [*((Player(seat), seat) for seat in seats), (Player(first), None)]


def _lying(cx, event, owner, *, is_hidden):
    """The pieces in that owner's containers that have such an ability for where they lie."""
    world, found = cx.world, []
    for place in map(Place, range(1, len(world.places))):
        if world.owner(place) == owner and world.is_hidden(place) == is_hidden:
            for piece in world.held(place):
                places = (p for a in _candidates(cx, event, piece, is_own=False) for p in a.places)
                found += [piece] * any(each.name == world.container(place).name for each in places)
    return sorted(found)


def _own_holder(cx, event, piece):
    """A card that has left a container still answers for the player whose it was."""
    holder = None if event.name.startswith("leaves ") else _holder(cx, piece)
    return holder or event.actor or Player(0)


def _answering(cx, event):
    """Each (ability, holder, piece) that applies, found as its moment comes."""

    def of(piece, holder, *, is_own=False):
        for ability in _candidates(cx, event, piece, is_own=is_own):
            if _applies(cx, ability, event, holder, piece):
                uses["ability", event.name.split()[0]] += 1
                uses["ability", "own"] += is_own
                uses["ability", "shared"] += not is_own and _holder(cx, piece) is None
                uses["ability", "first time"] += ability.is_first_only
                yield ability, holder, piece

    is_change = event.name.startswith("change ")
    if any(each.is_about_itself for each in _every(cx, event.name)):
        sight.glimpse(cx, [each for each in event.values if isinstance(each, Piece)])
    for piece in event.pieces():
        yield from of(piece, _own_holder(cx, event, piece), is_own=True)
    for holder, owner in _holders(cx, event):
        if owner in cx.world.eliminated and not is_change:
            continue
        pieces = _lying(cx, event, owner, is_hidden=False)
        if not is_change and any(cx.world.kind(n).component.is_order_chosen for n in pieces):
            pieces = _in_chosen_order(cx.but(me=holder), event, owner, pieces)
        for piece in pieces:
            yield from of(piece, holder)
        if not is_change and owner is not None:
            for piece in _shown(cx.but(me=holder), event):
                yield from of(piece, holder)


def _choose(cx, name, event, pieces, *, optional=False):
    where = _every(cx, event.name)[0].text.span
    arguments = {"id": syntax.name_at(name, where), "where": None, "if_possible": False}
    step, reading = Step("choose", {**arguments, "optional": optional}, where), cx.reading()
    reading.glance.hidden = optional
    chosen = picking.PieceChoice(cx.but(), reading, step, [pieces]).ask()
    return chosen and chosen.n


def _in_chosen_order(cx, event, owner, pieces):
    waiting = [piece for piece in pieces if _would_answer(cx, event, cx.me, piece)]
    while waiting := [n for n in waiting if n in _lying(cx, event, owner, is_hidden=False)]:
        piece = waiting[0]
        if len(set(map(cx.world.kind, waiting))) > 1:
            uses["ability", "chosen order"] += 1
            piece = _choose(cx, "next", event, list(map(Piece, waiting)))
        waiting.remove(piece)
        yield piece


def _shown(cx, event):
    """The cards that the acting player shows from their hand, one by one."""
    used = set()
    while (skip := _may_hold_one(cx, event, used)) is not Skip.YES:
        held = [n for n in _lying(cx, event, cx.me.n, is_hidden=True) if n not in used]
        usable = [Piece(n) for n in held if _would_answer(cx.reading(), event, cx.me, n)]
        if not usable:
            cx.referee.ask(cx.me.n, lambda: [("use:none", None)], None, skip)
            return
        if (piece := _choose(cx, "use", event, usable, optional=True)) is None:
            return
        uses["ability", "hidden"] += 1
        used.add(piece)
        _show(cx, piece)
        yield piece


def _show(cx, piece):
    if cx.world.is_hidden(cx.world.place_of(piece)):
        cx.world.changed = True
        sight.expose(cx, [Piece(piece)])
        cx.referee.maybe_end_move()


def _may_hold_one(cx, event, used):
    """Whether the acting player is asked. The box hides cards only if some can get there unseen."""
    world, found = cx.world, Skip.YES
    unseen = [n for n in world.where if n not in used and world.is_hidden(world.place_of(n))]
    mine = {world.container(world.place_of(n)).name for n in unseen if _holder(cx, n) == cx.me}
    for piece in (*unseen, *(n for n in world.held(BOX) if n not in used)):
        for ability in _candidates(cx, event, piece, is_own=False):
            inside = _inside(cx.reading(), ability, event, cx.me, None)
            is_possible = any(place.name in mine for place in ability.places)
            if is_possible and _is_by_the_right_player(ability, event, cx.me):
                if _matches(inside, ability, event):
                    if world.in_play(piece):
                        return Skip.NO
                    found = Skip.MAYBE
    return found


def _happen(cx, name, values, actor):
    """The event, which is noted for the abilities that answer only the first of a turn."""
    event, repeated = Event(name, tuple(values), actor), set()
    for ability in (each for each in _every(cx, name) if each.is_first_only):
        for holder in map(Player, range(cx.rules.players)):
            note, inside = (
                (ability, holder, actor or Player(0)),
                _inside(cx, ability, event, holder, None),
            )
            repeated |= {(ability, holder)} if note in cx.world.happened else set()
            if _matches(inside, ability, event) and _holds(inside, ability):
                cx.world.happened |= {note}
    return Event(name, event.values, actor, frozenset(repeated))


def _run(cx, inside, steps):
    if cx.effect_depth >= MAX_DEPTH:
        raise RuleError("abilities go too deep", None)
    inside.but(effect_depth=cx.effect_depth + 1).run(steps)


def _use(cx, event, ability, holder, piece):
    if ability.is_about_itself:
        _show(cx, piece)
    if ability.once:
        uses["ability", "once"] += 1
        cx.world.states[ability.used_note, piece] |= _used_bit(cx, ability, piece)
        cx.world.changed = True
    _run(cx, _inside(cx, ability, event, holder, piece), ability.steps)


def fire(cx, name, values=()):
    """Run the abilities that answer something that the acting player has done."""
    if _every(cx, name):
        event = _happen(cx, name, values, cx.me)
        for answer in _answering(cx, event):
            _use(cx, event, *answer)


def is_replaced(cx, name, values):
    """Run the first `instead of` ability that fits, and give whether there was one."""
    if not can_be_replaced(cx, name):
        return False
    event = _happen(cx, f"instead {name}", values, cx.me)
    if answer := next(_answering(cx, event), None):
        _use(cx, event, *answer)
    return answer is not None


def can_be_replaced(cx, name):
    return bool(_every(cx, f"instead {name}"))


def after_moving(cx):
    """Fire the events of the pieces that a step has just moved: all leave before any enters."""
    world, order = cx.world, list(cx.rules.containers.values())
    moved, world.moved, first = world.moved, frozenset(), cx.me.n if cx.me else 0

    def rank(entry):
        way, place, piece = entry
        seat = ((world.owner(place) or 0) - first) % cx.rules.players
        return way == "enters", order.index(world.container(place)), seat, piece

    entries = {rank(entry): entry for entry in moved if entry[1] != BOX}
    for way, place, piece in map(entries.get, sorted(entries)):
        container, seat, kind = world.container(place), world.owner(place), world.kind(piece)
        own = cx if seat is None else cx.but(me=Player(seat))
        if way == "enters" and container.name in (each.name for each in kind.component.active_in):
            for column in (each for each in kind.component.abilities if each in kind.effects):
                uses["ability", "at once"] += 1
                _show(cx, piece)
                _run(cx, own.but(scope={}, this=Piece(piece)), kind.effects[column][1])
        fire(own, f"{way} {container.name}", [Piece(piece)])


def changed(cx, name, values, value):
    """A definition's or a number's value, with the changes that hold for the acting player."""
    if name in cx.changing or not _every(cx, f"change {name}"):
        return value
    event, value = Event(f"change {name}", tuple(values), cx.me), conversions.single(value)
    within = cx.but(changing=(*cx.changing, name))
    for ability, holder, piece in _answering(within, event):
        is_for_all = ability.by == "anyone" or ability.is_about_itself or not _holder(cx, piece)
        if cx.me is None and not is_for_all:
            continue
        inside = _inside(within, ability, event, holder, piece)
        change = inside.single(ability.value)
        if ability.op != "=":
            value = operators.apply(cx, ability.op[0], value, change, ability.value)
        elif isinstance(value, Bundle):
            value = bundles.taken_as(cx, change)
        else:
            value = (
                conversions.truth(cx, change)
                if isinstance(value, bool)
                else conversions.number(change)
            )
    return value
