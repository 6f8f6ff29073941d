"""Training on a user's machine: its memory, its disk, its signals and its loggers."""

import math
import mmap
import shutil
import signal
from types import SimpleNamespace

import psutil
import pytest
import torch
from accelerate import tracking
from mwozbench_baselines import capacity, training
from mwozbench_baselines.machine import machine
from mwozbench_baselines.mintl.engines import StackEngine
from mwozbench_baselines.training import Trainer
from safetensors.torch import load_file

from mwozbench import MwozbenchError

SMALL_BATCHES = "--batch-size", 2, "--accumulate", 2, "--dropout", 0.1


def after_step(monkeypatch, wanted, action):
    step = Trainer.step

    def stepping(self, prepared, number, rate):
        losses = step(self, prepared, number, rate)
        if number + 1 == wanted:
            action()
        return losses

    monkeypatch.setattr(Trainer, "step", stepping)


def best(folder):
    return load_file(folder / "best.safetensors")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_last_whole_step(brief, tmp_path, monkeypatch, number):
    handler = signal.getsignal(number)
    assert brief("mintl-t5-small", *SMALL_BATCHES, out=tmp_path / "whole").code == 0
    with monkeypatch.context() as patch:
        after_step(patch, 2, lambda: signal.raise_signal(number))
        assert brief("mintl-t5-small", *SMALL_BATCHES).code == 128 + number
    assert signal.getsignal(number) == handler
    assert "Resuming after step 2," in brief("mintl-t5-small", *SMALL_BATCHES, "--resume").err
    torch.testing.assert_close(best(brief.folder), best(tmp_path / "whole" / "seed-557"), atol=0, rtol=0)


def test_a_signal_between_two_passes_drops_the_half_done_step(brief, tmp_path, monkeypatch):
    assert brief("mintl-t5-small", *SMALL_BATCHES, out=tmp_path / "whole").code == 0
    computing, passes = training.computing, []

    def signalled_in_the_fifth(model):
        passes.append(1)
        if len(passes) == 5:
            signal.raise_signal(signal.SIGTERM)
        return computing(model)

    monkeypatch.setattr(training, "computing", signalled_in_the_fifth)
    assert brief("mintl-t5-small", *SMALL_BATCHES).code == 128 + signal.SIGTERM
    assert len(passes) == 5
    assert "Resuming after step 2," in brief("mintl-t5-small", *SMALL_BATCHES, "--resume").err
    torch.testing.assert_close(best(brief.folder), best(tmp_path / "whole" / "seed-557"), atol=0, rtol=0)


@pytest.mark.parametrize(("minutes_a_step", "saved"), [(1, False), (5, True)])
def test_a_checkpoint_is_saved_within_15_minutes(brief, monkeypatch, minutes_a_step, saved):
    clock, step, found = SimpleNamespace(now=0.0), Trainer.step, []

    def slow_step(*arguments):
        found.append((brief.folder / "checkpoint.safetensors").exists())
        clock.now += 60 * minutes_a_step
        return step(*arguments)

    monkeypatch.setattr(training, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(Trainer, "step", slow_step)
    told = brief("mintl-t5-small", "--batch-size", 2).err
    assert found[3] == saved
    assert f"an epoch takes {len(found) * minutes_a_step} min" in told


@pytest.mark.parametrize(("preset", "limit"), [("mintl-t5-small", 1), ("hjst", 10)])
def test_gradients_are_clipped(untrained, losses, preset, limit):
    model, dialogues = untrained(preset)
    model.register_forward_hook(lambda _, __, summed: 1000 * summed)
    norms = []
    with machine("cpu") as accelerator:
        trainer = Trainer(model, accelerator)
        trainer.optimizer.register_step_pre_hook(
            lambda *_: norms.append(torch.nn.utils.get_total_norm([p.grad for p in model.parameters()]).item())
        )
        trainer.step(next(trainer.ahead([model.examples(dialogues)])), 0, 1e-9)
    assert norms == pytest.approx([limit], rel=1e-3)


def test_a_run_that_cannot_fit_is_refused_before_anything_is_written(brief, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(capacity, "free_memory", lambda _: 2**20)
        assert brief("mintl-t5-small").code == 2
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
        assert brief("mintl-t5-small").code == 2
    assert not brief.folder.parent.exists()


@pytest.mark.parametrize(
    ("controller", "limit", "counts"),
    [("", "memory.max", "anon 1000\nfile 9000"), ("memory", "memory.limit_in_bytes", "total_rss 1000")],
)
def test_the_limit_of_a_container_or_a_job_counts(tmp_path, monkeypatch, controller, limit, counts):
    job = tmp_path / controller / "job"
    (job / "step").mkdir(parents=True)
    for group, value in ((job, "5000"), (job / "step", "max")):
        (group / limit).write_text(value)
        (group / "memory.stat").write_text(counts)
    (tmp_path / "own").write_text(f"0:{controller}:/job/step\n")
    monkeypatch.setattr(capacity, "_CGROUPS", tmp_path)
    monkeypatch.setattr(capacity, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(capacity, "_mapped_files", lambda: 500)
    assert capacity.free_memory(torch.device("cpu")) == 3500


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux says how much of a process is mapped from files")
def test_weights_that_are_mapped_from_a_file_are_not_free_memory(tmp_path, monkeypatch):
    cpu, size = torch.device("cpu"), 2**26
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**32))
    monkeypatch.setattr(capacity, "_left_in_cgroups", list)
    (tmp_path / "weights").write_bytes(b"w" * size)
    before = capacity.free_memory(cpu)
    with (tmp_path / "weights").open() as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY) as weights:
        assert weights.find(b"x") == -1  # reads every page
        assert before - capacity.free_memory(cpu) == pytest.approx(size, rel=0.1)
        weights[:] = b"x" * size  # as an update does; the system itself counts these pages as used
        assert before - capacity.free_memory(cpu) == pytest.approx(0, abs=size / 10)


