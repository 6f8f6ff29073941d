"""`explain` and `report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .._errors import MwozbenchError
from .._render.terminal import show
from .options import Files, Json, Output, Top, distinct_names, emit, given_or_demo, warn, with_scoring_options


@with_scoring_options
def explain(
    options: dict[str, Any],
    file: Annotated[str | None, typer.Argument(help="Predictions; - is standard input.")] = None,
    dialogue: Annotated[str | None, typer.Argument(help="A dialogue id, to see it turn by turn.")] = None,
    top: Top = 10,
    as_json: Json = False,
) -> None:
    """Break the lost points down by cause, or show one dialogue."""
    from .._analysis import causes, transcripts
    from .._corpus.slots import dialogue_id
    from .._evaluator import Evaluator
    from .._predictions.reader import read
    from .._render.explanation import cause_tables, transcript_tables

    evaluator = Evaluator(**options)
    predictions = read(given_or_demo([file] if file else None, options, "hasty")[0])
    result = evaluator._score(predictions)
    warn([result])
    if dialogue is None:
        found = causes.explain(result)
        tables = cause_tables(found, top)
    else:
        name = dialogue_id(dialogue)
        if name not in result.per_dialogue:
            raise MwozbenchError(f"{dialogue} is not among the dialogues scored in {evaluator._corpus}. Check the id.")
        found = {"name": result.name, "dialogue": name, **transcripts.gold_transcripts(evaluator)[name]}
        found |= transcripts.system_transcripts(evaluator, predictions, result, [name])[name]
        tables = transcript_tables(found)
    show(found, as_json, tables)


@with_scoring_options
def report(options: dict[str, Any], files: Files = None, output: Output = Path("report.html")) -> None:
    """Write one HTML page with scores, charts, causes and a dialogue browser."""
    from .._evaluator import Evaluator
    from .._predictions.reader import read
    from .._render.report import report_page

    evaluator = Evaluator(**options)
    paths = given_or_demo(files, options, "careful", "hasty")
    systems = []
    for path, name in zip(paths, distinct_names(paths), strict=True):
        predictions = read(path)
        systems.append((predictions, evaluator._score(predictions, name)))
    warn(result for _, result in systems)
    emit(report_page(evaluator, systems), output, paths)
