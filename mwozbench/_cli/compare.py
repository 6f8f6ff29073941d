"""`compare`, `gate` and `calibrate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .._errors import MwozbenchError
from .._render.table import Table, interval, markdown, number
from .._render.terminal import print_json, print_tables
from .options import (
    Draws,
    Files,
    Json,
    Output,
    PredictionsDir,
    Seed,
    distinct_names,
    emit,
    given_or_demo,
    score_files,
    warn,
    with_scoring_options,
)

if TYPE_CHECKING:
    from .._evaluator import Evaluator
    from .._result import Result

_SYSTEM = "a file, a folder of seed files, or NAME=a.json,b.json"
_FORMATS = {".json": "json", ".md": "markdown", ".csv": "csv", ".tex": "latex"}


def seed_files(system: str) -> tuple[str | None, list[str]]:
    """The name, if the argument gives one, and the files."""
    from .._predictions.files import predictions_in

    name, listed = None, [system]
    if not Path(system).exists() and "=" in system:
        name, _, rest = system.partition("=")
        listed = [part.strip() for part in rest.split(",") if part.strip()]
    paths = [str(file) for item in listed for file in (predictions_in(Path(item)) if Path(item).is_dir() else [item])]
    if not paths or name == "":
        raise MwozbenchError(f"{system} names no predictions. A system is {_SYSTEM}.")
    if len({Path(path).resolve() for path in paths}) < len(paths):
        raise MwozbenchError(f"{system} names one file twice, which is not a second seed.")
    return name, paths


def _score_systems(evaluator: "Evaluator", systems: list[str]) -> tuple[dict[str, list["Result"]], list[str]]:
    """Each system's results by name, and every file that was read."""
    named = [seed_files(system) for system in systems]
    defaults = distinct_names([str(Path(s).resolve()) if Path(s).is_dir() else s for s in systems])
    names = [name or default for (name, _), default in zip(named, defaults, strict=True)]
    if len(set(names)) < len(names):
        raise MwozbenchError("Two systems have the same name. Name each, as in NAME=a.json,b.json.")
    results = {
        name: score_files(evaluator, paths, [name] if len(paths) == 1 else ())
        for name, (_, paths) in zip(names, named, strict=True)
    }
    warn(run for runs in results.values() for run in runs)
    return results, [path for _, paths in named for path in paths]


@with_scoring_options
def compare(
    options: dict[str, Any],
    systems: Annotated[list[str] | None, typer.Argument(metavar="SYSTEM...", help=f"Each is {_SYSTEM}.")] = None,
    as_json: Json = False,
    form: Annotated[
        Literal["table", "json", "markdown", "csv", "latex"] | None,
        typer.Option("--format", help="[default: table, or by the ending of --output]"),
    ] = None,
    output: Output = None,
    draws: Draws = 10_000,
    seed: Seed = 0,
) -> None:
    """Say whether the gaps between systems are real."""
    from .._evaluator import Evaluator
    from .._render.comparison import tables
    from .._stats import comparison

    chosen = "json" if as_json else form or (_FORMATS.get(output.suffix) if output else None) or "table"
    if output and chosen == "table":
        raise MwozbenchError(f"Give --output a file ending in {', '.join(_FORMATS)}, or pass --format.")
    results, paths = _score_systems(Evaluator(**options), given_or_demo(systems, options, "careful", "hasty"))
    found = comparison.compare(results, draws=draws, seed=seed)
    if chosen == "table":
        print_tables(tables(found))
    else:
        forms = {"markdown": found.to_markdown, "csv": found.to_csv, "latex": found.to_latex}
        emit(forms[chosen]() if chosen in forms else json.dumps(found.to_dict(), indent=2) + "\n", output, paths)


@with_scoring_options
def gate(
    options: dict[str, Any],
    new: Annotated[str, typer.Argument(help=f"The new system: {_SYSTEM}.")],
    baseline: Annotated[str, typer.Argument(help="The same, or a leaderboard entry, whose board sets the options.")],
    margin: Annotated[float, typer.Option(help="The loss that you would accept, in points.")] = 1.0,
    metric: Annotated[
        list[str] | None, typer.Option(help="Gate on this; repeatable.  [default: the baseline's]")
    ] = None,
    summary: Annotated[Path | None, typer.Option(metavar="FILE", help="Append the Markdown summary here too.")] = None,
    predictions_dir: PredictionsDir = None,
    as_json: Json = False,
    draws: Draws = 10_000,
    seed: Seed = 0,
) -> None:
    """For CI: exit 0 if NEW is no worse than BASELINE, 1 if it is worse, 3 if the data cannot tell."""
    from .._evaluator import Evaluator
    from .._leaderboard.boards import Board, is_entry
    from .._leaderboard.locate import Locator
    from .._leaderboard.scoring import Scorer
    from .._result import HEADLINE
    from .._stats import gate as gating

    metrics = [name.lower() for name in metric or ()]
    if is_entry(Path(baseline)):
        board = Board.load(Path(baseline).resolve().parent)
        scorer = Scorer(board, options["data"], Locator(predictions_dir))
        evaluator, old = scorer.evaluator, scorer.results(board.entry(Path(baseline)))
        metrics = metrics or list(board.metrics)
    else:
        evaluator = Evaluator(**options)
        old = score_files(evaluator, seed_files(baseline)[1])
    fresh = score_files(evaluator, seed_files(new)[1])
    warn(fresh)
    found = gating.gate(fresh, old, margin, metrics, draws, seed)
    rows = [
        [
            HEADLINE[c["metric"]],
            number(c["new"]),
            number(c["baseline"]),
            f"{c['gap']:+.2f}",
            interval(c["interval"], "+"),
            c["outcome"],
        ]
        for c in found["checks"]
    ]
    notes = [f"New: {new}. Baseline: {baseline}. Margin: {margin:g} points.", f"Signature: {found['signature']}"]
    columns = ["Metric", "New", "Baseline", "Gap", "95% interval", "Outcome"]
    text = markdown([Table(f"mwozbench gate: {found['outcome']}", columns, rows, notes)])
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(text)
    if as_json:
        print_json(found)
    else:
        print(text, end="")
    raise typer.Exit(gating.EXIT_CODES[found["outcome"]])


@with_scoring_options
def calibrate(
    options: dict[str, Any],
    files: Files = None,
    repeats: Annotated[int, typer.Option(min=10, max=1_000_000, help="Experiments for each cell.")] = 2000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure the seed test's false positives and coverage on seeds simulated from these systems."""
    from rich.console import Console
    from rich.progress import Progress

    from .._evaluator import Evaluator
    from .._result import HEADLINE
    from .._stats import calibration
    from .._stats.metrics import metrics_of

    results = score_files(Evaluator(**options), given_or_demo(files, options, "careful", "hasty"))
    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Simulating", total=len(metrics_of(results)) * len(calibration.SEED_SDS))
        records = calibration.calibrate(results, repeats, seed, lambda: progress.advance(task))
    if as_json:
        print_json({"repeats": repeats, "cells": records})
        return
    rows: dict[tuple[str, int], list[str]] = {}
    for record in records:
        row = rows.setdefault(
            (record["metric"], record["seed_sd"]), [HEADLINE[record["metric"]], str(record["seed_sd"])]
        )
        row.append(f"{record['false_positives']:.1f} / {record['coverage']:.1f}")
    columns = ["Metric", "Seed SD", *(f"{count} seeds" for count in calibration.SEED_COUNTS)]
    title = f"False positives at a nominal 5% / coverage of 95% intervals, in {repeats:,} experiments each"
    print_tables([Table(title, columns, list(rows.values()))])
