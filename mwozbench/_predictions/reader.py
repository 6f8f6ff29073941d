"""Checks the types of every turn and gives states their common slot names."""

import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any
from unicodedata import normalize

from .._corpus.slots import DOMAINS, State, dialogue_id, slot_name, split_slot
from .._errors import clip, count, some
from .files import Repeated, parse, read_content
from .layouts import describe, reshape
from .model import MAX_RESPONSE_CHARACTERS, MAX_SLOTS, MAX_TURNS, MAX_VALUE_CHARACTERS, Predicted, Predictions

Source = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any]]
"""A file's path, `-` for standard input, or what parsing a file would give."""

MAX_PROBLEMS = 10_000
_KEYS = frozenset({"response", "state", "active_domains"})


def read(source: Source | Predictions) -> Predictions:
    """Never changes its argument, and shares nothing mutable with it."""
    if isinstance(source, Predictions):
        return source
    if isinstance(source, str | os.PathLike):
        path = os.fspath(source)
        return read_bytes(read_content(path), "standard input" if path == "-" else path)
    return _Reader().read(source, "predictions")


def read_bytes(content: bytes, name: str) -> Predictions:
    return _Reader().read(parse(content, name), name)


@lru_cache(maxsize=4096)
def _slot_of(domain: str, key: str) -> str:
    """Inside a domain's object, a key may repeat the domain."""
    flat = split_slot(key)
    return flat[1] if flat and flat[0] == domain else slot_name(key)


