"""What a state holds, what restoring it costs, and what it is refused for."""

import json
import shutil
import subprocess
import sys
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import minidata as md
from minidata.errors import DataLossError, FailedPreconditionError, InvalidArgumentError
from minidata.pipeline import seeds
from minidata.runtime import marks
from tests.resume.pipelines import through_json

D = md.Dataset


def state_after(dataset, count):
    elements = iter(dataset)
    assert len(list(islice(elements, count))) == count
    return through_json(elements.get_state()), elements


def resumed(dataset, state):
    elements = iter(dataset)
    elements.set_state(state)
    return elements


def lists(elements, count=None):
    return [np.asarray(element).tolist() for element in islice(elements, count)]


def write_lines(folder, files=4, lines=25):
    for number in range(files):
        text = "".join(f"{number * lines + line}\n" for line in range(lines))
        (folder / f"{number:03}.txt").write_text(text)
    return str(folder / "*.txt")


PROGRAM = """
import json, sys, minidata as md
def read(name):
    return md.TextLineDataset(name).shuffle(5)
files = md.Dataset.list_files("*.txt").interleave(read, 2, num_parallel_calls=2)
elements = iter(files.map(int, num_parallel_calls=3).shuffle(20).repeat(3).batch(7).prefetch(2))
if state := sys.stdin.read():
    elements.set_state(json.loads(state))
else:
    for _ in range(17):
        next(elements)
print(json.dumps([elements.get_state(), [batch.tolist() for batch in elements]]))
"""


def test_a_new_process_goes_on_through_unseeded_shuffles_files_and_threads(tmp_path):
    def run(state):
        command = [sys.executable, "-c", PROGRAM]
        return json.loads(subprocess.check_output(command, input=state, cwd=tmp_path, text=True))

    write_lines(tmp_path)
    state, rest = run("")
    assert sum(map(len, rest)) == 300 - 17 * 7
    assert run(json.dumps(state))[1] == rest


# Each has epochs of 100 elements. With it, how many calls restoring may make at the 950th.
LAZY = {
    "map, repeat": (lambda f: D.range(100).map(f).repeat(), 0),
    "a shuffle's buffer": (lambda f: D.range(100).map(f).shuffle(10).repeat(), 0),
    "blended epochs": (lambda f: D.range(100).map(f).repeat().shuffle(10), 0),
    "threads": (lambda f: D.range(100).map(f, 4).shuffle(10).repeat(), 0),
    "batches": (lambda f: D.range(200).map(f).batch(2).shuffle(10).repeat(), 0),
    "zip": (lambda f: D.zip(D.range(100).map(f), D.range(100)).enumerate().shuffle(9).repeat(), 0),
    "parts": (lambda f: D.range(9).map(f).concatenate(D.range(91).map(f)).shuffle(9).repeat(), 0),
    "inside": (lambda f: D.range(4).interleave(lambda _: D.range(25).map(f), 2).repeat(), 0),
    "a mix": (lambda f: D.sample_from_datasets([D.range(9).map(f).repeat(), D.counter()]), 0),
    "after a filter": (lambda f: D.range(100).filter(lambda x: x >= 0).map(f).repeat(), 0),
    "before a filter": (lambda f: D.range(100).map(f).filter(lambda x: x >= 0).repeat(), 50),
    "a late filter": (lambda f: D.range(100).repeat().map(f).filter(lambda x: x >= 0), 64),
    "before a cache": (lambda f: D.range(100).map(f).cache().repeat(), 50),
    "unbatch": (lambda f: D.range(100).repeat().batch(4).map(f).unbatch(), 1),
}


@pytest.mark.parametrize("name", LAZY)
def test_restoring_calls_a_function_only_where_its_values_are_needed(name):
    def counted(x):
        calls.append(x)
        return x

    build, allowed = LAZY[name]
    calls = []
    state, first = state_after(build(counted), 950)
    wanted = repr(list(islice(first, 120)))
    first.close()
    calls.clear()
    second = resumed(build(counted), state)
    assert len(calls) <= allowed
    assert repr(list(islice(second, 120))) == wanted
    assert len(calls) <= allowed + 2 * 130


def again_and_again(dataset):
    return D.range(99).flat_map(lambda _: dataset)


