"""`score` and `audit`."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import _choices as choices
from .._errors import MwozbenchError
from .._render.terminal import print_json, print_tables, tell
from .options import Files, Json, Output, distinct_names, emit, given_or_demo, score_files, warn, with_scoring_options

if TYPE_CHECKING:
    from .._render.table import Table

_View = tuple[Iterable[dict[str, Any]], list["Table"]]
"""The same content as one JSON record a file, and as tables."""


@with_scoring_options
def score(
    options: dict[str, Any],
    files: Files = None,
    as_json: Json = False,
    output: Output = None,
    details: Annotated[bool, typer.Option("--details", help="Also show domains, all state metrics, richness.")] = False,
    per_dialogue: Annotated[bool, typer.Option("--per-dialogue", help="Also give each dialogue's result.")] = False,
    intervals: Annotated[bool, typer.Option("--intervals", help="Add 95% bootstrap intervals.")] = False,
    all_protocols: Annotated[bool, typer.Option("--all-protocols", help="Show every protocol side by side.")] = False,
    against: Annotated[
        choices.Version | None, typer.Option(help="Also score JGA on this version, and show which turns flip.")
    ] = None,
) -> None:
    """Score predictions: JGA, Inform, Success, BLEU and Combined.

    With --output, the JSON goes to that file.
    """
    paths = given_or_demo(files, options, "careful", "hasty")
    if all_protocols + bool(against) + (details or per_dialogue or intervals) > 1:
        raise MwozbenchError("--all-protocols and --against are views of their own. Use each without the other views.")
    if all_protocols:
        records, tables = _all_protocols(paths, options)
    elif against:
        records, tables = _two_versions(paths, options, against)
    else:
        records, tables = _scores(paths, options, details, per_dialogue, intervals)
    if as_json or output:
        found = list(records)
        emit(json.dumps(found if len(found) > 1 else found[0], indent=2) + "\n", output, paths)
    if not as_json:
        print_tables(tables)


def _scores(paths: list[str], options: dict[str, Any], details: bool, per_dialogue: bool, intervals: bool) -> _View:
    from .._evaluator import Evaluator
    from .._render import scores as render

    results = score_files(Evaluator(**options), paths)
    warn(results)
    tables = [render.headline(results)]
    bounds = [result.intervals() if intervals else {} for result in results]
    if intervals:
        tables.append(render.with_intervals(results, bounds))
    if details:
        tables += render.details(results)
    if per_dialogue:
        tables += map(render.per_dialogue, results)
    # Lazy, since a record holds the richness, which the plain table does not need.
    records = (
        result.to_dict(per_dialogue=per_dialogue) | ({"intervals": bound} if intervals else {})
        for result, bound in zip(results, bounds, strict=True)
    )
    return records, tables


def _all_protocols(paths: list[str], options: dict[str, Any]) -> _View:
    from .._analysis.dialects import under_all_protocols
    from .._predictions.reader import read
    from .._render.scores import side_by_side

    records = [
        under_all_protocols(read(path), name, options) for path, name in zip(paths, distinct_names(paths), strict=True)
    ]
    for record in records:
        for warning in record["warnings"]:
            tell(f"warning: {record['name']}: {warning}")
    return records, list(map(side_by_side, records))


def _two_versions(paths: list[str], options: dict[str, Any], against: str) -> _View:
    from .._analysis.versions import flips
    from .._evaluator import Evaluator
    from .._predictions.reader import read
    from .._render.corpus import flip_tables

    if against == options["version"]:
        raise MwozbenchError(f"--against needs another version than --version, which is {against}.")
    other_options: dict[str, Any] = {**options, "version": against}
    evaluators = Evaluator(**options), Evaluator(**other_options)
    records: list[dict[str, Any]] = []
    for path, name in zip(paths, distinct_names(paths), strict=True):
        predictions = read(path)
        asked, other = (evaluator._score(predictions, name) for evaluator in evaluators)
        warn([asked, other])
        records.append(asked.to_dict() | {"versions": flips(asked, other, (options["version"], against))})
    return records, [table for record in records for table in flip_tables(record["name"], record["versions"])]


@with_scoring_options
def audit(options: dict[str, Any], files: Files = None, as_json: Json = False) -> None:
    """Measure how far Inform and Success could be gamed."""
    from .._evaluator import Evaluator
    from .._render.scores import audits

    results = score_files(Evaluator(**options), given_or_demo(files, options, "careful", "hasty", "stuffed"))
    if as_json:
        records = [{"name": result.name, "signature": result.signature, "audit": result.audit} for result in results]
        print_json(records if len(records) > 1 else records[0])
    else:
        print_tables([audits(results)])
