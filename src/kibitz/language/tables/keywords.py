"""The words by which headings and sheets are recognised, as `identifier` spells them."""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Whole headings. The first of each that a table has is taken.
NAME_HEADINGS = ("name", "card_name", "card", "title")
COPIES_HEADINGS = ("copies", "count", "qty", "qty.", "quantity")
TEXT_HEADINGS = ("text", "rules_text", "card_text")

# Common in headings, and rare as the whole of a card's cell.
HEADINGS = _words(
    "name card title id no number num copies count qty quantity amount type types subtype "
    "category class tags keywords cost price value points vp score level tier age rarity set deck "
    "colour color suit rank faction effect effects ability text description flavour flavor notes "
    "image art icon reward goal players power strength health hp question answer prompt"
)
NAMES = _words(
    "name names title cardname nom nome nombre naam namn navn nimi nazwa název nazev név titel "
    "titre título titolo kartenname bezeichnung karte carte carta karta имя название назва 名前 "
    "名称 名字 カード名 卡名 이름"
)
OTHER_NAMES = _words("file image art artist icon set deck author font")
CATEGORIES = _words(
    "type suit colour color faction class category deck set rarity tags letter image art"
)
PROSE = _words("text effect ability description flavour flavor note notes rules")
IDS = _words("id no nr num number index idx code serial card ref")
COPIES = _words(
    "copies qty quantity quantities count anzahl stückzahl kopien exemplare quantité quantite qté "
    "exemplaires cantidad copias cópias quantidade quantità copie aantal antal ilość kopie počet "
    "количество копии копий 枚数 数量 張數 张数 매수 수량"
)
PERHAPS_COPIES = _words(
    "num number no nr nb n amount amt cnt qnt quant copy cards duplication duplicate duplicates "
    "dup dups dupes frequency freq multiplicity multiples occurrences occurences instances repeat "
    "repeats pcs stock supply print many menge nombre liczba кол во 数 個数 stück stk unidades "
    "pezzi darab db sztuk szt kusů ks kpl adet шт штук"
)
# Either of these may stand beside a word for copies, as in "No. of copies".
FILLERS = _words("of in the to per each deck box game card total how x")
COUNTING = _words("no num number nr cards amount print")
# In the names of sheets that hold no cards.
OTHER_SHEETS = _words(
    "idea ideas note notes old cut unused removed backup draft drafts scratch todo archive "
    "changelog changes history log readme instructions legend key lookup lookups lists settings "
    "summary stats statistics totals balance analysis pivot playtest playtests"
)
