"""Against a scripted server on loopback."""

import json
from pathlib import Path

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from editing import add, contents
from kibitz.studio.pages import Page
from kibitz.studio.transcribe import drafting
from scripted import completion, serving, with_context

server = pytest.fixture(serving, name="server")

MANUAL = "Take turns to draw a card. The best hand wins."
RULES = """\
grim: 1
game: {name: Draw, players: 2, move_cap: 20}
components:
  card: {table: cards.csv}
containers:
  deck: {type: draw_pile, start: card}
  won: {type: row, per: player}
actions:
  draw: ["deal(1, deck, won)"]
  wait: {pass: true, when: coins > 0}
variables: {coins: 0}
flow:
  - turns: {actions: [draw, wait], while: deck}
scoring:
  score: sum(won.worth)
"""
ASSUMED = "p1's first: the manual is silent."


def reply(rules):
    return f"Here it is.\n\n```yaml\n{rules}```\n\n## Assumptions\n\n- {ASSUMED}\n"


@pytest.fixture
def transcribe(run):
    add("Draw!.md", MANUAL)
    add("box/cards.csv", "Card;Qty;Worth\nAce;2;3\nTwo;2;1\n")
    return lambda *words: run("transcribe", "Draw!.md", "--box", "box/cards.csv", *words)


def test_errors_are_fed_back_until_a_draft_passes(server, transcribe):
    endless = RULES.replace(", while: deck", "").replace("coins: 0", "coins: 1")
    server.script = [
        "Sorry.",
        reply(RULES.replace("1, deck", "1, dek")),
        reply(endless),
        reply(RULES),
    ]
    done = transcribe("--model", "tiny", "--json")
    result = json.loads(done.out)
    assert (done.code, result["rounds"], result["assumptions"]) == (0, 4, [ASSUMED])
    assert "wait" in result["doubts"][0]
    opening, *feedback = (request["messages"][-1]["content"] for request in server.requests)
    assert f"{opening}\n" == transcribe("--prompt-only").out
    assert all(part in opening for part in (MANUAL, "Ace,2,3", "# Steps", "<example>"))
    assert "no rules file" in feedback[0]
    assert "\ndraw.grim:9:" in feedback[1]
    assert "has to end" in feedback[2]
    assert Path("draw.grim").read_text() == RULES
    assert Path("cards.csv").read_bytes() == Path("box/cards.csv").read_bytes()
    assert [word.value for word in Page.read(Path("draw.assumptions.md")).words("questions")] == [
        ASSUMED
    ]
    assert "already exists" in transcribe("--model", "tiny").err


@pytest.mark.parametrize(("then", "code"), [("Sorry.", 1), ((400, {}, "too long"), 2)])
def test_the_last_draft_is_kept_with_its_errors(server, transcribe, then, code):
    prying = RULES.replace("cards.csv", str(Path("box/cards.csv").resolve()))
    server.script = [reply(prying), then, reply(RULES)]
    assert transcribe("--model", "tiny", "--rounds", 2).code == code
    assert len(server.requests) == 2
    assert Path("draw.grim").read_text() == prying
    assert "outside the folder" in Path("draw.assumptions.md").read_text()


def test_a_reply_is_only_ever_data(server, transcribe):
    server.script = ["```python\nopen('ran', 'w')\n```"]
    before = contents(".")
    assert ".grim" in transcribe("--model", "tiny", "--out", "game.py").err
    assert transcribe("--model", "tiny", "--rounds", 1).code == 1
    assert contents(".") == before


def pdf(*texts, password=None, algorithm="RC4-128"):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = pypdf.PdfWriter()
    for text in texts:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        stream.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        font = named(
            Type=NameObject("/Font"),
            Subtype=NameObject("/Type1"),
            BaseFont=NameObject("/Helvetica"),
        )
        page[NameObject("/Resources")] = named(Font=named(F=font))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "the publisher's", algorithm=algorithm)
    writer.write("manual.pdf")


