"""`gate`."""

from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .._errors import MwozbenchError
from .._render.terminal import print_json, tell
from .options import Draws, Json, Paired, PredictionsDir, Seed, with_scoring_options
from .output import require_writable
from .systems import SYSTEM, score_files, seed_files, warn

if TYPE_CHECKING:
    from .._scoring.scorer import Scorer

_READING = "changes", "state_field", "response_field"
_SUBSETS = "sample", "dialogues", "only_domain"


@with_scoring_options
def gate(
    scorer: "Scorer",
    new: Annotated[str, typer.Argument(help=f"The new system: {SYSTEM}.")],
    baseline: Annotated[str, typer.Argument(help="The same, or a leaderboard entry, whose board sets the options.")],
    margin: Annotated[float, typer.Option(help="The loss that you would accept, in points.")] = 1.0,
    metric: Annotated[
        list[str] | None, typer.Option(help="Gate on this; repeatable.  [default: the baseline's]")
    ] = None,
    summary: Annotated[Path | None, typer.Option(metavar="FILE", help="Append the Markdown summary here too.")] = None,
    paired: Paired = False,
    predictions_dir: PredictionsDir = None,
    as_json: Json = False,
    draws: Draws = 10_000,
    seed: Seed = 0,
) -> None:
    """For CI: exit 0 if NEW is no worse than BASELINE, 1 if it is worse, 3 if the data cannot tell."""
    from .._leaderboard.boards import Board, is_entry
    from .._leaderboard.locate import Locator
    from .._leaderboard.scoring import BoardScorer
    from .._render.comparison import gate_table
    from .._render.table import markdown
    from .._stats import gate as gating

    require_writable(summary, [*seed_files(new)[1], *seed_files(baseline)[1]], [".md"])
    metrics = [name.lower() for name in metric or ()]
    if is_entry(Path(baseline)):
        board = Board.load(Path(baseline).resolve().parent)
        on_board = BoardScorer(board, scorer.options.data, Locator(predictions_dir))
        scorer, old = _under_board(scorer, on_board.scorer), on_board.results(board.entry(Path(baseline)))
        metrics = metrics or list(board.metrics)
    else:
        old = score_files(scorer, seed_files(baseline)[1])
    fresh = score_files(scorer, seed_files(new)[1])
    warn(fresh)
    found = gating.gate(fresh, old, margin, metrics, draws, seed, paired)
    text = markdown([gate_table(found, new, baseline)])
    if summary:
        with summary.open("a", encoding="utf-8") as file:
            file.write(text)
    if as_json:
        print_json(found)
    else:
        print(text, end="")
    raise typer.Exit(gating.EXIT_CODES[found["outcome"]])


def _under_board(asked: "Scorer", board: "Scorer") -> "Scorer":
    """The board says what is scored and how. The command line still says how to read the new files."""
    from .._scoring.scorer import Scorer

    reading = {name: getattr(asked.options, name) for name in _READING}
    options = replace(board.options, **reading)
    for field in fields(options):
        if getattr(asked.options, field.name) not in (field.default, getattr(options, field.name)):
            flag = f"--{'no-' * (field.default is True)}{field.name.replace('_', '-')}"
            if field.name in _SUBSETS:
                raise MwozbenchError(
                    f"An entry is scored on its board's dialogues. Leave out {flag}, or name the entry's predictions "
                    "as the baseline."
                )
            tell(f"warning: {flag} is not used: the entry's board sets the options.")
    return board if options == board.options else Scorer(options)
