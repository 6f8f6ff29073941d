"""Nothing that a user has put in a run's folder is lost, and no run is mixed with another."""

import shutil
import subprocess
import sys

import pytest
from mwozbench_baselines import runs, weights
from safetensors import SafetensorError
from support import load, save


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def put(folder, *names):
    for name in names:
        save(folder / name, "mine")
    return dict.fromkeys(names, b'"mine"')


def test_a_second_training_in_a_folder_is_refused_while_the_first_goes_on(brief, monkeypatch):
    validate, second = runs._validate, []
    command = [sys.executable, "-m", "mwozbench", "train-baseline", "hjst", "--demo", "--overwrite", "-o"]

    def validate_after_a_rival(*arguments):
        second.append(subprocess.run([*command, brief.folder.parent], capture_output=True, timeout=120).returncode)
        return validate(*arguments)

    monkeypatch.setattr(runs, "_validate", validate_after_a_rival)
    assert brief("hjst").code == 0
    assert second == [2]
    assert load(brief.folder / "run.json")["settings"]["epochs"] == 1


@pytest.mark.parametrize("options", [(), ("--overwrite",), ("--resume",)])
@pytest.mark.parametrize("name", ["best.safetensors", "predictions.json", "backbone/config.json", "run.json"])
def test_a_file_that_no_run_wrote_is_never_replaced(brief, name, options):
    mine = put(brief.folder, name)
    assert brief("hjst", *options).code == 2
    assert contents(brief.folder) == mine


def test_overwrite_removes_all_that_the_run_wrote_and_nothing_else(brief, cli):
    names = (
        "model.safetensors",
        "predictions-dev-mine.json",
        "decoded-train.json",
        "backbone/notes",
        "tensorboard/notes",
    )
    mine = put(brief.folder, *names)
    assert brief("mintl-t5-small").code == 0
    assert cli("predict", brief.folder, "--split", "dev", "--dialogues", 1).code == 0
    assert brief("hjst", "--overwrite").code == 0
    left = contents(brief.folder)
    assert left.items() >= mine.items()
    logs = {name for name in left if name.startswith("tensorboard/events")}
    assert len(logs) == 1
    assert left.keys() - mine.keys() - logs == {
        *("run.json", "best.safetensors", "checkpoint.safetensors", "backbone/vocabulary.json"),
        *("predictions.json", "predictions.meta.json"),
    }


@pytest.mark.parametrize("name", ["backbone", "tensorboard", "checkpoint.safetensors"])
def test_training_follows_no_link(brief, tmp_path, name):
    mine = put(tmp_path / "elsewhere", "config.json")
    brief.folder.mkdir(parents=True)
    (brief.folder / name).symlink_to(tmp_path / "elsewhere" / ("new" if "." in name else ""))
    assert brief("hjst", "--overwrite").code == 2
    assert contents(tmp_path / "elsewhere") == mine


@pytest.mark.parametrize("name", ["decoded-test.json", "decoded-test.meta.json"])
def test_predict_follows_no_link(brief, cli, tmp_path, name):
    assert brief("hjst").code == 0
    (brief.folder / name).symlink_to(tmp_path / "elsewhere.json")
    assert cli("predict", brief.folder, "--overwrite").code == 2
    assert not (tmp_path / "elsewhere.json").exists()


def test_predict_replaces_only_its_own_earlier_file_unasked(brief, cli, tmp_path):
    assert brief("hjst").code == 0
    assert brief("hjst", "--lr", 0.5, out=tmp_path / "other").code == 0
    out = save(tmp_path / "out.json", "mine")
    assert cli("predict", brief.folder, "-o", out).code == 2
    assert load(out) == "mine"
    assert cli("predict", brief.folder, "-o", out, "--overwrite").code == 0
    assert cli("predict", brief.folder, "-o", out).code == 0
    assert "ids" not in load(tmp_path / "out.meta.json")["decoding"]["data"]
    assert cli("predict", tmp_path / "other", "-o", out).code == 2
    assert cli("predict", brief.folder, "-o", brief.folder / "predictions.json", "--overwrite").code == 2


def test_a_finished_run_is_not_taken_for_one_on_other_data_or_of_another_preset(brief, tmp_path):
    def dialogues(area):
        turn = {"user": f"A hotel in the {area}.", "system": "Yes.", "state": {"hotel": {"area": area}}}
        return save(tmp_path / "mine.json", {"a": [turn], "b": [turn]})

    assert brief("hjst", "--train-file", dialogues("north")).code == 0
    assert brief("hjst", "--train-file", dialogues("north"), "--resume").code == 0
    assert brief("fjst", "--train-file", dialogues("north"), "--resume").code == 2
    assert brief("hjst", "--train-file", dialogues("south"), "--resume").code == 2


def test_a_full_disk_gives_a_message_and_keeps_the_run(brief, monkeypatch):
    def full(*_):
        raise SafetensorError("I/O error: No space left on device (os error 28)")

    assert brief("hjst").code == 0
    before = contents(brief.folder)
    with monkeypatch.context() as patch:
        patch.setattr(weights, "save_file", full)
        assert brief("hjst", "--resume", "--epochs", 2).code == 2
    assert contents(brief.folder)["checkpoint.safetensors"] == before["checkpoint.safetensors"]
    assert brief("hjst", "--resume", "--epochs", 2).code == 0


@pytest.mark.parametrize("option", ["--resume", "--overwrite"])
@pytest.mark.parametrize("killed_in", ["checkpoint", "best"])
def test_a_save_that_was_killed_is_cleared_before_the_disk_is_counted(brief, monkeypatch, tmp_path, killed_in, option):
    save_file, disk_usage, killed, on_disk = weights.save_file, shutil.disk_usage, tmp_path / "killed", []

    def save_and_copy_what_a_kill_would_leave(tensors, path, metadata):
        if not killed.exists() and killed_in in str(path.relative_to(brief.folder)):
            unfinished = path.with_name(".tmp0tLkjh")  # safetensors writes beside the name that it is given
            unfinished.write_bytes(b"half of the tensors")
            shutil.copytree(brief.folder.parent, killed)
            unfinished.unlink()
        save_file(tensors, path, metadata)

    def look_and_count(folder):
        on_disk.append(contents(folder))
        return disk_usage(folder)

    monkeypatch.setattr(weights, "save_file", save_and_copy_what_a_kill_would_leave)
    assert brief("hjst").code == 0
    folder = killed / brief.folder.name
    assert b"half of the tensors" in contents(folder).values()
    mine = put(folder, ".tmpMyFile", ".checkpoint.safetensors.old/notes")

    monkeypatch.setattr(shutil, "disk_usage", look_and_count)
    assert brief("hjst", option, out=killed).code == 0
    assert b"half of the tensors" not in on_disk[0].values()
    assert contents(folder).items() >= mine.items()
    assert {file.name for file in folder.glob(".*")} == {".tmpMyFile", ".checkpoint.safetensors.old"}