def test_a_pdf_is_read_and_its_pictures_are_not(run):
    pdf(MANUAL, "2")
    done = run("transcribe", "manual.pdf", "--prompt-only")
    assert MANUAL in done.out
    assert "no text on page 2" in done.err


@pytest.mark.parametrize("algorithm", ["RC4-40", "RC4-128", "AES-128", "AES-256-R5", "AES-256"])
def test_an_encrypted_pdf_that_needs_no_password_is_read(run, algorithm):
    pdf(MANUAL, password="", algorithm=algorithm)
    assert MANUAL in run("transcribe", "manual.pdf", "--prompt-only").out


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda: pdf("", "2"), "probably a scan"),
        (lambda: pdf(MANUAL, password="x"), "is locked"),
        (lambda: pdf(MANUAL, password="x", algorithm="AES-256"), "is locked"),
        (lambda: add("manual.pdf", "%PDF-1.4 and no more"), "cannot be read as a PDF"),
        (lambda: add("manual.docx", "PK\3\4\0"), "not text, Markdown or PDF"),
        (lambda: add("manual.txt", " \n"), "is empty"),
        (lambda: add("manual.txt", MANUAL), "--prompt-only"),
    ],
)
def test_what_cannot_be_transcribed_is_named(run, monkeypatch, make, said):
    monkeypatch.delenv("KIBITZ_LLM_MODEL", raising=False)
    make()
    done = run("transcribe", next(Path().glob("manual.*")))
    assert done.code == 2
    assert said in done.err


@pytest.mark.parametrize(
    "ending",
    [
        "Here are my assumptions:\n\n1. One.\n2. Assumptions about two.",
        "## 2. Assumptions\n- One.\n- Assumptions about two.",
        "**Assumptions:** One.\n\nAssumptions about two.",
    ],
)
@pytest.mark.parametrize("form", ["```yaml\n{}```\n", "{}\n"])
def test_assumptions_are_found_however_they_are_headed(form, ending):
    assert drafting._parts(form.format(RULES) + ending) == (
        RULES,
        ["One.", "Assumptions about two."],
    )


def test_a_reply_that_was_cut_short_does_not_pass(server, transcribe):
    choice = {"message": {"content": reply(RULES)}, "finish_reason": "length"}
    server.script = [(200, {}, json.dumps({"choices": [choice]}))]
    done = transcribe("--model", "tiny", "--rounds", 1)
    assert done.code == 1
    assert "cut short" in done.out


def test_a_refusal_is_named(server, transcribe):
    server.script = [completion(None, "stop", refusal="That is in copyright.")]
    assert "the reply was a refusal" in transcribe("--model", "tiny", "--rounds", 1).out


@pytest.mark.parametrize("context", [2050, 4096, 5555, 12_288])
def test_a_prompt_that_the_server_cut_stops_the_command(server, transcribe, context):
    server.script = [with_context(context, reply(RULES))] * 2
    done = transcribe("--model", "tiny")
    assert done.code == 2 and not Path("draw.grim").exists()
    assert f"only {context:,} tokens" in done.err and "OLLAMA_CONTEXT_LENGTH=32768" in done.err


def test_a_prompt_that_fits_passes_and_a_short_key_leaves_the_rules_alone(
    server, transcribe, monkeypatch
):
    monkeypatch.setenv("KIBITZ_LLM_KEY", "deck")
    server.script = [with_context(65_536, reply(RULES))] * 2
    assert transcribe("--model", "tiny").code == 0
    assert Path("draw.grim").read_text() == RULES


def test_a_box_that_is_no_card_table_is_sent_as_it_is(run):
    add("manual.txt", MANUAL)
    add("box.csv", "4,Pawn\n2,Die\n")
    assert "4,Pawn" in run("transcribe", "manual.txt", "--box", "box.csv", "--prompt-only").out