EPOCHS = {
    "repeat": lambda rows: rows.shuffle(9).repeat(),
    "batches over the ends": lambda rows: rows.shuffle(9).repeat().batch(3).unbatch().prefetch(2),
    "zip": lambda rows: D.zip(rows.repeat(), D.range(7).shuffle(7).repeat()),
    "flat_map": lambda rows: D.range(99).flat_map(lambda _: rows.shuffle(9)),
    "one shuffle in a flat_map": lambda rows: again_and_again(rows.shuffle(9)),
    "after a first part": lambda rows: D.range(5).concatenate(rows.shuffle(9).repeat()),
    "windows": lambda rows: rows.repeat().window(1).flat_map(lambda window: window),
    "options": lambda rows: D.zip(rows.repeat(), D.counter()).with_options(md.Options()),
    "cuts": lambda rows: rows.repeat().skip(1).shard(1, 0).take(999).enumerate(),
}


@pytest.mark.parametrize("name", EPOCHS)
def test_finished_epochs_are_not_read_again(name):
    def generate():
        passes.append(None)
        return range(20)

    def build():
        return EPOCHS[name](D.from_generator(generate, md.int64, ()))

    passes = []
    state, first = state_after(build(), 190)
    wanted = lists(first, 5)
    first.close()
    passes.clear()
    assert lists(resumed(build(), state), 5) == wanted
    assert len(passes) <= 2  # A thread may read into the next.


def test_a_position_far_into_an_array_or_a_range_is_reached_at_once():
    def build():
        rows = np.broadcast_to(np.arange(3), (10**5, 3))
        return D.zip(D.range(10**15).skip(10**14), D.from_tensor_slices(rows).skip(99_990))

    elements = iter(build())
    elements._tally = marks.Tally(4)  # Reading that far would take for ever.
    assert lists(part[0] for part in resumed(build(), elements.get_state())) == [
        10**14 + n for n in range(4, 10)
    ]


def test_a_state_stays_small_and_holds_no_element(tmp_path):
    pattern = write_lines(tmp_path, files=300, lines=2)
    rows = md.TextLineDataset(D.list_files(pattern)).map(lambda line: b"secret" + line)
    state, _ = state_after(rows.shuffle(500).repeat().batch(10), 500)
    assert len(json.dumps(state)) < 2000 and "secret" not in json.dumps(state)


def test_marks_are_thinned_out_and_still_lead_to_the_right_element(monkeypatch):
    def build():
        return D.range(3).shuffle(3, seed=1).repeat()

    monkeypatch.setattr(marks, "MAX_MARKS", 8)
    elements = iter(build())
    values = lists(elements, 300)
    assert len(elements._runner.journal.marks[""].kept) <= 8
    for position in range(0, 290, 7):
        elements._tally = marks.Tally(position)  # As if a thread had read the rest.
        assert lists(resumed(build(), elements.get_state()), 9) == values[position:][:9]


@pytest.mark.parametrize("seed", [None, 4])
def test_epochs_that_another_pass_took_meanwhile_are_left_out(seed):
    def build():
        return D.range(6).shuffle(6, seed).repeat(4).shuffle(10, seed)

    elements = iter(dataset := build())
    for _ in range(8):
        next(iter(dataset))
        next(elements)
    state = through_json(elements.get_state())
    assert list(resumed(build(), state)) == list(elements)


def test_a_fixed_split_is_the_same_after_a_restart():
    def parts():
        rows = D.range(50).shuffle(50, reshuffle_each_iteration=False)
        return rows.take(40), rows.skip(40)

    (train, test), (new_train, new_test) = parts(), parts()
    resumed(new_train, state_after(train, 3)[0])
    assert list(new_test) == list(test)


def test_an_iterator_goes_back_and_recovers_from_an_error_or_an_interrupt():
    def fragile(x):
        if x == 4 and troubles:
            raise troubles.pop()
        return x

    troubles = [OSError(), KeyboardInterrupt()]
    elements = iter(D.range(6).map(fragile))
    start = elements.get_state()
    for kind in KeyboardInterrupt, OSError:
        with pytest.raises(kind):
            list(elements)
        elements.set_state(elements.get_state())
    assert list(elements) == [4, 5]
    end = elements.get_state()
    elements.set_state(start)
    assert list(elements) == list(range(6))
    elements.set_state(end)
    assert list(elements) == []