@pytest.mark.parametrize("preset", ["mintl-t5-small", "mintl-bart", "fjst", "trade", "dst-reader", "hyst"])
def test_a_pass_keeps_no_more_than_its_estimate(untrained, preset):
    model, dialogues = untrained(preset, dropout=0.1)
    examples, kept = model.examples(dialogues), {}

    def note(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        losses = model.train()(model.collate(examples))
    for parameter in model.parameters():
        kept.pop(parameter.untyped_storage().data_ptr(), None)
    assert losses.requires_grad
    assert sum(kept.values()) < model.pass_bytes(examples) < 8 * sum(kept.values())


@pytest.mark.parametrize("preset", ["mintl-t5-small", "fjst"])
def test_little_memory_gives_smaller_passes_and_the_same_losses(untrained, preset):
    passes, losses = [], []
    for share in (math.inf, 0.3):
        model, dialogues = untrained(preset)
        examples = model.examples(dialogues)
        model.spare_memory = share * model.pass_bytes(examples)
        with machine("cpu") as accelerator:
            trainer = Trainer(model, accelerator)
            (prepared,) = trainer.ahead([examples])
            passes.append(len(prepared.passes))
            losses.append(trainer.step(prepared, 0, 1e-9))
    assert passes[0] == 1
    assert passes[1] >= 3
    torch.testing.assert_close(*losses)


def test_little_memory_gives_smaller_batches_and_the_same_predictions(untrained, monkeypatch):
    model, dialogues = untrained("mintl-t5-small", max_response_tokens=4)
    write, rows = StackEngine.write, []
    monkeypatch.setattr(StackEngine, "write", lambda *given: rows.append(len(given[2])) or write(*given))
    expected = model.predict(dialogues, lambda _: None)
    assert max(rows) > 10
    rows.clear()
    model.spare_memory = 200_000
    assert model.predict(dialogues, lambda _: None) == expected
    assert max(rows) <= 3


@pytest.mark.parametrize(
    "message",
    [
        "CUDA error: out of memory",
        "MPS backend out of memory (MPS allocated: 17.5 GB)",
        "DefaultCPUAllocator: not enough memory: you tried to allocate 8 bytes.",
        "DefaultCPUAllocator: can't allocate memory",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
    ],
)
def test_running_out_of_memory_is_recognised(message):
    with pytest.raises(MwozbenchError), machine("cpu"):
        raise RuntimeError(message)


def test_another_error_is_not_taken_for_lack_of_memory():
    with pytest.raises(RuntimeError), machine("cpu"):
        raise RuntimeError("CUDA error: an illegal memory access was encountered")


def test_any_of_accelerates_trackers_gets_the_settings_losses_and_scores(brief, monkeypatch):
    got = {}

    class Recorder(tracking.GeneralTracker):
        name, requires_logging_directory, tracker = "wandb", False, None

        def __init__(self, project, name):
            got["name"] = name

        def store_init_configuration(self, values):
            got.update(values)

        def log(self, values, step):
            got.update(dict.fromkeys(values, step))

        def finish(self):
            got["finished"] = True

    monkeypatch.setitem(tracking.LOGGER_TYPE_TO_CLASS, "wandb", Recorder)
    monkeypatch.setattr(tracking, "get_available_trackers", lambda: [])
    assert brief("hjst", "--log-with", "wandb").code == 2  # it is not installed
    assert brief("hjst", "--log-with", "wnadb").code == 2
    monkeypatch.setattr(tracking, "get_available_trackers", lambda: [tracking.LoggerType.WANDB])
    assert brief("hjst", "--log-with", "wandb").code == 0
    wanted = {"name": "run/seed-557", "preset": "hjst", "train/value_loss": 1, "dev/jga": 1, "finished": True}
    assert got.items() >= wanted.items()
    assert not (brief.folder / "tensorboard").exists()
