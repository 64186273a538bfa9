"""States in files: TensorFlow's names, and no file that is half written."""

import os
from pathlib import Path

import pytest

import minidata as md
from minidata.errors import DataLossError, InvalidArgumentError, NotFoundError
from minidata.train import Checkpoint, CheckpointManager, latest_checkpoint


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start():
    return iter(md.Dataset.range(6).shuffle(6, seed=1).repeat(2))


def test_it_resumes_in_mid_epoch_with_tensorflows_elements():
    first, second = start(), start()
    assert [next(first) for _ in range(4)] == [4, 5, 1, 2]
    saved = Checkpoint(iterator=first).save("saved/position")
    assert saved == "saved/position-1" and Path(latest_checkpoint("saved")) == Path(saved)
    checkpoint = Checkpoint(iterator=second)
    checkpoint.restore(saved)
    assert list(second) == [3, 0, 4, 3, 1, 5, 0, 2]
    assert checkpoint.save("saved/position") == "saved/position-2"


def test_a_one_shot_iterator_is_saved_too():
    first, second = (md.Dataset.range(3).make_one_shot_iterator() for _ in range(2))
    first.get_next()
    Checkpoint(iterator=second).read(Checkpoint(iterator=first).write("one"))
    assert list(second) == [1, 2] and os.listdir() == ["one"]


def test_a_manager_keeps_the_newest_across_restarts_and_removes_only_its_own():
    Path("run").mkdir()
    Path("run/ckpt-0").write_text("mine")
    seen = []
    for _ in range(4):
        elements = start()
        manager = CheckpointManager(Checkpoint(iterator=elements), "run", max_to_keep=2)
        assert (manager.restore_or_initialize() is None) == (not seen)
        seen.append(next(elements))
        manager.save()
    assert seen == [4, 5, 1, 2]
    assert [Path(name).name for name in manager.checkpoints] == ["ckpt-3", "ckpt-4"]
    assert sorted(os.listdir("run")) == ["checkpoints.json", "ckpt-0", "ckpt-3", "ckpt-4"]


def test_a_full_disk_leaves_the_last_checkpoint_whole(monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    checkpoint = Checkpoint(iterator=(elements := start()))
    before = Path(checkpoint.write("one")).read_bytes()
    next(elements)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(md.errors.FailedPreconditionError, match="one: No space left"):
        checkpoint.write("one")
    assert Path("one").read_bytes() == before and os.listdir() == ["one"]


@pytest.mark.parametrize("text", [b"", b'{"format": 1, "sta', b"[1]", b"{}", b"\xff\x00\x01"])
def test_a_damaged_file_is_named(text):
    Path("one").write_bytes(text)
    with pytest.raises(DataLossError, match="one is damaged"):
        Checkpoint(iterator=start()).restore("one")


def test_mistakes_are_named():
    saved = Checkpoint(train=start()).write("one")
    with pytest.raises(
        InvalidArgumentError, match=r"holds \['train'\], and nothing for \['test'\]"
    ):
        Checkpoint(test=start()).restore(saved)
    with pytest.raises(InvalidArgumentError, match="state of 'train' in one"):
        Checkpoint(train=iter(md.Dataset.range(1))).restore(saved)
    with pytest.raises(NotFoundError, match="two"):
        Checkpoint(train=start()).restore("two")
    with pytest.raises(TypeError, match=r"iter\(dataset\)"):
        Checkpoint(train=md.Dataset.range(1))
    with pytest.raises(InvalidArgumentError, match="local file"):
        Checkpoint(train=start()).save("memory://one")
