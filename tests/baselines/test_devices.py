"""Precisions, and as much of the GPU path as the CPU and the meta device can show."""

import os
import subprocess
import sys
from collections import Counter

import pytest
import torch
import transformers
from mwozbench_baselines import benchmark, kernels
from mwozbench_baselines.machine import machine, moved, pick_dtype
from mwozbench_baselines.mintl import untrained as shapes
from mwozbench_baselines.mintl.decoding import Decoder
from mwozbench_baselines.mintl.greedy import Generation
from mwozbench_baselines.training import Trainer
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

META = torch.device("meta")


class Watch(TorchDispatchMode):
    """Counts the copies from the host, and the products by type and by shape."""

    def __init__(self):
        super().__init__()
        self.copies, self.dtypes, self.shapes = 0, Counter(), set()

    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        result = operation(*arguments, **options or {})
        name = operation.__name__.partition(".")[0]
        self.copies += name == "_to_copy" and arguments[0].is_cpu and result.is_meta
        if name in ("mm", "addmm", "bmm", "linear", "_linear_pointwise"):
            self.dtypes[result.dtype] += 1
            self.shapes.add(result.shape)
        return result


class BlockingCopies(TorchFunctionMode):
    """Counts the copies to the device that a host would wait for."""

    count = 0

    def __torch_function__(self, function, types, arguments=(), options=None):
        options = options or {}
        result = function(*arguments, **options)
        from_host = function is torch.tensor or (function is torch.Tensor.to and arguments[0].is_cpu)
        self.count += from_host and result.is_meta and not options.get("non_blocking")
        return result


def one_step(model, dialogues):
    """The losses, and the gradient that the optimiser is given."""
    with machine("cpu") as accelerator:
        trainer, gradients = Trainer(model, accelerator), []
        trainer.optimizer.register_step_pre_hook(
            lambda *_: gradients.extend(p.grad.flatten().clone() for p in model.parameters() if p.grad is not None)
        )
        (prepared,) = trainer.ahead([model.examples(dialogues)[:4]])
        return trainer.step(prepared, 0, 1e-9), torch.cat(gradients)


@pytest.mark.parametrize(
    ("preset", "precision"), [("mintl-t5-small", "bf16"), ("mintl-t5-small", "fp16"), ("mintl-bart", "bf16")]
)
def test_half_precision_computes_in_it_and_stays_near_fp32(untrained, preset, precision):
    exact, exact_gradient = one_step(*untrained(preset))
    model, dialogues = untrained(preset, precision=precision, max_response_tokens=20)
    model.verify = lambda: None  # it computes in fp32
    with Watch() as training:
        losses, gradient = one_step(model, dialogues)
    with Watch() as decoding:
        model.session().hear("", "a cheap hotel")
    for watch in (training, decoding):
        assert watch.dtypes.most_common(1)[0][0] == pick_dtype(precision, model.device) != torch.float32
    torch.testing.assert_close(losses, exact, rtol=0.01, atol=0)
    assert torch.cosine_similarity(gradient, exact_gradient, 0) > 0.99
    assert (gradient.norm(), exact_gradient.norm()) == pytest.approx((1, 1), abs=1e-3)  # unscaled, then clipped


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
@pytest.mark.parametrize("preset", ["hyst", "dst-reader", "trade"])
def test_trackers_train_and_decode_in_half_precision(untrained, preset, precision):
    model, dialogues = untrained(preset, precision=precision)
    lstm_dtypes = set()
    for layer in model.modules():
        if isinstance(layer, torch.nn.LSTM):
            layer.register_forward_hook(lambda _, inputs, outputs: lstm_dtypes.add(outputs[0].dtype))
    torch.testing.assert_close(one_step(model, dialogues)[0], one_step(*untrained(preset))[0], rtol=0.02, atol=0)
    assert lstm_dtypes <= {torch.float32}  # a CPU without AVX-512 has no other LSTM
    assert model.eval().predict(dialogues, lambda _: None).dialogues.keys() == dialogues.keys()


def test_fp16_survives_activations_past_its_range(untrained):
    found = []
    for precision in ("fp32", "fp16"):
        model, dialogues = untrained("mintl-t5-small", precision=precision)
        for name, parameter in model.named_parameters():
            parameter.data *= 1e5 if name.endswith(("wo.weight", ".o.weight")) else 1
        found.append((one_step(model, dialogues)[0], model.session().hear("", "a cheap hotel")))
    torch.testing.assert_close(found[0][0], found[1][0], rtol=0.01, atol=0)
    assert found[0][1] == found[1][1]


def test_a_cpu_splits_a_large_batch_without_changing_its_update(untrained, monkeypatch):
    whole = one_step(*untrained("mintl-t5-small"))
    monkeypatch.setattr("mwozbench_baselines.mintl.model._CPU_PASS_TOKENS", 60)
    model, dialogues = untrained("mintl-t5-small")
    assert len(model.passes(model.examples(dialogues)[:4])) > 1
    torch.testing.assert_close(one_step(model, dialogues), whole)


