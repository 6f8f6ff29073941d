"""What is trained, and that a model is decoded as it was trained."""

import mwozbench_baselines
import pytest
from mwozbench_baselines import runs
from mwozbench_baselines.corpus import Store
from mwozbench_baselines.mintl.data import view_of
from mwozbench_baselines.mintl.spans import apply_edits
from mwozbench_baselines.presets import PRESETS, settings_for
from mwozbench_baselines.splits import training_and_selection
from support import edit, load

import mwozbench


def test_no_preset_uses_the_gold_domain():
    assert [name for name, preset in PRESETS.items() if preset.settings.needs_gold_domain] == []


@pytest.mark.parametrize(
    ("preset", "options", "rate"),
    [
        ("mintl-t5-small", {}, 6e-4),
        ("mintl-bart", {}, 3e-5),
        ("mintl-bart", {"task": "dst"}, 1e-5),
        ("mintl-bart", {"learning_rate": 0.5}, 0.5),
    ],
)
def test_the_papers_recipe_gives_way_to_an_option(preset, options, rate):
    settings = settings_for(preset, False, {"recipe": "paper"} | options)
    assert (settings.learning_rate, settings.batch_size, settings.schedule) == (rate, 64, "plateau")
    assert settings.backbone == PRESETS[preset].settings.backbone


@pytest.mark.parametrize(("recipe", "prefers_the_tracker"), [("default", True), ("paper", False)])
def test_a_much_better_tracker_is_kept_over_a_little_more_combined(recipe, prefers_the_tracker):
    score = settings_for("mintl-t5-small", False, {"recipe": recipe}).selection_score
    assert (score({"jga": 52.1, "combined": 94.0}) > score({"jga": 47.7, "combined": 94.4})) == prefers_the_tracker


@pytest.mark.parametrize(("recipe", "same"), [("default", True), ("paper", False)])
def test_training_reads_a_state_in_the_order_that_decoding_builds_it(untrained, corpus_copy, recipe, same):
    def reverse_goals(records):
        for record in records.values():
            record["goal"] = dict(reversed(record["goal"].items()))

    edit(corpus_copy / "2.0" / "train.json", reverse_goals)
    model, _ = untrained("mintl-t5-small", Store(corpus_copy), recipe=recipe, max_state_tokens=40)
    dialogues = model.read(Store(corpus_copy).corpus("2.0", "train"))
    model = model.create(model.settings, Store(corpus_copy), dialogues)
    trained_on, built = [], []
    for name, dialogue in dialogues.items():
        state, utterances = {}, view_of(dialogue, False).utterances
        for number, example in enumerate(model.examples({name: dialogue})):
            trained_on.append(example.source)
            built.append(model.sequences.source(state, utterances[: 2 * number + 1]))
            state = apply_edits(state, model.sequences.vocabulary.decode(example.state))
    assert (trained_on == built) == same


def test_a_model_of_the_gold_domain_is_never_decoded_without_it(brief, cli):
    assert brief("mintl-t5-small", "--gold-domain").code == 0
    assert [file.name for file in brief.folder.glob("predictions*.meta.json")] == ["predictions.meta.json"]
    assert "domain to query" in load(brief.folder / "predictions.meta.json")["gold_inputs"]
    again = cli("predict", brief.folder, "--dialogues", 2, "--gold-domain", "-o", "-")
    assert again.json == load(brief.folder / "predictions.json")
    for command in (["predict"], ["chat"], ["run", "--demo", "--agent"]):
        assert cli(*command, brief.folder).code == 2
    with pytest.raises(mwozbench.MwozbenchError):
        mwozbench_baselines.load(brief.folder).reply("Thank you.")


def test_a_model_of_its_own_domain_is_never_given_the_gold_one(brief, cli):
    assert brief("mintl-t5-small").code == 0
    assert cli("predict", brief.folder, "--gold-domain").code == 2


def test_a_trial_reports_dev_and_never_reads_test(brief, monkeypatch):
    corpus, splits = Store.corpus, set()
    monkeypatch.setattr(
        Store, "corpus", lambda store, version, split: splits.add(split) or corpus(store, version, split)
    )
    monkeypatch.setattr(runs, "_validate", lambda *_: {"jga": 12.5, "score": 12.5})
    (result,) = brief("hjst", "--test-dialogues", 0, "--json").json
    assert result["dev"]["jga"] == 12.5
    assert splits == {"train", "dev"}
    assert brief("hjst", "--test-dialogues", 0, "--json", "--resume").json == [result]


@pytest.mark.parametrize("preset", ["mintl-t5-small", "trade"])
def test_sample_percent_trains_on_the_dialogues_of_load_dataset(preset):
    settings = settings_for(preset, True, {"sample_percent": 30, "version": "2.1"})
    training, _ = training_and_selection(PRESETS[preset].baseline(), Store(demo=True), settings)
    assert list(training.dialogues) == mwozbench.load_dataset("2.1", "train", percent=30, demo=True).unique(
        "dialogue_id"
    )


def test_what_is_routine_in_the_corpus_is_recorded_and_not_warned_of(brief, corpus_copy, cli):
    def add_a_bus(records):
        for record in records.values():
            record["log"][1]["metadata"]["bus"] = {"semi": {"day": "monday"}}

    edit(corpus_copy / "2.0" / "train.json", add_a_bus)
    ran = cli("train-baseline", "hjst", "--data", corpus_copy, "-o", brief.folder.parent, "--epochs", 1)
    assert "bus-day" not in ran.err
    assert "bus-day" in " ".join(load(brief.folder / "run.json")["data_notes"])
