"""The gold side of the grounded protocol: goals, what users name, bookings, and each entity's true values."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ..._corpus.corpus import Corpus, Task
from ..._corpus.model import Goal, Row, Turn
from ..._corpus.slots import DONT_CARE, plain_value, slot_name
from ..._files import digest
from .names import Entity, Lexicon, NameFinder, build_lexicon
from .statements import Vocabulary, addresses_of, amounts_of, build_vocabulary, durations_of, minutes_of, phones_of
from .words import key_of, words_of

Facts = dict[str, Any]
"""One row's known values, by slot, each in the form in which statements are read."""

_READERS: dict[str, Callable[[str], set[Any]]] = {
    "phone": phones_of,
    "leave": minutes_of,
    "arrive": minutes_of,
    "price": amounts_of,
    "entrancefee": amounts_of,
    "duration": durations_of,
}
_KEYED = (
    "postcode",
    "area",
    "pricerange",
    "food",
    "type",
    "stars",
    "parking",
    "internet",
    "day",
    "departure",
    "destination",
)


class DomainGoal(NamedTuple):
    domain: str
    constraints: dict[str, str]
    requests: tuple[str, ...]
    books: bool
    fitting: frozenset[str] | None
    """None for a domain without a table."""


class GoldTurn(NamedTuple):
    named: tuple[Entity, ...]
    """By the user."""
    asked: str
    """The user's words, where they touch on parking or the internet."""
    travel: frozenset[str]
    """The days and stations that the user mentions."""
    references: dict[str, tuple[str, ...]]
    taxi_booked: bool


class Gold(NamedTuple):
    goals: dict[str, tuple[DomainGoal, ...]]
    turns: dict[str, tuple[GoldTurn, ...]]
    facts: dict[Entity, list[Facts]]
    """Train ids repeat, so an entity can have several rows."""
    lexicon: Lexicon
    vocabulary: Vocabulary
    fingerprint: str


def prepare_gold(corpus: Corpus) -> Gold:
    database = corpus.store.database
    facts: dict[Entity, list[Facts]] = {}
    for domain, rows in database.items():
        for row in rows:
            facts.setdefault((domain, row["trainID" if domain == "train" else "name"]), []).append(facts_of(row))
    lexicon = build_lexicon(database)
    finder = NameFinder(lexicon)
    by_domain = {
        domain: [(e[1], row) for e, rows in facts.items() if e[0] == domain for row in rows] for domain in database
    }
    travel = {row[slot] for _, row in by_domain["train"] for slot in ("day", "departure", "destination")}

    def goal(domain: str, given: Goal) -> DomainGoal:
        constraints = {
            slot_name(s): v for s, v in (given.constraints or {}).items() if plain_value(v) not in ("", DONT_CARE)
        }
        if "name" in constraints:
            named = [
                name
                for found, name in finder.find("", ["called", *words_of(constraints["name"])])[0]
                if found == domain
            ]
            constraints["name"] = named[0] if named else constraints["name"]
        wanted = facts_of(constraints)
        fitting = (
            frozenset(name for name, row in by_domain[domain] if fits(row, wanted)) if domain in database else None
        )
        return DomainGoal(
            domain, constraints, tuple(map(slot_name, given.requests)), given.booking is not None, fitting
        )

    def turn(own: Turn, annotated: Turn) -> GoldTurn:
        words = words_of(own.user)
        run_together = "".join(words)
        references = {
            d: tuple(r["reference"].lower() for r in found if "reference" in r) for d, found in annotated.booked.items()
        }
        return GoldTurn(
            tuple(finder.find(own.user, words)[0]),
            " ".join(words) if any(word in run_together for word in ("park", "wifi", "internet")) else "",
            frozenset(value for value in travel if value in run_together),
            {domain: found for domain, found in references.items() if found},
            "taxi" in annotated.booked,
        )

    tasks: dict[str, Task] = corpus.tasks()
    goals = {name: tuple(goal(*item) for item in task.goal.items()) for name, task in tasks.items()}
    turns = {name: tuple(map(turn, task.dialogue.turns, task.annotated.turns)) for name, task in tasks.items()}
    return Gold(goals, turns, facts, lexicon, build_vocabulary(database), digest([goals, turns, list(facts.items())]))


def facts_of(row: Row) -> Facts:
    facts: Facts = {}
    for column, cell in row.items():
        slot = slot_name(column)
        if not isinstance(cell, str) or cell == "?":
            continue
        if slot in _READERS and (found := _READERS[slot](cell.lower())):
            facts[slot] = min(found)
        elif slot in _KEYED:
            facts[slot] = key_of(cell).replace("multiplesports", "mutliplesports")  # as the table has it
        elif slot == "address":
            facts[slot] = addresses_of(cell)
        elif slot in ("name", "trainid"):
            facts[slot] = cell
    return facts


def fits(row: Facts, wanted: Facts) -> bool:
    for slot, value in wanted.items():
        if slot not in row:
            continue
        if row[slot] < value if slot == "leave" else row[slot] > value if slot == "arrive" else row[slot] != value:
            return False
    return True
