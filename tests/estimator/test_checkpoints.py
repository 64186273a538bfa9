import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import minidata as md
from minidata.estimator import Estimator, RunConfig
from minidata.estimator.checkpoints import read_checkpoint, write_checkpoint
from tests.estimator.models import digits, ones, saved_steps, slow_ones, small_network, summing

HERE = Path(__file__).parent
TRAIN = """
import sys
from minidata.estimator import Estimator, RunConfig
from tests.estimator.models import digits, small_network
config = RunConfig(save_checkpoints_steps=3)
Estimator(small_network, sys.argv[1], config=config).train(digits, max_steps=10)
"""
STALL_IN_THE_THIRD_SAVE = """
import sys, numpy
savez = numpy.savez
def stalling(file, *arrays, **named):
    savez(file, *arrays, **named)
    if "ckpt-9" in file.name:
        file.truncate(file.tell() // 2)
        print("half written", flush=True)
        sys.stdin.read()
numpy.savez = stalling
"""


def assert_same(got, due):
    assert got.keys() == due.keys()
    for name in due:
        np.testing.assert_array_equal(got[name], due[name], strict=True, err_msg=name)


def newest(estimator):
    return read_checkpoint(Path(estimator.latest_checkpoint()))


@pytest.fixture
def unbroken(tmp_path_factory):
    return Estimator(small_network, tmp_path_factory.mktemp("unbroken")).train(digits, steps=10)


def test_a_new_process_goes_on_exactly_as_an_unbroken_run(tmp_path, unbroken):
    estimator = Estimator(small_network, tmp_path).train(digits, steps=4)
    subprocess.run([sys.executable, "-c", TRAIN, tmp_path], cwd=HERE.parents[1], check=True)
    assert saved_steps(tmp_path) == [4, 7, 10]
    assert "adam/square/layer1/weights" in estimator.get_variable_names()
    assert_same(newest(estimator), newest(unbroken))


def test_a_run_killed_while_saving_resumes_from_the_one_before(tmp_path, unbroken):
    command = [sys.executable, "-c", STALL_IN_THE_THIRD_SAVE + TRAIN, tmp_path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=HERE.parents[1], **pipes) as child:
        assert child.stdout.readline() == "half written\n"
        child.kill()
    assert (tmp_path / "model.ckpt-9.partial").exists()
    estimator = Estimator(small_network, tmp_path)
    assert estimator.get_variable_value("global_step") == 6
    assert_same(newest(estimator.train(digits, max_steps=10)), newest(unbroken))
    assert not list(tmp_path.glob("*.partial"))


def test_a_checkpoint_of_format_1_still_opens_and_trains_on(tmp_path, unbroken):
    # Never write this file again: it stands for the checkpoints that users already have.
    shutil.copy(HERE / "format_1" / "model.ckpt-4.npz", tmp_path)
    estimator = Estimator(small_network, tmp_path)
    assert estimator.get_variable_value("adam/steps") == 4
    resumed = newest(estimator.train(digits, steps=6))
    for name, value in newest(unbroken).items():
        np.testing.assert_allclose(resumed[name], value, rtol=1e-3, atol=1e-6, err_msg=name)


def test_any_name_and_any_plain_dtype_come_back(tmp_path):
    names = ["file", "format", "names", "allow_pickle", "../a\\b", "数据", ""]
    values = [np.float16(1), np.eye(2), np.uint8([]), np.True_, np.array([b"a"]), np.int32(2), 1j]
    variables = dict(zip(names, values, strict=True))
    write_checkpoint(tmp_path / "a.npz", variables)
    assert_same(read_checkpoint(tmp_path / "a.npz"), variables)


def test_an_object_is_not_pickled_and_a_pickle_is_not_loaded(tmp_path):
    with pytest.raises(TypeError, match=r"variables\['vocabulary'\]"):
        write_checkpoint(tmp_path / "a.npz", {"vocabulary": {"a": 1}})
    assert not list(tmp_path.iterdir())
    np.savez(tmp_path / "a.npz", np.array({}), format=1, names=["w"])
    with pytest.raises(md.errors.DataLossError, match="pickle"):
        read_checkpoint(tmp_path / "a.npz")


def test_damage_anywhere_is_an_error_or_changes_nothing(tmp_path):
    path, variables = tmp_path / "a.npz", {"w": np.arange(3.0)}
    write_checkpoint(path, variables)
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        path.write_bytes(whole[:at])
        with pytest.raises(md.errors.DataLossError, match=r"a\.npz is damaged"):
            read_checkpoint(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            assert_same(read_checkpoint(path), variables)
        except md.errors.DataLossError as error:
            assert "Move it away" in str(error)


def test_a_newer_format_is_refused(estimator, tmp_path):
    np.savez(tmp_path / "model.ckpt-1.npz", format=2)
    with pytest.raises(md.errors.FailedPreconditionError, match=r"format 2.*Update minidata"):
        estimator.train(ones, steps=1)


def test_a_full_disk_costs_no_earlier_checkpoint(tmp_path, monkeypatch):
    estimator = Estimator(summing(), tmp_path, config=RunConfig(keep_checkpoint_max=1))
    estimator.train(ones, steps=2)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(md.errors.FailedPreconditionError, match=r"ckpt-3\.npz: No space left"):
        estimator.train(ones, steps=1)
    assert [path.name for path in tmp_path.iterdir()] == ["model.ckpt-2.npz"]


def test_other_files_in_the_folder_are_left_alone(tmp_path):
    mine = [tmp_path / name for name in ("notes.partial", "model.ckpt-best.npz", "data.npz")]
    for path in mine:
        path.touch()
    config = RunConfig(save_checkpoints_steps=1, keep_checkpoint_max=1)
    Estimator(summing(), tmp_path, config=config).train(ones, steps=11)
    assert set(tmp_path.iterdir()) == {*mine, tmp_path / "model.ckpt-11.npz"}


@pytest.mark.parametrize(("seconds", "due"), [(None, [6, 8]), (250, [3, 6, 8])])
def test_checkpoints_are_saved_by_the_clock(tmp_path, monkeypatch, seconds, due):
    slow_batches = slow_ones(monkeypatch, 100)
    config = RunConfig(save_checkpoints_secs=seconds)
    Estimator(summing(), tmp_path, config=config).train(slow_batches, steps=8)
    assert saved_steps(tmp_path) == due
