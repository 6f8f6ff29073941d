"""Options that several verbs share, and what they do with them."""

import gc
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .. import _choices as choices
from .._errors import MwozbenchError
from .._render.terminal import tell

if TYPE_CHECKING:
    from .._evaluator import Evaluator
    from .._result import Result

Version = Annotated[choices.Version, typer.Option(help="MultiWOZ version.")]
Split = Annotated[choices.Split, typer.Option(help="Split of the corpus.")]
Data = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Folder with MultiWOZ, instead of downloading it. Also MWOZBENCH_DATA."),
]
Demo = Annotated[
    bool, typer.Option("--demo", help="Use the small invented corpus that is bundled. It is not MultiWOZ.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")]
Top = Annotated[int, typer.Option(min=1, help="Rows to show of each ranking.")]
Draws = Annotated[int, typer.Option(help="Random draws for intervals and tests.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random draws.")]
PredictionsDir = Annotated[
    Path | None,
    typer.Option(metavar="DIR", exists=True, file_okay=False, help="Find entries' files here by hash; download none."),
]
Files = Annotated[list[str] | None, typer.Argument(metavar="FILE...", help="Predictions; - is standard input.")]


def _scoring(
    version: Version = "2.1",
    split: Split = "test",
    protocol: Annotated[choices.ResponseProtocolName, typer.Option(help="For Inform, Success and BLEU.")] = "standard",
    dst_protocol: Annotated[
        choices.StateProtocolName | None, typer.Option(help="For JGA.  [default: strict; damd under --protocol damd]")
    ] = None,
    missing: Annotated[choices.Missing, typer.Option(help="What missing dialogues and turns do.")] = "fail",
    domains: Annotated[
        choices.DomainSource, typer.Option(help="Active domains; auto takes the file's if every turn has them.")
    ] = "auto",
    states: Annotated[
        choices.StateSource, typer.Option(help="States for Inform and Success; auto is gold only if the file has none.")
    ] = "auto",
    corrections: Annotated[bool, typer.Option(help="Apply the table of label typos under strict.")] = True,
    data: Data = None,
    demo: Demo = False,
) -> None:
    """Only the signature is used: it is the options that `Evaluator` takes."""


@contextmanager
def without_collection() -> Iterator[None]:
    """Scoring makes many objects and no cycles, so collecting only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def with_scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the scoring options. It receives them together, as its `options` argument."""
    shared = inspect.signature(_scoring).parameters
    own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "options"]

    @wraps(command)
    def run(**arguments: Any) -> None:
        with without_collection():
            command({name: arguments.pop(name) for name in shared}, **arguments)

    parameters = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in (*own, *shared.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def given_or_demo(files: list[str] | None, options: dict[str, Any], *demo_names: str) -> list[str]:
    """With --demo and no file, the bundled predictions of those names."""
    if files:
        if files.count("-") > 1:
            raise MwozbenchError("Standard input can be read only once.")
        return files
    if not options["demo"]:
        raise MwozbenchError("Name a predictions file, or - for standard input. To see an example, pass --demo.")
    from .._corpus.corpus import fixtures_folder

    if options["protocol"] == "grounded":
        demo_names = ("plain-text",)
    return [str(fixtures_folder() / "predictions" / f"{name}.json") for name in demo_names]


def distinct_names(paths: Sequence[str]) -> list[str]:
    """Each file's name, with as many of its folders as it takes to tell the files apart."""
    from .._predictions.files import system_name

    parts = [(*Path(path).parent.parts, "standard input" if path == "-" else system_name(path)) for path in paths]
    names: list[str] = []
    for mine in parts:
        others = [other for other in parts if other != mine]
        depth = next(n for n in range(1, len(mine) + 2) if all(other[-n:] != mine[-n:] for other in others))
        name = "/".join(mine[-depth:])
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return names


def score_files(evaluator: "Evaluator", paths: Sequence[str], names: Sequence[str] = ()) -> list["Result"]:
    """Score them all, so that one run reports every file's problems."""
    results, errors = [], []
    for path, name in zip(paths, names or distinct_names(paths), strict=True):
        try:
            results.append(evaluator.score(path, name=name))
        except MwozbenchError as error:
            errors.append(str(error))
    if errors:
        raise MwozbenchError("\n".join(dict.fromkeys(errors)))
    return results


def warn(results: Iterable["Result"]) -> None:
    """A warning that several results share is given once."""
    names: dict[str, dict[str, None]] = {}
    for result in results:
        for warning in result.warnings:
            names.setdefault(warning, {})[result.name] = None
    for warning, concerned in names.items():
        tell(f"warning: {', '.join(concerned)}: {warning}")


def emit(text: str, output: Path | None, inputs: Iterable[str] = ()) -> None:
    """Print, or write atomically to a file that is none of the inputs."""
    if output is None or str(output) == "-":
        sys.stdout.write(text)
        return
    from .._files import write_text

    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise MwozbenchError(f"{output} is also an input, and would be lost. Write to another file.")
    write_text(output, text)
    tell(f"Wrote {output}")
