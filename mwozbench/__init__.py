"""Strict, fast MultiWOZ scoring.

The public interface is `__all__` and `mwozbench.metrics`. Every module or name that begins with an underscore
is private.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from ._errors import MwozbenchError
    from ._evaluator import Evaluator, score
    from ._huggingface import load_dataset, metric_path
    from ._result import Result
    from ._stats.comparison import Comparison, compare

__version__ = "0.1.0"
__all__ = ["Comparison", "Evaluator", "MwozbenchError", "Result", "compare", "load_dataset", "metric_path", "score"]

_HOMES = {
    "Comparison": "._stats.comparison",
    "Evaluator": "._evaluator",
    "MwozbenchError": "._errors",
    "Result": "._result",
    "compare": "._stats.comparison",
    "load_dataset": "._huggingface",
    "metric_path": "._huggingface",
    "score": "._evaluator",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that the command line starts without numpy or the protocols.
    if name not in _HOMES:
        raise AttributeError(f"module 'mwozbench' has no attribute {name!r}")
    return getattr(_import_module(_HOMES[name], __name__), name)
