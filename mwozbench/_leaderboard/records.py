"""The files of a leaderboard. People edit them, so each is checked against its shape as it is read."""

import math
from pathlib import Path
from typing import Any

from .._errors import MwozbenchError, clip
from .._files import read_json, write_json
from .._predictions.layouts import describe

FORMAT_VERSION = 1

Record = dict[str, Any]

# In a shape, a key that ends in `?` may be left out, and the key `*` stands for any.
_SCORES = {"*": float}
_INTERVALS = {"*": (float, float)}
_TEXT_OPTIONS = ("version", "split", "protocol", "dst_protocol", "domains", "states")
BOARD = {
    "title": str,
    "description?": str,
    "options": {**{f"{name}?": str for name in _TEXT_OPTIONS}, "corrections?": bool, "demo?": bool},
    "metrics": [str],
    "rank_by": str,
    "signature?": str,
}
ENTRY = {
    "system": str,
    "paper": str,
    "gold_inputs": [str],
    "training_data": str,
    "published?": {"scores": _SCORES, "source": str, "difference?": str},
    "runs": [{"path?": str, "url?": str, "sha256": str, "scores": _SCORES}],
    "signature": str,
    "scores": _SCORES,
    "intervals": _INTERVALS,
    "missing_turns": float,
    "flags": [str],
}
STANDINGS = {
    "reference?": {"scores": _SCORES, "intervals": _INTERVALS},
    "neighbours": [{"above": str, "below": str, "p": float}],
}
REPORTED = {"tables": [{"title": str, "source": str, "columns": [str], "rows": [[str]], "notes?": [str]}]}

_WORDS = {str: "a string", float: "a number", bool: "true or false", dict: "an object", list: "a list"}


def read_record(path: Path, shape: Record) -> Record:
    record = read_json(path)
    if not isinstance(record, dict) or record.pop("format_version", None) != FORMAT_VERSION:
        raise MwozbenchError(f'{path} lacks "format_version": {FORMAT_VERSION}. Add it, or upgrade mwozbench.')
    if problems := _misfits(record, shape, ""):
        raise MwozbenchError(f"{path} needs mending: {'; '.join(problems[:10])}. See docs/leaderboards.md.")
    return record


def write_record(path: Path, record: Record) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, **record})


def _misfits(value: Any, shape: Any, place: str) -> list[str]:
    kind = shape if isinstance(shape, type) else list if isinstance(shape, tuple) else type(shape)
    if not (type(value) in (int, float) and abs(value) < math.inf if kind is float else type(value) is kind):
        return [f"{place} must be {_WORDS[kind]}, but is {describe(value)}"]
    if kind is list:
        if isinstance(shape, tuple) and len(value) != len(shape):
            return [f"{place} must have {len(shape)} items"]
        return [found for index, item in enumerate(value) for found in _misfits(item, shape[0], f"{place}[{index}]")]
    if kind is not dict:
        return []
    prefix = f"{place}." if place else ""
    problems = [f"{prefix}{key} is missing" for key in shape if key[-1] not in "?*" and key not in value]
    for key, item in value.items():
        inner = shape.get(key) or shape.get(f"{key}?") or shape.get("*")
        problems += _misfits(item, inner, prefix + clip(key)) if inner else [f"{prefix}{clip(key)} is not a known key"]
    return problems
