"""What `mintl-plus` is told about its offers, and what it learns of them."""

import pytest
import torch
from mwozbench_baselines.corpus import Store, open_database
from mwozbench_baselines.mintl import data
from mwozbench_baselines.mintl.engines import StackEngine
from mwozbench_baselines.mintl.offers import Offers, can_offer, shown_as_first
from mwozbench_baselines.storage import RunFolder
from support import load, save

NORTH = {"area": "north"}
ROUTE = {"departure": "ely", "destination": "cambridge", "day": "monday"}


@pytest.mark.parametrize(
    ("domain", "search", "change", "stands"),
    [
        ("hotel", NORTH, {}, True),
        ("hotel", NORTH, {"name": "the inn", "day": "monday", "people": "2", "stay": "3"}, True),
        ("restaurant", NORTH, {"time": "18:00"}, True),
        ("hotel", NORTH, {"area": "south"}, False),
        ("hotel", NORTH, {"stars": "4"}, False),
        ("train", ROUTE, {"people": "2"}, True),
        ("train", ROUTE, {"day": "friday"}, False),
        ("train", ROUTE, {"leave": "10:00"}, False),
    ],
)
def test_an_offer_stands_until_the_search_changes(domain, search, change, stands):
    for lapse in (True, False):
        offers = Offers(lapse)
        offers.note(domain, {domain: search}, "there are [value_choice] .")
        assert not offers.stands(domain, {domain: search})
        offers.note(domain, {domain: search}, "try [value_id] ." if domain == "train" else "try [value_name] .")
        assert offers.stands(domain, {domain: search | change}) == (stands or not lapse)
        assert not offers.stands("attraction", {domain: search})


def test_half_of_the_offers_and_no_other_reply_are_shown_as_the_first():
    assert 450 < sum(shown_as_first(f"[value_name] has {number} rooms .") for number in range(1000)) < 550
    assert not any(shown_as_first(f"it has {number} rooms .") for number in range(100))


def test_an_offer_can_be_made_only_of_a_match_and_only_on_a_whole_route():
    store = Store(demo=True)
    database, train = open_database(store), store.database["train"][0]
    route = {slot: train[slot] for slot in ROUTE}
    assert can_offer(database, "train", {"train": route})
    assert can_offer(database, "hotel", {"hotel": {"area": store.database["hotel"][0]["area"]}})
    assert not can_offer(database, "train", {"train": {"day": train["day"]}})
    assert not can_offer(database, "hotel", {"hotel": {"area": "atlantis"}})
    assert not can_offer(database, "taxi", {"taxi": {"leave": "10:00"}})


def test_only_a_first_offer_that_can_be_made_weighs_more(untrained, monkeypatch):
    model, dialogues = untrained("mintl-plus")
    replies = iter(["which one ?", "[value_name]", "[value_name]", "bye"])
    name, dialogue = next((name, dialogue) for name, dialogue in dialogues.items() if len(dialogue.turns) >= 4)
    with monkeypatch.context() as patch:
        patch.setattr(data, "reference", lambda _: next(replies))
        patch.setattr(data, "gold_states", lambda *_: [{"hotel": NORTH}] * 4)
        patch.setattr(data, "shown_as_first", lambda _: False)
        learnt = [(e.offered, e.weight) for e in model.examples({name: dialogue})]
    assert learnt == [(False, 1), (False, 4), (True, 1), (True, 1)]

    monkeypatch.setattr(data, "can_offer", lambda *_: False)
    assert {e.weight for e in model.examples(dialogues)} == {1}


@pytest.mark.parametrize("late", [True, False])
def test_a_repeated_offer_can_be_learnt_as_a_late_first_one(untrained, monkeypatch, late):
    model, dialogues = untrained("mintl-plus", late_offers=late, offers_lapse=False)
    monkeypatch.setattr(data, "reference", lambda _: "[value_name]")
    monkeypatch.setattr(data, "shown_as_first", lambda _: True)
    assert any(example.offered for example in model.examples(dialogues)) != late


def test_the_papers_presets_weigh_every_reply_alike(untrained):
    model, dialogues = untrained("mintl-t5-small")
    assert {example.weight for example in model.examples(dialogues)} == {1}


@pytest.mark.parametrize("architecture", ["two-decoders", "sequicity"])
def test_a_weight_counts_the_response_so_many_times_and_the_state_once(untrained, losses, architecture):
    model, dialogues = untrained("mintl-plus", architecture=architecture)
    one, other = (example._replace(weight=1) for example in model.examples(dialogues)[:2])
    state, response = losses(model, [one._replace(weight=3), other])
    torch.testing.assert_close(state, losses(model, [one, other])[0])
    torch.testing.assert_close(response, losses(model, [one, one, one, other])[1])


def test_the_token_comes_from_the_models_own_replies_and_states(untrained, monkeypatch):
    model, dialogues = untrained("mintl-plus")
    words, told = model.sequences.vocabulary, []
    name, dialogue = next((name, dialogue) for name, dialogue in dialogues.items() if len(dialogue.turns) >= 5)
    spans = ["[hotel] area north", "", "", "[hotel] stars 4", "[train] day monday"]
    replies = ["the", "[value_name]", "the", "[value_name]", "the"]
    scripts = {}

    def write(_, states, memories, prompts, end, limit):
        if not states:
            told.append(prompts[0][-1] == words["<offered>"])
        return [words.encode(next(scripts[states]))]

    monkeypatch.setattr(StackEngine, "write", write)
    monkeypatch.setattr(words, "decode", lambda ids: {tuple(words.encode(t)): t for t in spans + replies}[tuple(ids)])
    scripts.update({True: iter(spans), False: iter(replies)})
    model.predict({name: dialogue._replace(turns=dialogue.turns[:5])}, lambda _: None)
    assert told == [False, False, True, False, False]

    scripts.update({True: iter(spans), False: iter(replies)})
    session = model.session()
    for _ in spans:
        session.hear("", "hello")
        session.respond("none")
    assert told[5:] == told[:5]


def test_a_run_whose_record_has_only_the_token_is_decoded_as_it_was_trained(brief):
    assert brief("mintl-plus").code == 0
    record = load(brief.folder / "run.json")
    names = "offers_lapse", "late_offers", "offer_weight"
    assert [record["settings"].pop(name) for name in names] == [True, True, 4]
    save(brief.folder / "run.json", record)
    settings = RunFolder(brief.folder).settings()
    assert [getattr(settings, name) for name in names] == [False, False, 1]
