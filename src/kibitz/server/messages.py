"""What clients may send, and reading it."""

from __future__ import annotations

import unicodedata
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from kibitz.language.seats import MAX_PLAYERS
from kibitz.server.refusals import Refusal

PROTOCOL = 1
LONGEST_ID, LONGEST_NAME = 64, 40

Shape = TypeVar("Shape")


def _legible(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    if any(unicodedata.category(c) == "Cc" and c not in "\n\t" for c in text):
        raise ValueError("it should hold no control characters")
    if not text:
        raise ValueError("it should not be blank")
    return text


def _one_line(text: str) -> str:
    return " ".join(_legible(text).split())


_Name = Annotated[str, Field(max_length=LONGEST_NAME), AfterValidator(_one_line)]
_Short = Annotated[str, Field(max_length=200)]
_Text = Annotated[str, Field(max_length=2000)]
_Seconds = Annotated[float, Field(ge=1, le=86_400)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)


class _Message(_Strict):
    id: int | Annotated[str, Field(max_length=LONGEST_ID)] | None = None


class AnswerMessage(_Message):
    type: Literal["answer"]
    turn: int
    answers: Annotated[list[int], Field(max_length=1000)]


class MoveMessage(_Message):
    type: Literal["move"]
    turn: int
    move: _Text


class OddsMessage(_Message):
    type: Literal["odds"]
    turn: int
    move: _Text


class DraftMessage(_Message):
    type: Literal["draft"]
    turn: int
    picks: Annotated[list[_Short], Field(max_length=250)]


class UndoMessage(_Message):
    type: Literal["undo"]
    move_count: int


class VoteMessage(_Message):
    type: Literal["vote"]
    proposal: int
    agree: bool


class NoteMessage(_Message):
    type: Literal["note"]
    text: Annotated[_Text, AfterValidator(_legible)]
    number: int | None = None
    undos: Annotated[int, Field(ge=0)] | None = None  # so far, when `number` was read


class RenameMessage(_Message):
    type: Literal["name"]
    name: _Name


class ResignMessage(_Message):
    type: Literal["resign"]


class RematchMessage(_Message):
    type: Literal["rematch"]
    rotate: bool = False


Message = (
    AnswerMessage
    | MoveMessage
    | OddsMessage
    | DraftMessage
    | UndoMessage
    | VoteMessage
    | NoteMessage
    | RenameMessage
    | ResignMessage
    | RematchMessage
)


class NewSeat(_Strict):
    model_config = ConfigDict(extra="forbid")  # a misspelt "bot" must not seat a person

    name: _Name | Literal[""] | None = None
    bot: _Short | None = None


class NewTable(_Strict):
    model_config = ConfigDict(extra="forbid")

    seats: Annotated[list[NewSeat], Field(min_length=1, max_length=MAX_PLAYERS)]
    game: _Short | None = None
    numbers: Annotated[dict[_Short, _Short | int | float], Field(max_length=200)] = {}
    position: _Text | None = None
    moves: Annotated[list[_Text], Field(max_length=5000)] = []
    seed: Annotated[int, Field(ge=0, lt=2**64)] | None = None
    record: str | None = None
    timer: _Seconds | None = None


class NewTimer(_Strict):
    seconds: _Seconds | None


MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])
NEW_TABLE = TypeAdapter(NewTable)
NEW_SEAT = TypeAdapter(NewSeat)
NEW_TIMER = TypeAdapter(NewTimer)


def read(shape: TypeAdapter[Shape], text: str | bytes) -> Shape:
    try:
        return shape.validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        # A message's path starts with its type, and a union adds the name of its member.
        path = [str(key) for key in fault["loc"][shape is MESSAGE :] if "[" not in str(key)]
        where = f'"{".".join(path)[:80]}": ' if path else ""
        why = fault["msg"].removeprefix("Value error, ")[:300]
        code = "too_large" if fault["type"].endswith("too_long") else "malformed"
        raise Refusal(code, f"{where}{why}.") from None
