"""Protocols turn gold dialogues and predictions into one tally per dialogue. Each keeps its oddities to itself."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._corpus.corpus import Corpus
    from .base import ResponseProtocol, StateProtocol

# A protocol is imported only when it is asked for: each has tables to load.


def response_protocol(name: str, corpus: "Corpus") -> "ResponseProtocol":
    module = import_module(f".{name}.protocol", __name__)
    protocol: ResponseProtocol = getattr(module, name.title())(corpus)
    return protocol


def state_protocol(name: str, corpus: "Corpus", corrections: bool = True) -> "StateProtocol":
    module = import_module(f".state.{name}", __name__)
    protocol: StateProtocol = getattr(module, f"{name.title()}States")(corpus, corrections)
    return protocol
