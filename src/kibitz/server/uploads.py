"""A record from a client: finding its game among those on offer, and replaying it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kibitz.engine.state import State
from kibitz.errors import KibitzError
from kibitz.playtest.record import Record, parse_record
from kibitz.playtest.replay import Replayer, Verdict
from kibitz.server.catalogue import Catalogue, Offer
from kibitz.server.editions import Edition, without_folders
from kibitz.server.journal import Note
from kibitz.server.messages import LONGEST_NAME, TableOrder
from kibitz.server.refusals import Refusal
from kibitz.server.settings import Limits
from kibitz.server.table import Listing
from kibitz.server.workers import Workers


@dataclass(frozen=True)
class Upload:
    record: Record
    offer: Offer
    snapshot: str
    edition: Edition
    states: list[State]  # from the set-up, for as long as the rules agree with the record
    verdict: Verdict

    @property
    def notes(self) -> list[Note]:
        last = len(self.record.moves) + 1
        lines = (line for n, each in sorted(self.record.notes.items()) for line in each)
        return [Note(min(max(1, n["number"]), last), n["seat"], n["text"]) for n in lines]

    @property
    def names(self) -> list[str]:
        specs, people = self.record.latest["seats"], self.record.header.get("people")
        if not isinstance(people, list) or len(people) != len(specs):
            people = [f"Player {n}" if s == "human" else s for n, s in enumerate(specs, 1)]
        return [str(name)[:LONGEST_NAME] for name in people]

    def continued(self, order: TableOrder, limits: Limits) -> TableOrder:
        header, notes = self.record.header, self.notes
        if self.verdict.word != "OK":
            raise Refusal("illegal", f"Under the rules here, the record is {self._verdict}")
        if self.states[-1].over:
            raise Refusal("not_now", "The game in this record is already over.")
        if len(order.seats) != header["players"]:
            wanted = f"{header['players']} seats, not {len(order.seats)}"
            raise Refusal("malformed", f"The game in this record has {wanted}.")
        room = limits.note_characters * (header["players"] + 1)  # the observer writes too
        if len(notes) > limits.asides or sum(len(n.seat) + len(n.text) for n in notes) > room:
            limit = f"{limits.asides:,} notes, of {room:,} characters in all"
            raise Refusal("too_large", f"A table can take over {limit}, at most.")
        moves = [line["move"] for line in self.record.moves]
        start = {"seed": header["seed"], "position": header["position"], "moves": moves}
        return order.model_copy(update=start)

    @property
    def _verdict(self) -> str:
        return without_folders(KibitzError(self.verdict), self.edition.copy)

    @property
    def remarks(self) -> list[str]:
        stopped = f"under the rules here it is {self._verdict}"
        return [*[stopped] * (self.verdict.word != "OK"), *self.verdict.remarks]


async def read(
    catalogue: Catalogue, listings: Sequence[Listing], workers: Workers, data: str | bytes
) -> Upload:
    """Its `file` and `seats` are never acted on: a record can name no path and start no program."""
    raw = data.encode() if isinstance(data, str) else data
    try:
        record = await workers.studies.run(lambda: parse_record(raw, Path("This file")))
    except KibitzError as error:
        raise Refusal("malformed", f"{error}.") from None
    header = record.header
    offer = await _offer_for(catalogue, header["game"], header["title"])
    # A draft that some table here was played under is still at hand.
    setups = (each.setup for each in listings if each.setup.file == str(offer.path))
    kept = [setup.snapshot for setup in setups if setup.fingerprint == header["fingerprint"]]
    snapshot = kept[-1] if kept else await offer.current()
    edition = await offer.edition(snapshot, header["players"], header["overrides"])
    states: list[State] = []
    verdict = await workers.studies.run(
        lambda: Replayer(edition.game).replay(record, lambda _, state: states.append(state))
    )
    if not states:
        why = without_folders(KibitzError("; ".join(verdict.reasons)), edition.copy)
        raise Refusal("illegal", f"This record cannot be set up: {why or 'it has no start'}.")
    return Upload(record, offer, snapshot, edition, states, verdict)


async def _offer_for(catalogue: Catalogue, name: str, title: str) -> Offer:
    await catalogue.blurbs()

    def likeness(offer: Offer) -> tuple[bool, bool]:
        return offer.blurb["title"].casefold() == title.casefold(), offer.id == name

    best = max(catalogue.offers.values(), key=likeness)
    if not any(likeness(best)):
        fix = "name its rules file when starting `kibitz serve`"
        raise Refusal("not_found", f'This is a record of "{title[:80]}", which is not here; {fix}.')
    return best
