"""The baselines' whole view of the corpus, and of the papers' ways to prepare it."""

import re
from functools import cache

from mwozbench.corpus.corpus import Corpus, Store
from mwozbench.corpus.model import Dialogue, Turn
from mwozbench.corpus.slots import DOMAINS, DONT_CARE, SLOTS, TRACKED, State, plain_value, slot_name, split_slot
from mwozbench.corpus.trains import ROUTE
from mwozbench.predictions.model import MAX_RESPONSE_CHARACTERS, MAX_VALUE_CHARACTERS
from mwozbench.protocols.damd.database import BOOKING_OUTCOMES, build_tables
from mwozbench.protocols.damd.database import DamdDatabase as Database
from mwozbench.protocols.damd.references import reference
from mwozbench.protocols.damd.text import clean, clean_value
from mwozbench.protocols.damd.turns import annotate, gold_states, tokenized_dialogues
from mwozbench.protocols.state import trade

__all__ = ["BOOKING_OUTCOMES", "DOMAINS", "DONT_CARE", "ROUTE", "SLOTS", "TRACKED"]
__all__ += ["Corpus", "Database", "Dialogue", "State", "Store"]
__all__ += [
    "annotate",
    "clean",
    "clean_value",
    "gold_states",
    "plain_value",
    "reference",
    "slot_name",
    "tokenized_dialogues",
]

Dialogues = dict[str, Dialogue]
MAX_CHARACTERS = min(MAX_RESPONSE_CHARACTERS, MAX_VALUE_CHARACTERS)
_PLACEHOLDERS = (
    "address area arrive car choice day department departure destination food id internet leave name parking people "
    "phone postcode price pricerange reference stars stay time type"
)
PLACEHOLDERS = _PLACEHOLDERS.split()
"""Those of DAMD's delexicalised responses, where `name` is written `[value_name]`."""


def tokenized(text: str) -> str:
    """Ordinary text as the models read it: `Yes, at 9.15.` becomes `Yes , at 9.15 .`"""
    return " ".join(re.sub(r"([.,?!])(?!\d)", r" \1 ", text).split())


def open_database(store: Store) -> Database:
    return Database(build_tables(store.database))


def trade_words(text: str) -> list[str]:
    return trade.normalise(text).split()


def trade_labels(turn: Turn) -> dict[str, str]:
    """The 30 slots' values, cleaned as TRADE cleans them."""
    labels = {f"{domain}-{slot_name(slot)}": value for domain, slot, value in trade.turn_labels(turn)}
    return {slot: value for slot, value in labels.items() if slot in SLOTS}


def padded_time(word: str) -> str:
    """Labels have `09:15` where people type `9:15` or `9.15`. Any other word stays as it is."""
    return f"{time[1]:0>2}:{time[2]}" if (time := re.fullmatch(r"(\d\d?)[:.](\d\d)", word)) else word


def trade_value(slot: str, words: str) -> str:
    """The label for words of a dialogue, such as `centre` for `center`."""
    return _fixes(slot).get(words, padded_time(words))[:MAX_CHARACTERS]


@cache
def trade_spellings(slot: str, value: str) -> tuple[str, ...]:
    return value, *(words for words, label in _fixes(slot).items() if label == value)


@cache
def _fixes(slot: str) -> dict[str, str]:
    general, by_slot = trade.TABLES["fixes_any_slot"], trade.TABLES["fixes_by_slot"]
    own: dict[str, str] = next(
        (fixes for name, fixes in by_slot.items() if "-".join(split_slot(name) or ()) == slot), {}
    )
    return {**own, **{words: own.get(value, value) for words, value in general.items()}}
