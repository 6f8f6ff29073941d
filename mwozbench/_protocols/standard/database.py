"""Database queries under the standard protocol."""

from typing import NamedTuple

from ..._corpus.model import Row
from ..._corpus.slots import slot_name
from .fuzzy import near_matches
from .values import canonical, minutes

DONT_CARE = frozenset({"dontcare", "don't care", "dont care", "do n't care", "do not care", "not mentioned"})

_NOT_COLUMNS = frozenset({"location", "openhours", "takesbookings", "introduction", "signature"})
_RESULTS_KEPT = 20_000
_FUZZY = {
    "restaurant": ("name", "food"),
    "hotel": ("name",),
    "attraction": ("name",),
    "train": ("departure", "destination"),
}


class Table(NamedTuple):
    ids: tuple[str, ...]
    """By row. Train ids repeat."""
    names: dict[str, str]
    columns: dict[str, dict[str, tuple[int, ...]]]
    """The rows that hold each value."""
    times: dict[str, tuple[int, ...]]


def build_table(domain: str, rows: list[Row]) -> Table:
    cells = [
        {
            slot_name(key): "multiple sports" if value == "mutliple sports" else value
            for key, value in row.items()
            if isinstance(value, str) and key not in _NOT_COLUMNS
        }
        for row in rows
    ]
    columns: dict[str, dict[str, list[int]]] = {}
    for number, row in enumerate(cells):
        for column, value in row.items():
            columns.setdefault(column, {}).setdefault(value, []).append(number)
    ids = tuple(row["trainid" if domain == "train" else "id"] for row in cells)
    return Table(
        ids,
        {key: row["name"] for key, row in zip(ids, cells, strict=True) if "name" in row},
        {column: {value: tuple(found) for value, found in values.items()} for column, values in columns.items()},
        {slot: tuple(minutes(row[slot]) for row in cells) for slot in ("leave", "arrive") if slot in columns},
    )


class Database:
    def __init__(self, tables: dict[str, Table]) -> None:
        self.tables = tables
        self._matches: dict[tuple[str, str, str], frozenset[int]] = {}
        self._results: dict[tuple[object, ...], frozenset[str]] = {}

    def query(self, domain: str, constraints: dict[str, str]) -> frozenset[str]:
        """The ids of the rows that meet the constraints."""
        key = domain, *constraints.items()
        if key not in self._results:
            if len(self._results) > _RESULTS_KEPT:
                self._results.clear()
            self._results[key] = frozenset(map(self.tables[domain].ids.__getitem__, self.rows(domain, constraints)))
        return self._results[key]

    def rows(self, domain: str, constraints: dict[str, str]) -> list[int]:
        table = self.tables[domain]
        wanted = {
            slot: value
            for slot, given in constraints.items()
            if slot in table.columns and (value := canonical(slot, given)) not in DONT_CARE
        }
        matches = [self._matching(domain, slot, value) for slot, value in wanted.items() if slot not in table.times]
        rows = list(frozenset.intersection(*matches) if matches else range(len(table.ids)))
        for slot, times in table.times.items():
            if slot in wanted:
                limit, sign = minutes(wanted[slot]), 1 if slot == "leave" else -1
                rows = [row for row in rows if sign * times[row] >= sign * limit]
        return rows

    def _matching(self, domain: str, slot: str, value: str) -> frozenset[int]:
        key = domain, slot, value
        if key not in self._matches:
            column = self.tables[domain].columns[slot]
            cells = near_matches(value, list(column), 90) if slot in _FUZZY[domain] else [value]
            self._matches[key] = frozenset().union(*(column.get(cell, ()) for cell in (*cells, "?")))
        return self._matches[key]