def test_a_shuffle_that_a_function_reaches_through_a_list_or_an_object_is_found():
    class Mixer:
        def __init__(self):
            self.parts = [D.range(5).shuffle(5), D.range(5, 9).shuffle(4)]

        def part(self, number):
            return self.parts[number % 2]

    state, first = state_after(D.range(6).interleave(Mixer().part, 2), 7)
    assert list(resumed(D.range(6).interleave(Mixer().part, 2), state)) == list(first)


def test_one_that_cannot_be_found_is_refused_when_the_state_is_taken():
    hidden = iter([D.range(5).shuffle(5)])
    with pytest.raises(FailedPreconditionError, match="Build that dataset inside the function"):
        state_after(D.range(1).flat_map(lambda _: next(hidden)), 1)


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        (
            D.range(9).batch(2),
            D.range(9).batch(3),
            r"stage 2 is batch\(3\) here, but was batch\(2\)",
        ),
        (D.range(9), D.range(9).cache(), r"stage 2 is cache\(\) here, but was nothing"),
        (D.range(9).shuffle(3, 1), D.range(9).shuffle(3, 2), "seed=2"),
        (D.range(9), D.range(9, output_type=md.int32), "other data or settings"),
        (D.from_tensor_slices([1, 2]), D.from_tensor_slices([1, 3]), "other data"),
        (D.from_tensor_slices(["a", "bc"]), D.from_tensor_slices(["ab", "c"]), "other data"),
        (D.range(9).map(abs), D.range(9).map(int), r"map\(int\)"),
        (D.range(9).map(lambda x: x + 2), D.range(9).map(lambda x: x * 2), "code differs"),
        (D.range(9).filter(lambda x: x < 2), D.range(9).filter(lambda x: x < 3), "code differs"),
    ],
)
def test_a_state_from_another_pipeline_is_refused_and_the_pass_goes_on(first, second, words):
    elements = iter(second)
    with pytest.raises(InvalidArgumentError, match=f"another pipeline: .*{words}"):
        elements.set_state(state_after(first, 1)[0])
    assert len(list(elements)) == len(list(second))


def test_the_number_of_threads_may_change_but_not_where_it_decides_the_order(monkeypatch):
    state, _ = state_after(D.range(9).map(abs, 2).prefetch(1), 7)
    assert list(resumed(D.range(9).map(abs).prefetch(8), state)) == [7, 8]
    monkeypatch.setattr("os.cpu_count", lambda: 3)
    state, first = state_after(D.range(9).interleave(D.range), 7)
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    with pytest.raises(InvalidArgumentError, match="cycle_length=3"):
        resumed(D.range(9).interleave(D.range), state)
    assert len(list(resumed(D.range(9).interleave(D.range, 3), state))) == len(list(first))


def test_a_large_array_is_compared_by_a_sample_with_both_its_ends(monkeypatch):
    monkeypatch.setattr("minidata.resume.identity.SAMPLE_BYTES", 1024)
    state, _ = state_after(D.from_tensor_slices(np.arange(9999)), 1)
    assert next(resumed(D.from_tensor_slices(np.arange(9999)), state)) == 1
    with pytest.raises(InvalidArgumentError, match="other data"):
        resumed(D.from_tensor_slices(np.arange(9999) % 9998), state)


def test_another_global_seed_is_refused():
    with seeds.seeded(1):
        state, _ = state_after(D.range(3), 1)
    with pytest.raises(InvalidArgumentError, match=r"after set_seed\(1\)"):
        resumed(D.range(3), state)


READERS = {
    "a list": lambda folder: md.TextLineDataset(sorted(folder.glob("*.txt"))),
    "URLs": lambda folder: md.TextLineDataset([p.as_uri() for p in sorted(folder.glob("*.txt"))]),
    "a pattern": lambda folder: md.TextLineDataset(D.list_files(str(folder / "*.txt"), False)),
    "an array": lambda folder: D.from_tensor_slices(
        sorted(map(str, folder.glob("*.txt")))
    ).flat_map(md.TextLineDataset),
    "a function": lambda folder: D.range(4).flat_map(
        lambda n: md.TextLineDataset(folder / f"{n:03}.txt")
    ),
}


