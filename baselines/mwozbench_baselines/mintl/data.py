"""The corpus as a model sees it: views without labels for decoding, and examples with them for training."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ..corpus import (
    Database,
    Dialogue,
    Dialogues,
    State,
    annotate,
    clean,
    clean_value,
    gold_states,
    plain_value,
    reference,
)
from ..interface import domain_to_query
from ..omissions import Omission, labels_of, untracked
from .offers import Offers, can_offer, makes_offer, shown_as_first
from .settings import MintlSettings
from .spans import has_word_for, in_order_of_mention, writable, write_edits, write_state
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


class Example(NamedTuple):
    source: list[int]
    state: list[int]
    kb_state: int
    response: list[int]
    offered: bool
    """Whether the model is told that an offer stands in this turn's domain."""
    weight: int = 1
    """How many times the response counts in the loss."""


class Sequences:
    """Writes the model's inputs, the same way for training and for decoding.

    In pretraining, BART's encoder always starts with <s>, and its decoder with </s> <s>. The embeddings of those
    positions are large enough to drown any other token put there.
    """

    def __init__(self, vocabulary: Vocabulary, settings: MintlSettings, config: Any) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        framed = settings.framed and config.model_type == "bart"
        self._source_start: list[int] = [config.bos_token_id] if framed else []
        self._prompt_start: list[int] = [config.decoder_start_token_id, config.bos_token_id] if framed else []

    def source(self, previous: State, utterances: Sequence[str]) -> list[int]:
        """`utterances` ends with the current user's. An input that is too long loses its oldest words."""
        recent = utterances[-self.settings.window :]
        ends = [(END_USER, END_RESPONSE)[age % 2] for age in reversed(range(len(recent)))]
        context = " ".join(f"{text} {end}" for text, end in zip(recent, ends, strict=True))
        limit = self.settings.max_input_tokens
        state = self._source_start + self.vocabulary.encode(f"{write_state(previous)} {END_STATE}")[-(limit // 2) :]
        return state + self.vocabulary.encode(context)[len(state) - limit :]

    def state_target(self, previous: State, state: State) -> list[int]:
        span = write_edits(previous if self.settings.lev else {}, state)
        return self.vocabulary.encode(span)[: self.settings.max_state_tokens]

    def state_prompt(self) -> list[int]:
        return [*self._prompt_start, self.vocabulary[START_STATE]]

    def response_prompt(self, state_tokens: list[int], kb_state: int, offered: bool) -> list[int]:
        """MinTL starts from the KB state alone. Sequicity goes on from the state that it has just written."""
        given = self.given_tokens(kb_state, offered)
        if self.settings.architecture == "sequicity":
            return [*self.state_prompt(), *state_tokens, self.vocabulary[END_STATE], *given]
        return [*self._prompt_start, *given]

    def given_tokens(self, kb_state: int, offered: bool) -> list[int]:
        given = [self.vocabulary[f"<kb{kb_state}>"]]
        if self.settings.offer_token:
            given.append(self.vocabulary["<offered>" if offered else "<no_offer>"])
        return given


def examples(dialogue: Dialogue, sequences: Sequences, database: Database) -> Iterator[Example]:
    settings = sequences.settings
    view = view_of(dialogue, settings.gold_domain)
    previous: State = {}
    domain = "general"
    offers = Offers(settings.offers_lapse)
    for number, state in enumerate(map(writable, gold_states(dialogue, settings.labels == "cumulative"))):
        if settings.mention_order:
            state = in_order_of_mention(previous, state)
        response = reference(dialogue.turns[number])
        domain = view.gold_domains[number] if view.gold_domains else domain_to_query(previous, state, domain)
        offered = offers.stands(domain, state) and not (settings.late_offers and shown_as_first(response))
        weighs_more = settings.offer_weight > 1 and makes_offer(response) and not offered
        yield Example(
            sequences.source(previous, view.utterances[: 2 * number + 1]),
            sequences.state_target(previous, state),
            database.kb_state(domain, state, view.bookings[number]),
            sequences.vocabulary.encode(response)[: settings.max_response_tokens],
            offered,
            settings.offer_weight if weighs_more and can_offer(database, domain, state) else 1,
        )
        offers.note(domain, state, response)
        previous = state


def omitted_labels(name: str, dialogue: Dialogue) -> Iterator[Omission]:
    for domain, slot, value in labels_of(dialogue):
        if not has_word_for(domain, slot):
            yield untracked(name, domain, slot)
        elif domain not in (dialogue.goal or ()):
            yield Omission(name, "the labels of a domain that is not in the dialogue's goal", domain, routine=True)
        elif plain_value(value) and not clean_value(domain, slot, value)[1]:
            yield Omission(name, "values that DAMD's cleaning removes", f"{domain}-{slot}={value}", routine=True)


def omitted_words(name: str, example: Example, settings: MintlSettings) -> Iterator[Omission]:
    if len(example.source) >= settings.max_input_tokens:
        yield Omission(name, "the oldest words of inputs that reach --max-input-tokens")
    if len(example.state) >= settings.max_state_tokens:
        yield Omission(name, "the end of states that reach --max-state-tokens")
    if settings.responds and len(example.response) >= settings.max_response_tokens:
        yield Omission(name, "the end of responses that reach --max-response-tokens")


def omitted_deletions(name: str, dialogue: Dialogue) -> Iterator[Omission]:
    """What cumulative labels lose."""
    for before, after in pairwise(gold_states(dialogue, cumulative=False)):
        if any(slot not in after.get(domain, ()) for domain, slots in before.items() for slot in slots):
            yield Omission(name, "the removal of a slot from the state, which needs --labels per-turn", routine=True)


def texts(dialogues: Dialogues) -> Iterator[str]:
    """Every word that a tiny backbone needs for these dialogues."""
    for dialogue in dialogues.values():
        yield from view_of(dialogue, False).utterances
        yield from map(reference, dialogue.turns)
        yield from (write_state(writable(s)) for cumulative in (True, False) for s in gold_states(dialogue, cumulative))