class _Reader:
    def __init__(self) -> None:
        self.problems: list[str] = []
        self.turns = 0
        self.lacking: dict[str, list[tuple[str, int]]] = {key: [] for key in _KEYS}
        self.other_keys: Counter[str] = Counter()
        self.place = "", 0
        self.recent: dict[str, tuple[Any, dict[str, str]]] = {}

    def read(self, document: Any, source: str) -> Predictions:
        layout, listed = reshape(document, self.problems)
        dialogues: dict[str, list[Predicted | None]] = {}
        for key, turns in listed:
            name = dialogue_id(str(key))
            if name in dialogues:
                self.problems.append(f"{clip(name)}: this id appears twice (once as {clip(str(key))!r}); keep one")
            elif not isinstance(turns, list | tuple):
                self.problems.append(f"{clip(name)}: expected a list of turns, but found {describe(turns)}")
            elif len(turns) > MAX_TURNS:
                self.problems.append(f"{clip(name)}: more than the limit of {MAX_TURNS:,} turns")
            else:
                dialogues[name] = self._dialogue(name, turns)
            if len(self.problems) > MAX_PROBLEMS:
                break

        has = {key: len(places) < self.turns for key, places in self.lacking.items()}
        for key, remedy in (("state", "{} for an empty state"), ("response", '"" for an empty response')):
            if has[key]:
                self.problems += [
                    f'{clip(name)} turn {number}: no "{key}", though other turns have one; write {remedy}'
                    for name, number in self.lacking[key]
                ]
        has_responses = any(turn and turn.response.strip() for turns in dialogues.values() for turn in turns)
        other_keys = some(f"{key!r} ({times:,})" for key, times in self.other_keys.most_common())
        if not (has_responses or has["state"] or self.problems):
            found = f" (its turns have {other_keys})" if other_keys else ""
            self.problems.append(f'nothing to score: no turn has a "state" or a non-empty "response"{found}')

        warnings = []
        if other_keys:
            warnings.append(f"Ignored keys: {other_keys}. Only response, state and active_domains are read.")
        undeclared = len(self.lacking["active_domains"])
        if has["active_domains"] and undeclared:
            warnings.append(f"active_domains is missing from {count(undeclared, 'turn')}, so it is ignored on all.")
        return Predictions(
            source,
            layout,
            dialogues,
            has_responses,
            has["state"],
            has["active_domains"] and not undeclared,
            tuple(warnings),
            tuple(self.problems),
        )

    def _dialogue(self, name: str, turns: Sequence[Any]) -> list[Predicted | None]:
        read: list[Predicted | None] = []
        written: Any = None
        state: State = {}
        self.recent = {}
        for number, turn in enumerate(turns):
            self.place = name, number
            if turn is None or (type(turn) is not dict and not self._is_object(turn, "the turn")):
                read.append(None)
                continue
            self.turns += 1
            if not _KEYS.issuperset(turn):
                self.other_keys.update(str(key) for key in turn if key not in _KEYS)
            if (given := turn.get("state")) is None:
                self.lacking["state"].append(self.place)
            elif type(given) is not dict or given != written or Repeated in map(type, given.values()):
                written, state = given, self._state(given)
            read.append(Predicted(self._response(turn), state, self._domains(turn.get("active_domains"))))
        return read

    def _response(self, turn: Mapping[str, Any]) -> str:
        response = turn.get("response")
        if isinstance(response, str):
            if len(response) <= MAX_RESPONSE_CHARACTERS:
                return normalize("NFC", response)
            self._problem(f"the response is longer than the limit of {MAX_RESPONSE_CHARACTERS:,} characters; cut it")
        elif "response" not in turn:
            self.lacking["response"].append(self.place)
        elif response is not None:
            self._problem(f'"response" must be a string, but is {describe(response)}')
        return ""

    def _domains(self, domains: Any) -> tuple[str, ...]:
        if domains is None:
            self.lacking["active_domains"].append(self.place)
        elif isinstance(domains, list | tuple) and all(isinstance(domain, str) for domain in domains):
            return tuple(dict.fromkeys(domain.strip().lower() for domain in domains))
        else:
            self._problem(f'"active_domains" must be a list of strings, such as ["hotel"], but is {describe(domains)}')
        return ()

    def _state(self, written: Any) -> State:
        state: State = {}
        if type(written) is not dict and not self._is_object(written, '"state"'):
            return state
        for key, slots in written.items():
            recent = self.recent.get(key)
            if recent and type(slots) is dict and recent[0] == slots:
                domain, values = str(key).strip().lower(), recent[1]
            elif flat := split_slot(str(key)):
                domain, values = flat[0], self._slots(flat[0], {flat[1]: slots})
            elif isinstance(slots, str) and str(key).strip().lower() not in DOMAINS:
                domain, _, slot = str(key).strip().lower().partition("-")  # an invented slot: wrong, but well formed
                values = self._slots(domain, {slot: slots})
            elif slots is None or not self._is_object(slots, f"the state of {clip(str(key))!r}"):
                continue
            else:
                domain = str(key).strip().lower()
                values = self._slots(domain, slots)
                self.recent[key] = slots, values
            if domain in state:
                values = self._slots(domain, values, dict(state[domain]))
            if values or domain == str(key).strip().lower():  # an empty `hotel-area` does not open the domain
                state[domain] = values
        if len(state) > len(DOMAINS) and sum(len(values) + 1 for values in state.values()) > MAX_SLOTS:
            self._problem(f"the state has more than the limit of {MAX_SLOTS} slots")
        return state

    def _slots(self, domain: str, slots: Mapping[Any, Any], values: dict[str, str] | None = None) -> dict[str, str]:
        values = values or {}
        if len(slots) > MAX_SLOTS:
            self._problem(f"the state has more than the limit of {MAX_SLOTS} slots")
            return values
        for key, value in slots.items():
            slot = _slot_of(domain, str(key))
            if type(value) is not str:
                value = self._text(value, f"{domain}-{slot}")
            if len(value) > MAX_VALUE_CHARACTERS:
                self._problem(
                    f"{clip(f'{domain}-{slot}')} is longer than the limit of {MAX_VALUE_CHARACTERS:,} characters"
                )
            elif (value := normalize("NFKC", value).strip()) and values.setdefault(slot, value) != value:
                self._problem(f"{clip(f'{domain}-{slot}')} is given twice, with different values; keep one")
        return values

    def _text(self, value: Any, slot: str) -> str:
        if value is None or isinstance(value, str):
            return str(value or "")
        if isinstance(value, Real) and not isinstance(value, bool) and value == value and abs(value) != math.inf:
            return str(value).removesuffix(".0")
        self._problem(f"{clip(slot)} must be a string, a number or null, but is {describe(value)}")
        return ""

    def _is_object(self, value: Any, what: str) -> bool:
        if not isinstance(value, Mapping):
            self._problem(f"{what} must be an object, but is {describe(value)}")
            return False
        if isinstance(value, Repeated):
            self._problem(f"{what} has {clip(value.keys_repeated[0])!r} twice; keep one")
        return True

    def _problem(self, text: str) -> None:
        self.problems.append(f"{clip(self.place[0])} turn {self.place[1]}: {text}")