@pytest.mark.parametrize("name", READERS)
def test_a_changed_file_is_named_and_one_that_was_only_written_again_passes(name, tmp_path):
    write_lines(tmp_path)
    state, _ = state_after(READERS[name](tmp_path), 30)
    write_lines(tmp_path)
    assert next(resumed(READERS[name](tmp_path), state)) == b"30"
    changed = tmp_path / "001.txt"
    changed.write_text(changed.read_text().replace("40", "04"))
    with pytest.raises(FailedPreconditionError, match=r"001\.txt has changed"):
        resumed(READERS[name](tmp_path), state)


@pytest.mark.parametrize("damage", [lambda text: "X" + text[1:], lambda text: text[:-2] + "X\n"])
def test_a_large_file_is_compared_by_a_sample_with_both_its_ends(damage, tmp_path, monkeypatch):
    monkeypatch.setattr("minidata.resume.files.SAMPLE_BYTES", 16)
    write_lines(tmp_path, files=1)
    state, _ = state_after(READERS["a list"](tmp_path), 3)
    assert next(resumed(READERS["a list"](tmp_path), state)) == b"3"
    (tmp_path / "000.txt").write_text(damage((tmp_path / "000.txt").read_text()))
    with pytest.raises(FailedPreconditionError, match=r"000\.txt has changed"):
        resumed(READERS["a list"](tmp_path), state)


@pytest.mark.parametrize("name", ["a list", "URLs"])
def test_a_file_that_is_gone_is_named(name, tmp_path):
    write_lines(tmp_path)
    state, _ = state_after(dataset := READERS[name](tmp_path), 3)
    (tmp_path / "002.txt").unlink()
    with pytest.raises(FailedPreconditionError, match=r"002\.txt has changed, or is missing"):
        resumed(dataset, state)


def test_files_may_move_but_none_may_come_or_go(tmp_path):
    (old := tmp_path / "old").mkdir()
    write_lines(old, files=200, lines=1)
    state, _ = state_after(READERS["a pattern"](old), 30)
    new = shutil.move(old, tmp_path / "new")
    assert next(resumed(READERS["a pattern"](new), state)) == b"30"
    (new / "005.txt").write_text("6\n")
    with pytest.raises(FailedPreconditionError, match=r"files from .*004\.txt to .*007\.txt"):
        resumed(READERS["a pattern"](new), state)
    (new / "005.txt").unlink()
    with pytest.raises(FailedPreconditionError, match=r"from 200 files, but now .* has 199"):
        resumed(READERS["a pattern"](new), state)


@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        (json.dumps, TypeError, "takes the dict that get_state returned"),
        (lambda state: state | {"format": 2}, InvalidArgumentError, "format 2"),
        (lambda state: state | {"position": 2}, DataLossError, "damaged"),
        (lambda state: {"format": 1}, DataLossError, "damaged"),
    ],
)
def test_a_state_that_is_not_whole_is_refused(change, kind, words):
    with pytest.raises(kind, match=words):
        resumed(D.range(3), change(state_after(D.range(3), 1)[0]))


def test_a_partial_of_a_built_in_method_has_a_state():
    dataset = D.range(4).map(partial({0: 5, 1: 6, 2: 7, 3: 8}.get))
    assert lists(resumed(dataset, state_after(dataset, 2)[0])) == [7, 8]


def stored_pipeline():
    """The pipeline of format_1/, which is never made again. Do not change it."""
    files = D.list_files("*.txt").interleave(lambda name: md.TextLineDataset(name).shuffle(3), 2)
    rows = files.map(int).filter(lambda x: x != 3).cache().shuffle(4).repeat(4)
    return D.zip(rows, D.from_tensor_slices([1, 2, 3]).shuffle(3, seed=1).repeat()).batch(2)


def test_a_checkpoint_of_format_1_goes_on_as_it_did(monkeypatch):
    monkeypatch.chdir(Path(__file__).with_name("format_1"))
    elements = iter(stored_pipeline())
    md.train.Checkpoint(iterator=elements).restore(md.train.latest_checkpoint("."))
    assert lists(elements) == json.loads(Path("rest.json").read_text())
