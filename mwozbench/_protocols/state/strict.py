"""mwozbench's own joint goal accuracy: 30 slots, one spelling rule for both sides, nothing fuzzy."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache

from ..._corpus.slots import ABSENT, DONT_CARE, DONT_CARE_SPELLINGS, TIME_SLOTS, TRACKED, State, slot_name
from ..._files import tables_beside
from ..base import GoldLabels, Labels, StateProtocol
from .labels import gold_labels

CORRECTIONS = tables_beside(__file__, "corrections.json")

_TIME = re.compile(r"([0-9]{1,2})(?:\s*[:.,;]?\s*([0-9]{2}))?\s*(?:([ap])[\s.]*m)?[\s.,?!]*")
_ALTERNATIVES = re.compile(r"[|<>]")


def _letters(value: str) -> str:
    return re.sub(r"[\W_]+", "", value.replace("&", "and"))


_ABSENT = frozenset(map(_letters, ABSENT)) - {""}
_DONT_CARE = frozenset(map(_letters, DONT_CARE_SPELLINGS))


def spelling(slot: str, value: str) -> str:
    """What is left of a value once case, spacing, punctuation, `&` and time format are gone. Empty means absent."""
    value = value.strip().lower()
    if slot in TIME_SLOTS and (time := _TIME.fullmatch(value)):
        hour = int(time[1])
        if time[3] and hour <= 12:
            hour = hour % 12 + (12 if time[3] == "p" else 0)
        return f"{hour:02}:{time[2] or '00'}"
    letters = _letters(value)
    # A value of punctuation alone is a wrong value, not an absent one.
    return "" if letters in _ABSENT else DONT_CARE if letters in _DONT_CARE else letters or value


class StrictStates(StateProtocol):
    revision = 1

    @property
    def settings(self) -> dict[str, str]:
        return {"corrections": str(CORRECTIONS["version"]) if self.corrections else "off"}

    @cached_property
    def _label(self) -> Callable[[str, str, str], tuple[str, str]]:
        fixes = {
            (name, spelling(name.partition("-")[2], wrong)): spelling(name.partition("-")[2], right)
            for group in (CORRECTIONS["groups"] if self.corrections else ())
            for name in group["slots"]
            for wrong, right in group["values"].items()
        }

        @lru_cache(maxsize=1 << 16)
        def label(domain: str, slot: str, value: str) -> tuple[str, str]:
            name, spelled = f"{domain}-{slot}", spelling(slot, value)
            if spelled not in ("", DONT_CARE) and slot not in TIME_SLOTS:
                self.written.setdefault(spelled, value.lower())
            return name, fixes.get((name, spelled), spelled)

        return label

    def prepare(self) -> GoldLabels:
        turns = {name: list(map(self.labels, states)) for name, states in self.human_states().items()}
        accepted: dict[tuple[str, int], dict[tuple[str, str], tuple[str, str]]] = {}
        for name, dialogue in self.corpus.labelled().items():
            for number, turn in enumerate(dialogue.turns):
                for domain, slots in (turn.labels or {}).items():
                    for written, value in slots.items():
                        parts = _ALTERNATIVES.split(value)
                        others = [*(parts if len(parts) > 1 else ()), *turn.alternatives.get((domain, written), ())]
                        for other in others:
                            slot = slot_name(written)
                            found = accepted.setdefault((name, number), {})
                            found[self._label(domain, slot, other)] = self._label(domain, slot, value)
        return gold_labels(turns, accepted=accepted, written=self.written)

    def labels(self, state: State) -> Labels:
        label = self._label
        found = [label(domain, slot, value) for domain, slots in state.items() for slot, value in slots.items()]
        return frozenset([pair for pair in found if pair[1]])

    def human_states(self) -> dict[str, list[State]]:
        return {name: [_tracked(turn.state()) for turn in d.turns] for name, d in self.corpus.labelled().items()}


def _tracked(state: State) -> State:
    cut = {
        domain: {
            slot: value.lower() for slot, value in slots.items() if slot in TRACKED[domain] and spelling(slot, value)
        }
        for domain, slots in state.items()
        if domain in TRACKED
    }
    return {domain: slots for domain, slots in cut.items() if slots}
