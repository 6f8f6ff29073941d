import io
import os
import random
import shutil
import subprocess
import sys

import pytest
import torch
from mwozbench_baselines.training import Trainer
from safetensors.torch import load_file
from support import FIXTURES, edit, load
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

BRIEF = "--demo", "--epochs", 2, "--train-dialogues", 4, "--test-dialogues", 2, "--select-dialogues", 2
SHORT_OUTPUT = "--max-state-tokens", 6, "--max-response-tokens", 6, "--precision", "fp32"


@pytest.fixture
def train(cli, tmp_path):
    def run(*options, preset="mintl-t5-small", out="run"):
        return cli("train-baseline", preset, "--out", tmp_path / out, *BRIEF, *SHORT_OUTPUT, *options)

    return run


def weights(folder):
    return load_file(folder / "seed-557" / "best.safetensors")


@pytest.fixture
def overfit(cli, corpus_copy, tmp_path):
    """Trains, selects and tests on the same three dialogues."""

    def run(preset, *options):
        for split in ("val", "test"):
            shutil.copy(corpus_copy / "2.0" / "train.json", corpus_copy / "2.0" / f"{split}.json")
        sizes = [item for part in ("train", "select", "test") for item in (f"--{part}-dialogues", 3)]
        tiny = "--backbone", "tiny-bart" if "bart" in preset else "tiny-t5", "--dropout", 0, "--precision", "fp32"
        pace = "--epochs", 20, "--patience", 20, "--batch-size", 2, "--lr", 3e-3, "--schedule", "linear"
        limits = "--max-state-tokens", 30, "--max-response-tokens", 16, "--data", corpus_copy
        return cli("train-baseline", preset, "-o", tmp_path, *sizes, *tiny, *pace, *limits, *options, "--json").json[0]

    return run


@pytest.mark.parametrize(
    "options",
    [
        "mintl-bart",
        "sequicity-t5",
        "mintl-t5-small --no-lev",
        "mintl-t5-small --architecture shared-decoder",
        "mintl-t5-small --task dst",
    ],
)
def test_each_architecture_learns_and_reloads(overfit, cli, tmp_path, corpus_copy, options):
    scores = overfit(*options.split())["scores"]
    assert scores["jga"] == 100 and (scores["bleu"] is None if "dst" in options else scores["bleu"] > 80)
    assert cli("predict", tmp_path, "--dialogues", 3, "--data", corpus_copy).code == 0
    assert load(tmp_path / "seed-557" / "decoded-test.json") == load(tmp_path / "seed-557" / "predictions.json")


def test_a_trained_mintl_ignores_labels_chats_and_is_timed(overfit, cli, tmp_path, corpus_copy, monkeypatch):
    assert overfit("mintl-t5-small")["scores"]["jga"] == 100

    def scramble(records):
        entries = [entry for record in records.values() for entry in record["log"][1::2]]
        states = random.Random(0).sample([entry["metadata"] for entry in entries], len(entries))
        for entry, state in zip(entries, states, strict=True):
            entry.update(metadata=state, span_info=[])

    edit(corpus_copy / "2.0" / "test.json", scramble)
    assert cli("predict", tmp_path, "--dialogues", 3, "--data", corpus_copy, "--json").json[0]["scores"]["jga"] < 50
    assert load(tmp_path / "seed-557" / "decoded-test.json") == load(tmp_path / "seed-557" / "predictions.json")

    log = load(FIXTURES / "corpus" / "2.0" / "train.json")["DEMO0002"]["log"]
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"\n{log[0]['text']}\n/undo\n{log[0]['text']}\n/new\n"))
    said = cli("chat", tmp_path, "--data", corpus_copy).out
    assert "state     attraction: type" in said and "  database  " in said
    assert "[value_name] is worth" in said and "is worth a visit." in said and said.count("[value_name]") == 2

    sizes = "--train-dialogues", 2, "--decode-dialogues", 3, "--data", corpus_copy, "--json"
    assert cli("benchmark", "baseline", tmp_path, *sizes).json["ways"][1]["same_output"] == 100
    assert (
        cli("benchmark", "latency", tmp_path, "--dialogues", 1, "--data", corpus_copy, "--json").json[0]["state_tokens"]
        > 1
    )


def test_a_run_records_how_it_was_made(train, tmp_path):
    assert train("--seeds", "1,2", "--gold-domain", "--train-split", "dev", "--train-dialogues", 3).code == 0
    folder = tmp_path / "run" / "seed-2"
    leaky, own = (load(folder / f"{name}.meta.json") for name in ("predictions", "predictions-own-domain"))
    assert leaky["gold_inputs"] == [*own["gold_inputs"], "domain to query"] and "booking outcome" in own["gold_inputs"]
    assert (leaky["settings"]["seed"], leaky["data"]["training"]["split"]) == (2, "dev")
    assert leaky["training"]["libraries"]["torch"] == torch.__version__
    assert len(EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("dev/combined")) == 2


def test_a_broken_run_resumes_to_the_same_weights(train, tmp_path, monkeypatch):
    options = "--dropout", 0.1, "--checkpoint-steps", 1, "--batch-size", 4
    assert train(*options, out="whole").code == 0
    step = Trainer.step

    def failing(self, batch, number, rate):
        if number == 7:
            raise torch.OutOfMemoryError
        return step(self, batch, number, rate)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "step", failing)
        assert "--accumulate" in train(*options).err
    assert "--resume" in train(*options).err and "same settings" in train("--resume").err
    assert train(*options, "--resume").code == 0
    torch.testing.assert_close(weights(tmp_path / "run"), weights(tmp_path / "whole"), atol=0, rtol=0)
    assert "--overwrite" in train(*options).err


def test_two_processes_and_accumulation_give_the_same_updates(train, tmp_path):
    assert train(out="one").code == 0
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2, "--rdzv-backend", "c10d"]
    launcher += ["--rdzv-endpoint", "127.0.0.1:0", "--local-addr", "127.0.0.1", "-m", "mwozbench", "train-baseline"]
    command = [*launcher, "mintl-t5-small", "--out", tmp_path / "two", *BRIEF, *SHORT_OUTPUT, "--accumulate", 2]
    environment = (
        os.environ | {"CUDA_VISIBLE_DEVICES": ""} | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    )
    subprocess.run(list(map(str, command)), check=True, env=environment, timeout=240)
    assert load(tmp_path / "two" / "seed-557" / "run.json")["training"]["hardware"]["processes"] == 2
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-3, rtol=0)


def test_training_stops_early(train, tmp_path):
    assert train("--epochs", 30, "--patience", 2, "--lr", 1e-9).code == 0
    assert len(load(tmp_path / "run" / "seed-557" / "run.json")["training"]["history"]) == 3


def test_what_is_missing_is_named_before_anything_is_written(train, cli, tmp_path, corpus_copy):
    (corpus_copy / "2.0" / "train.json").unlink()
    for ran, wanted in (
        (train("--backbone", tmp_path / "nothing"), "--backbone"),
        (train(preset="gpt"), "mintl-t5-small"),
        (train("--batch-size", 0), "--batch-size must be"),
        (cli("train-baseline", "mintl-bart", "-o", tmp_path / "run", "--data", corpus_copy), "--train-split dev"),
        (cli("chat", tmp_path), "no trained model"),
    ):
        assert ran.code == 2 and wanted in ran.err
    assert not (tmp_path / "run").exists()
