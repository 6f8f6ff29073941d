"""The command line: one thin module for each verb. A verb imports what it needs when it runs, so --help is quick."""

import io
import os
import sys

import typer

from .. import __version__
from .._errors import MwozbenchError
from .._render.terminal import tell
from . import baselines, benchmark, compare, data, explain, files, leaderboard, score


def _app(purpose: str) -> typer.Typer:
    return typer.Typer(
        help=purpose, no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = _app(f"mwozbench {__version__}: strict, fast MultiWOZ scoring. Try `mwozbench score --demo`.")
for _command in (
    score.score,
    files.validate,
    files.convert,
    compare.compare,
    compare.gate,
    explain.explain,
    explain.report,
    score.audit,
    baselines.train_baseline,
    baselines.predict,
    baselines.chat,
    compare.calibrate,
):
    app.command()(_command)
for _name, _module in (("data", data), ("leaderboard", leaderboard), ("benchmark", benchmark)):
    _group = _app(_module.__doc__ or "")
    for _command in _module.COMMANDS:
        _group.command()(_command)
    app.add_typer(_group, name=_name)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="mwozbench")
    except MwozbenchError as error:
        tell(f"error: {error}")
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        cause = f"{error.filename or 'A file'}: {error.strerror or error}"
        tell(f"error: {cause}. Check the path, its permissions and free space.")
        sys.exit(2)
