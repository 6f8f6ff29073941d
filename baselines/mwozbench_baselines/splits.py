"""The dialogues that a run trains on, selects on and decodes."""

from typing import NamedTuple

from mwozbench._errors import Lacking, MwozbenchError
from mwozbench._files import digest

from .corpus import Corpus, Dialogues, Store
from .interface import AnyBaseline
from .records import Data
from .settings import Settings


class Part(NamedTuple):
    corpus: Corpus
    dialogues: Dialogues

    def record(self) -> Data:
        content = [
            (name, [(t.user, t.system, t.labels, t.system_acts, t.spans) for t in dialogue.turns])
            for name, dialogue in self.dialogues.items()
        ]
        corpus, sizes = self.corpus, (len(content), sum(len(turns) for _, turns in content))
        name = "demo" if corpus.store.demo else "MultiWOZ"
        return Data(name, corpus.version, corpus.split, *sizes, digest([content, corpus.store.database]))


def first(kind: type[AnyBaseline], corpus: Corpus, count: int | None) -> Part:
    """Smaller subsets are prefixes of larger ones."""
    dialogues = [(name, dialogue) for name, dialogue in kind.read(corpus).items() if dialogue.turns]
    if count is not None and count > len(dialogues):
        raise MwozbenchError(f"{count:,} dialogues were asked for, but {corpus} has {len(dialogues):,}.")
    return Part(corpus, dict(dialogues[:count]))


def named(kind: type[AnyBaseline], corpus: Corpus, names: tuple[str, ...]) -> Part:
    return Part(corpus, {name: d for name, d in first(kind, corpus, None).dialogues.items() if name in names})


def training_and_selection(kind: type[AnyBaseline], store: Store, settings: Settings) -> tuple[Part, Part]:
    dev = store.corpus(settings.version, "dev")
    if settings.train_split == "train":
        try:  # from a store of its own, because a store keeps what it has read, and this is half a gigabyte
            training = first(kind, Store(**store.options).corpus(settings.version, "train"), settings.train_dialogues)
        except Lacking as lack:
            raise Lacking(f"{lack} Or train on a part of dev: --train-split dev --percent 5.") from None
        return training, first(kind, dev, settings.select_dialogues)

    if settings.train_dialogues is None:
        raise MwozbenchError("With --train-split dev, say how much of it to train on: --percent or --train-dialogues.")
    rest = list(first(kind, dev, None).dialogues.items())[settings.train_dialogues :]
    training = first(kind, dev, settings.train_dialogues)
    if len(rest) < (settings.select_dialogues or 1):
        raise MwozbenchError(f"That leaves {len(rest):,} dev dialogues to select on. Train or select on fewer.")
    return training, Part(dev, dict(rest[-(settings.select_dialogues or len(rest)) :]))