def test_a_training_pass_copies_once_and_never_reads_the_device(untrained):
    """The meta device holds no numbers, so reading one raises."""
    model, dialogues = untrained("mintl-t5-small", dropout=0.1)
    batch = model.collate(model.examples(dialogues))
    model.to(META).train()
    with Watch() as watch:
        model(moved(batch, META)).sum().backward()
    assert watch.copies == 1


def test_a_pretrained_backbone_takes_no_kernels_from_the_hub(untrained, tmp_path):
    """transformers would look for some at each `train()` on a new device. It raises for the meta device."""
    config, tokenizer = shapes.untrained("tiny-bart", ["a cheap hotel"])
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model, _ = untrained("mintl-bart", backbone=str(tmp_path))
    assert model.to(META).train().accelerated()
    assert not model.backbone.use_kernels


@pytest.mark.parametrize("preset", ["fjst", "hjst", "trade", "dst-reader", "hyst"])
def test_a_trackers_training_pass_never_waits_for_the_device(untrained, preset):
    model, dialogues = untrained(preset, dropout=0.1, word_dropout=0.1)
    (example, *_) = model.examples(dialogues)
    batch = model.collate([example._replace(view=example.view[:1], states=example.states[:1])])
    model.to(META).train()
    with BlockingCopies() as copies:
        losses = model(batch)
    losses.sum().backward()
    assert copies.count == 0


def test_generation_never_reads_the_device_and_has_few_shapes(untrained):
    decoder, found = Decoder(untrained("mintl-t5-small")[0].to(META)), []
    for lengths, positions in (([20, 31, 9], [0]), ([25, 12, 30, 17, 11], [0, 1, 15])):
        with Watch() as watch:
            memories = [torch.empty(length, 64, device=META) for length in lengths]
            generation = Generation(decoder.engine.states, memories, [[3]] * len(lengths), 1, 20, decoder.pace)
            found.append(watch.copies)
            watch.shapes.clear()
            for position in positions:
                generation.step(position)
        found += [watch.copies, watch.shapes]
    assert found[:3] == found[3:] and found[:2] == [1, 1]


def test_compilation_takes_the_stack_whole_and_changes_nothing(untrained, losses, monkeypatch):
    graphs, compile = [], torch.compile
    options = {"backend": lambda graph, _: graphs.append(graph) or graph, "fullgraph": True}
    monkeypatch.setattr(torch, "compile", lambda function, dynamic: compile(function, dynamic=dynamic, **options))
    monkeypatch.setitem(shapes.SHAPES, "tiny-t5", shapes.Shape(64, 1, 4, 128))
    (plain, dialogues), (compiled, _) = untrained("mintl-t5-small"), untrained("mintl-t5-small", compile=True)
    batch = plain.examples(dialogues)
    torch.testing.assert_close(losses(compiled, batch), losses(plain, batch))
    assert 2 <= len(graphs) <= 3


def test_the_benchmark_needs_no_run_and_no_data(cli, monkeypatch):
    monkeypatch.setattr(benchmark, "precisions", lambda _: ("fp32",))
    monkeypatch.setitem(shapes.SHAPES, "random-bart-large", shapes.Shape(32, 1, 2, 32, 500))
    stock, ours = cli(
        "benchmark", "baseline", "mintl-bart", "--train-dialogues", 1, "--decode-dialogues", 1, "--json"
    ).json["ways"]
    assert (stock["way"], ours["way"], ours["same_output"]) == ("stock, fp32", "mwozbench, fp32", 100)


def test_a_device_that_is_absent_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    ran = cli("train-baseline", "hjst", "--demo", "--device", "mps", "-o", tmp_path)
    assert ran.code == 2 and "finds no mps device" in ran.err


@pytest.mark.skipif(not kernels._onednn_works(torch.float32), reason="torch has no oneDNN here")
def test_the_kernels_of_old_shapes_are_not_kept():
    script = """
import torch
from mwozbench_baselines import kernels, machine, memory
with machine.machine("cpu"):
    linear = kernels.frozen_linear(torch.nn.Linear(8, 8), torch.float32)
    for rows in range(1, memory.KERNELS_KEPT + 50):
        linear(torch.ones(rows, 8))
    print("again", flush=True)
    linear(torch.ones(1, 8))
"""
    plain = {name: value for name, value in os.environ.items() if not name.endswith("CACHE_CAPACITY")}
    told = subprocess.check_output([sys.executable, "-c", script], env=plain | {"ONEDNN_VERBOSE": "profile_create"})
    assert b"create:cache_miss" in told.partition(b"again")[2]
