from math import exp

import pytest
from support import edit

from mwozbench import score
from mwozbench._protocols.state.metrics import state_scores, tally
from mwozbench._protocols.state.trade import turn_labels


@pytest.fixture
def matches(corpus_copy):
    def run(slot, label, predicted, **options):
        domain, _, name = slot.partition("-")
        metadata = {domain: {"semi": {name: label}}}
        edit(corpus_copy / "2.1" / "test.json", lambda data: data["DEMO0021"]["log"][1].update(metadata=metadata))
        predictions = {"demo0021": [{"state": predicted if isinstance(predicted, dict) else {slot: predicted}}]}
        return score(predictions, data=corpus_copy, missing="skip", **options).scores["jga"] == 100

    return run


@pytest.mark.parametrize(
    ("slot", "label", "predicted", "wanted"),
    [
        ("attraction-name", "christ 's college", "Christ s College", True),
        ("hotel-type", "guesthouse", "guest house", True),
        ("hotel-name", "a and b guest house", "A & B Guest House", True),
        ("train-leaveAt", "09:15", "9 :15", True),
        ("train-leaveAt", "17:00", "5 pm", True),
        ("train-leaveAt", "17:00", "5:00", False),
        ("hotel-area", "dontcare", "do n't care", True),
        ("hotel-area", "dontcare", "", False),
        ("hotel-area", "not mentioned", "none", True),
        ("hotel-area", "none", "?", False),
        ("hotel-area", "cent", "centre", True),
        ("hotel-pricerange", "cheap|moderate", "moderate", True),
        ("hotel-pricerange", "cheap>moderate", "cheap>moderate", True),
        ("hotel-pricerange", "cheap|moderate", "expensive", False),
        ("train-destination", "cambridge", "a", False),
        ("hotel-area", "west", {"hotel-area": "west", "hotel-colour": "red"}, False),
    ],
)
def test_strict(matches, slot, label, predicted, wanted):
    assert matches(slot, label, predicted) is wanted


def test_options_that_change_a_match(matches):
    assert not matches("hotel-area", "cent", "centre", corrections=False)
    assert matches("train-destination", "cambridge", "a", dst_protocol="fuzzy")
    assert matches("hotel-area", "dontcare", "", dst_protocol="fuzzy")


def test_metrics_on_a_worked_example():
    area, stars, day = ("hotel-area", "west"), ("hotel-stars", "4"), ("train-day", "monday")
    wrong = ("hotel-stars", "3")
    pairs = [([], []), ([area], [area]), ([area, stars], [area, wrong]), ([area, stars, day], [area, wrong, day])]
    scores = state_scores([tally({n: (frozenset(g), frozenset(p)) for n, (g, p) in enumerate(pairs)})])
    assert scores == pytest.approx(
        {
            "jga": 50,
            "slot_accuracy": 100 * 118 / 120,
            **dict.fromkeys(("slot_precision", "slot_recall", "slot_f1"), 100 * 4 / 6),
            "average_goal_accuracy": 100 * (1 + 1 / 2 + 2 / 3) / 3,
            "relative_slot_accuracy": 100 * (0 + 1 + 1 / 2 + 2 / 3) / 4,
            "turn_accuracy": 75,
            "flexible_goal_accuracy": 100 * (2 + 1 - exp(-0.5)) / 4,
        }
    )


def test_per_domain_jga_looks_at_one_domain(demo, gold):
    for found in gold.values():
        for turn in found:
            turn["state"].pop("hotel", None)
    domains = demo.score(gold).per_domain
    assert domains["hotel"]["jga"] == domains["hotel"]["jga_if_empty"] < 100 == domains["train"]["jga"]


@pytest.mark.parametrize("version", ["2.0", "2.1"])
def test_trade_labels(real, version):
    dialogues = real.evaluator(version)._corpus.dialogues
    for name, expected in real.expected(f"trade-{version}-test-gold").items():
        assert [sorted(map("-".join, turn_labels(turn))) for turn in dialogues[name].turns] == expected, name


def test_trade_score(real):
    result = real.evaluator("2.0", dst_protocol="trade").score(real.file("other-layouts/trade-layout"))
    assert (round(result.scores["jga"], 2), result.coverage["dialogues"]) == (47.65, 999)


@pytest.mark.parametrize(("system", "old", "new"), [("mintl", 49.3, 40.9), ("augpt", 48.9, 50.4)])
def test_strict_is_near_an_independent_scorer(real, system, old, new):
    found = [real.evaluator(v, corrections=False).score(real.file(system)).scores["jga"] for v in ("2.0", "2.1")]
    assert found == pytest.approx([old, new], abs=0.15)
