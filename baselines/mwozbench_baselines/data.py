"""The corpus as a model sees it: views without labels for decoding, and examples with them for training."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from datasets import Dataset

from mwozbench._corpus.corpus import Corpus, Store
from mwozbench._corpus.model import Dialogue
from mwozbench._corpus.slots import State
from mwozbench._errors import Lacking, MwozbenchError
from mwozbench._protocols.damd.database import Database
from mwozbench._protocols.damd.references import reference
from mwozbench._protocols.damd.text import clean
from mwozbench._protocols.damd.turns import annotate, gold_states, tokenized_dialogues

from .settings import Settings
from .spans import domain_to_query, writable, write_edits, write_state
from .vocabulary import END_RESPONSE, END_STATE, END_USER, START_STATE, Vocabulary


class View(NamedTuple):
    """All that decoding may know of a dialogue. It has no states, goals or delexicalised responses."""

    utterances: tuple[str, ...]
    """Cleaned, user first. Turn t reads the first 2t + 1."""
    bookings: tuple[str, ...]
    """Each turn's booking outcome, which only the corpus knows."""
    gold_domains: tuple[str, ...] | None = None
    """Each turn's domain to query, if the user asked for that leak."""


def view_of(dialogue: Dialogue, gold_domain: bool) -> View:
    annotations = annotate(dialogue)
    return View(
        tuple(clean(text) for turn in dialogue.turns for text in (turn.user, turn.system)),
        tuple(annotation.booking for annotation in annotations),
        tuple(annotation.queried_domain for annotation in annotations) if gold_domain else None,
    )


def first(corpus: Corpus, count: int | None) -> dict[str, Dialogue]:
    """Smaller subsets are prefixes of larger ones."""
    dialogues = [(name, dialogue) for name, dialogue in tokenized_dialogues(corpus).items() if dialogue.turns]
    if count is not None and count > len(dialogues):
        raise MwozbenchError(f"{count:,} dialogues were asked for, but {corpus} has {len(dialogues):,}.")
    return dict(dialogues[:count])


def training_and_selection(store: Store, settings: Settings) -> tuple[dict[str, Dialogue], dict[str, Dialogue]]:
    dev = store.corpus(settings.version, "dev")
    if settings.train_split == "train":
        try:
            training = first(store.corpus(settings.version, "train"), settings.train_dialogues)
        except Lacking as lack:
            raise Lacking(f"{lack} Or train on a part of dev: --train-split dev --percent 5.") from None
        return training, first(dev, settings.select_dialogues)

    if settings.train_dialogues is None:
        raise MwozbenchError("With --train-split dev, say how much of it to train on: --percent or --train-dialogues.")
    training = first(dev, settings.train_dialogues)
    rest = [item for item in first(dev, None).items() if item[0] not in training]
    if len(rest) < (settings.select_dialogues or 1):
        raise MwozbenchError(f"That leaves {len(rest):,} dev dialogues to select on. Train or select on fewer.")
    return training, dict(rest[-(settings.select_dialogues or len(rest)) :])


class Sequences:
    """Writes the model's inputs, the same way for training and for decoding."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        self.vocabulary, self.settings = vocabulary, settings

    def source(self, previous: State, utterances: Sequence[str]) -> list[int]:
        """`utterances` ends with the current user's. An input that is too long loses its oldest words."""
        recent = utterances[-self.settings.window :]
        ends = [(END_USER, END_RESPONSE)[age % 2] for age in reversed(range(len(recent)))]
        context = " ".join(f"{text} {end}" for text, end in zip(recent, ends, strict=True))
        limit = self.settings.max_input_tokens
        state = self.vocabulary.encode(f"{write_state(previous)} {END_STATE}")[-(limit // 2) :]
        return state + self.vocabulary.encode(context)[len(state) - limit :]

    def state_target(self, previous: State, state: State) -> list[int]:
        span = write_edits(previous if self.settings.lev else {}, state)
        return self.vocabulary.encode(span)[: self.settings.max_state_tokens]

    def state_prompt(self) -> list[int]:
        return [self.vocabulary[START_STATE]]

    def response_prompt(self, state_tokens: list[int], kb_state: int) -> list[int]:
        """MinTL starts from the KB state alone. Sequicity goes on from the state that it has just written."""
        kb = self.vocabulary[f"<kb{kb_state}>"]
        if self.settings.architecture == "sequicity":
            return [*self.state_prompt(), *state_tokens, self.vocabulary[END_STATE], kb]
        return [kb]


def examples(dialogues: dict[str, Dialogue], sequences: Sequences, database: Database) -> Dataset:
    rows = [row for dialogue in dialogues.values() for row in _rows(dialogue, sequences, database)]
    return Dataset.from_list(rows)


def _rows(dialogue: Dialogue, sequences: Sequences, database: Database) -> Iterator[dict[str, list[int] | int]]:
    settings = sequences.settings
    view = view_of(dialogue, settings.gold_domain)
    previous: State = {}
    domain = "general"
    for number, state in enumerate(map(writable, gold_states(dialogue, settings.labels == "cumulative"))):
        domain = view.gold_domains[number] if view.gold_domains else domain_to_query(previous, state, domain)
        yield {
            "source": sequences.source(previous, view.utterances[: 2 * number + 1]),
            "state": sequences.state_target(previous, state),
            "kb_state": database.kb_state(domain, state, view.bookings[number]),
            "response": sequences.vocabulary.encode(reference(dialogue.turns[number]))[: settings.max_response_tokens],
        }
        previous = state
