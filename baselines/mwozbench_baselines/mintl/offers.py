"""What `mintl-plus` tells its response decoder: whether the system has an offer standing."""

import random

from ..corpus import ROUTE, Database, State

_NOT_SEARCHED = frozenset({"name", "people", "stay", "day", "time"})
_NOT_SEARCHED_IN_TRAINS = frozenset({"people", "ticket"})


def makes_offer(response: str) -> bool:
    return "[value_name]" in response or "[value_id]" in response


def can_offer(database: Database, domain: str, state: State) -> bool:
    """Whether the database has a match. Any train would match until the user has given the stations and the day."""
    slots = state.get(domain, {})
    if domain not in database.tables or (domain == "train" and not slots.keys() >= set(ROUTE)):
        return False
    return bool(database.rows(domain, slots))


def shown_as_first(response: str) -> bool:
    """Half of the replies that repeat an offer are learnt as if they were the first to make it.

    In the corpus, the talk never goes on about a venue that nobody has named. It does when a model has missed the
    human's turn to name one, and these replies show it how to catch up. A reply is always in the same half.
    """
    return makes_offer(response) and random.Random(response).random() < 0.5


class Offers:
    """The offers in one dialogue's replies. One that can `lapse` stands only until the user's search changes."""

    def __init__(self, lapse: bool) -> None:
        self._lapse = lapse
        self._searches: dict[str, dict[str, str]] = {}

    def note(self, domain: str, state: State, response: str) -> None:
        if makes_offer(response):
            self._searches[domain] = _search(domain, state)

    def stands(self, domain: str, state: State) -> bool:
        if self._lapse:
            return self._searches.get(domain) == _search(domain, state)
        return domain in self._searches


def _search(domain: str, state: State) -> dict[str, str]:
    """To take an offer by its name, or to book it, does not change the search."""
    ignored = _NOT_SEARCHED_IN_TRAINS if domain == "train" else _NOT_SEARCHED
    return {slot: value for slot, value in state.get(domain, {}).items() if slot not in ignored}
