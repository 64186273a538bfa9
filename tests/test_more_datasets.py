"""The methods that no lesson builds: what TensorFlow's recorded cases cannot show of them."""

import collections
import copy
import json
import mmap
import os
import pickle
import pkgutil
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minidata as md
from minidata import exercise, left_out
from minidata.datasets import penguins_csv
from minidata.errors import DataLossError, InvalidArgumentError
from tests.docs.pages import PAGES, spans
from tests.fast.comparing import exactly

D = md.Dataset
Pair = collections.namedtuple("Pair", "left right")
SPARSE = md.SparseTensor([[0, 1], [2, 0]], ["a", "b"], [3, 2])


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def values(dataset):
    return [np.asarray(element).tolist() for element in dataset]


def parity(x):
    return x % 2


def total(state, x):
    return state + x, state + x


def below_seven(x):
    return x < 7


def picky(x):
    return x + 0 // int(x % 3)


def in_one_batch(key, window):
    return window.batch(9)


def mixed():
    return D.range(9).shuffle(9)


def saved():
    if not os.path.exists("saved"):
        mixed().save("saved")
    return D.load("saved")


PIPELINES = {
    "counter": lambda: D.counter(3, 2).skip(1).take(4),
    "random": lambda: D.random(rerandomize_each_iteration=True).take(3),
    "from_list": lambda: md.from_list([[1], [2, 3]]),
    "odd slices": lambda: D.from_tensor_slices((SPARSE, None, [1, 2, 3])).batch(2),
    "datasets": lambda: D.from_tensor_slices([D.range(2), D.range(3)]).flat_map(D.unique),
    "scan": lambda: mixed().scan(0, total),
    "take_while": lambda: D.range(9).take_while(below_seven),
    "unique": lambda: mixed().map(parity).unique(),
    "rebatch": lambda: mixed().batch(4).rebatch(2),
    "group_by_window": lambda: mixed().group_by_window(parity, in_one_batch, 2),
    "bucket": lambda: mixed().map(np.arange).bucket_by_sequence_length(len, [4], [3, 2]),
    "choose": lambda: D.choose_from_datasets([mixed(), mixed()], mixed().map(parity)),
    "sample": lambda: D.sample_from_datasets([mixed(), D.range(3)], None, None, False, True),
    "resample": lambda: mixed().rejection_resample(parity, [0.3, 0.7]),
    "ignore_errors": lambda: mixed().map(picky).enumerate().ignore_errors(),
    "assert_cardinality": lambda: mixed().filter(bool).apply(md.assert_cardinality(8)),
    "with_options": lambda: mixed().with_options(md.Options()),
    "cache": lambda: D.range(5).cache("kept").shuffle(3),
    "load": saved,
    "csv": lambda: md.make_csv_dataset(
        penguins_csv(), 150, select_columns=[0], num_epochs=1, prefetch_buffer_size=0
    ),
}
every_pipeline = pytest.mark.parametrize("build", PIPELINES.values(), ids=PIPELINES)


@every_pipeline
def test_a_copy_gives_what_its_original_gives_whatever_is_asked_of_it(build):
    dataset = build()
    twins = copy.deepcopy(dataset), pickle.loads(pickle.dumps(dataset))
    assert twins[0].element_spec == dataset.element_spec
    assert twins[1].map(lambda *_: 0).element_spec == md.TensorSpec([], md.int32)
    assert repr(twins[1]) == repr(dataset) and str(md.explain(dataset))
    assert exactly(list(twins[0])) == exactly(list(twins[1])) == exactly(list(dataset))


@every_pipeline
def test_a_pass_can_be_resumed_anywhere(build):
    elements, states, seen = iter(build().repeat(2)), [], []
    for element in elements:
        states.append(json.dumps(elements.get_state()))
        seen.append(element)
    assert seen
    for position, state in enumerate(states, start=1):
        other = iter(build().repeat(2))
        other.set_state(json.loads(state))
        assert exactly(list(other)) == exactly(seen[position:])


# Sources


@pytest.mark.parametrize("kind", ["memmap", "load", "view", "mmap"])
def test_a_read_only_map_is_not_copied_and_its_elements_are(kind):
    np.save("t.npy", np.ones((2000, 1000), np.uint16))
    with open("t.npy", "rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    tokens = {
        "memmap": np.memmap("t.npy", np.uint16, "r", 128, (2000, 1000)),
        "load": np.load("t.npy", "r"),
        "view": np.load("t.npy", "r")[:, 1:],
        "mmap": np.frombuffer(mapped, np.uint16, offset=128).reshape(2000, -1),
    }[kind]
    next(iter(D.from_tensor_slices([1]).shuffle(9).batch(1)))  # So that all code is loaded.
    tracemalloc.start()
    try:
        rows = D.from_tensor_slices({"x": tokens})
        for dataset in rows, rows.shuffle(9).batch(8):
            next(iter(dataset))["x"][...] = 2
        assert tracemalloc.get_traced_memory()[1] < tokens.nbytes / 4
    finally:
        tracemalloc.stop()


def test_what_can_still_change_is_copied():
    array, mapped = np.zeros(2), np.memmap("t", np.float64, "w+", shape=2)
    views = array[:], mapped[:]
    for view in views:
        view.flags.writeable = False
    dataset = D.from_tensor_slices(views)
    array[:] = mapped[:] = 1
    assert values(dataset) == [[0, 0], [0, 0]]


@pytest.mark.parametrize("bad", [["Oslo", None], ["Oslo", np.nan], pd.to_datetime(["2020"] * 2)])
@pytest.mark.parametrize(
    "use", [D.from_tensors, D.from_tensor_slices, lambda x: list(D.range(1).map(lambda _: x))]
)
def test_the_leaf_that_cannot_be_converted_is_named(bad, use):
    with pytest.raises(ValueError, match=r"^in \[0\]\['b'\]: "):
        use((dict(pd.DataFrame({"a": [1, 2], "b": bad})), [0, 1]))


def test_a_fraction_is_no_count():
    with pytest.raises(TypeError, match="whole number"):
        D.range(4).take(np.float64(1.5))


# The spec after a function


@pytest.mark.parametrize(
    ("dtype", "items", "function", "spec"),
    [
        (md.int64, [3, 4], np.arange, md.TensorSpec([None], md.int64)),
        (md.float32, [3, 4], lambda x: np.stack([x, x]), md.TensorSpec([2], md.float32)),
        (md.string, [b"a", b"b"], lambda s: np.array(s.split()), md.TensorSpec([None], md.string)),
    ],
)
def test_a_spec_is_found_without_calling_the_generator(dtype, items, function, spec):
    spent = iter(items)
    dataset = D.from_generator(lambda: spent, dtype, []).filter(bool).map(function)
    assert dataset.element_spec == spec
    assert dataset.flat_map(D.from_tensors).scan(0, lambda s, x: (s, x)).element_spec == spec
    assert len(list(dataset)) == 2


def test_a_function_that_refuses_made_up_elements_gets_a_real_one():
    lines = D.from_generator(lambda: ['{"a": 1.5}'], md.string, [])
    assert lines.map(lambda s: json.loads(s)["a"]).element_spec == md.TensorSpec([], md.float32)


def test_a_late_difference_in_length_does_not_make_padded_batch_lie():
    rows = D.range(20).map(lambda n: np.zeros(1 + n // 19))
    assert rows.padded_batch(2).output_shapes == [None, None]
    assert rows.bucket_by_sequence_length(len, [5], [2, 2]).output_shapes == [None, None]


def test_the_search_for_a_spec_stops_where_it_could_hang_or_fail():
    rare = D.counter().filter(lambda x: x < 1).map(lambda x: np.zeros(2))
    failing = D.range(1, 9).map(lambda x: np.zeros(2) + picky(x))
    assert rare.output_shapes == failing.output_shapes == [2]


# Variables that change


@pytest.mark.parametrize(
    "build",
    [
        lambda d: [d.filter(lambda x: x % 3 == k) for k in range(3)],  # noqa: B023
        lambda d: [d.map(lambda x: x + k).batch(2) for k in range(3)],  # noqa: B023
        lambda d: [d.flat_map(lambda x: k) for k in (D.range(1), D.range(2), d)],  # noqa: B023
        lambda d: [d.interleave(partial(lambda x: d.take(k))) for k in range(3)],  # noqa: B023
        lambda d: [d.map(lambda x: k(x)) for k in (abs, parity, below_seven)],  # noqa: B023
    ],
)
def test_functions_made_in_a_loop_get_one_warning_and_pythons_result(build):
    with pytest.warns(UserWarning, match=r"`k` has changed.*k=k") as caught:
        first, second, third = [values(part) for part in build(D.range(6))]
    assert first == second == third
    assert [warning.filename for warning in caught] == [__file__]


def test_a_global_that_changes_is_noticed():
    names = {"D": D}
    exec("ds = D.range(2)\nfor k in (1, 10):\n    ds = ds.map(lambda x: x + k)", names)
    with pytest.warns(UserWarning, match="`k`"):
        assert values(names["ds"]) == [20, 21]


@pytest.mark.parametrize(
    "program",
    [
        "parts = [D.range(2).map(lambda x, k=k: x + k) for k in range(3)]",
        "parts = []\nfor k in range(3):\n    list(D.range(2).map(lambda x: x + k))",
        "n = 0\ndef f(x):\n    global n\n    n += 1\n    return n\nparts = [D.range(2).map(f)] * 2",
        "def g(n=0):\n    def f(x):\n        nonlocal n\n        n += 1\n    return f\n"
        "parts = [D.range(2).map(g())] * 2",
        "k = 1000.0\nparts = [D.range(2).map(lambda x: x + k)]\nk = float('1e3')",
        "parts = [D.range(2).map(lambda x: x + k)]\nk = 1",
        "k = []\nparts = [D.range(2).map(lambda x: k.append(x))] * 2",
        "def f(x): return x\nparts = [D.range(2).map(lambda x: f(x))]\ndef f(x): return x",
    ],
)
def test_sound_functions_get_no_warning(program):
    with warnings.catch_warnings(action="error"):
        exec(f"{program}\nfor part in parts: list(part)", {"D": D})


# Errors


@pytest.mark.parametrize(
    "between",
    [
        lambda d: d.take(5),
        lambda d: d.skip(2).shard(2, 0),
        lambda d: d.shuffle(4, seed=1),
        lambda d: d.cache(),
        lambda d: d.concatenate(d),
        lambda d: d.batch(2),
    ],
)
def test_a_failure_does_not_put_pairs_out_of_step(between):
    numbers = D.range(9)
    pairs = D.zip(between(numbers.map(picky)), between(numbers)).ignore_errors()
    left, right = zip(*pairs, strict=True)
    assert values(left) == values(right)


def test_ignoring_errors_leaves_the_dataset_under_it_as_it_was():
    failing = D.range(4).map(picky)
    with pytest.warns(UserWarning, match="left out ZeroDivisionError") as caught:
        assert values(failing.ignore_errors(log_warning=True).ignore_errors()) == [1, 2]
    assert len(caught) == 2
    with pytest.raises(ZeroDivisionError):
        list(failing)


@pytest.mark.parametrize("reads", [None, 2])
def test_a_file_that_is_absent_is_passed_over(reads):
    Path("t").write_text("a\n")
    lines = md.TextLineDataset(["no", "t", "no"], num_parallel_reads=reads)
    assert list(lines.ignore_errors()) == [b"a"]


def test_an_interrupt_or_a_blank_exercise_is_not_ignored():
    def interrupt(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(D.range(2).map(interrupt).ignore_errors())
    exercise.blank("stack")
    try:
        with pytest.raises(exercise.UnsolvedError):
            list(D.range(2).batch(1).ignore_errors())
    finally:
        exercise.restore()


def test_a_seeded_resampling_rejects_other_elements_in_the_next_epoch():
    dataset = D.range(60).rejection_resample(lambda x: x % 3, [0, 0.7, 0.3], [0.3, 0.4, 0.3], 1)
    assert values(dataset) != values(dataset)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda d: D.sample_from_datasets([d, d], [-1, 2]), ValueError, "from 0 up"),
        (lambda d: D.sample_from_datasets(d), TypeError, "list of datasets"),
        (lambda d: d.rejection_resample(abs, [0.5, 0.5]), InvalidArgumentError, "0 to 1, got.*2"),
        (lambda d: d.group_by_window(float, in_one_batch, 1), TypeError, "result of key_func"),
        (lambda d: d.group_by_window(int, in_one_batch, None, 2), TypeError, "window_size_func"),
        (lambda d: md.assert_cardinality(None), ValueError, "expected_cardinality .* got None"),
        (lambda d: md.assert_cardinality(-2), InvalidArgumentError, "or INFINITE_CARDINALITY"),
        (lambda d: d.bucket_by_sequence_length(int, [3, 2], [1] * 3), ValueError, "must rise"),
        (
            lambda d: d.bucket_by_sequence_length(int, [2], [1, 1], pad_to_bucket_boundary=True),
            InvalidArgumentError,
            "below the last boundary, got 2",
        ),
        (lambda d: d.with_options({}), TypeError, "md.Options"),
        (lambda d: d.window(2).cache("kept"), TypeError, "cannot hold datasets"),
        (lambda d: D.from_tensor_slices(d), ValueError, "in a list"),
        (lambda d: md.from_list([1, "a"]), TypeError, "int32.*string"),
        (lambda d: md.TFRecordWriter("t").write(b"a"), TypeError, "md.io.TFRecordWriter"),
        (lambda d: md.strings.split(["a b"]), InvalidArgumentError, "padded_batch"),
    ],
)
def test_a_mistake_is_named(call, error, text):
    with pytest.raises(error, match=text):
        list(call(D.range(3)))
    assert os.listdir() == []


# Files


@pytest.mark.parametrize("scheme", ["", "memory://"])
def test_any_element_comes_back_from_a_file(scheme, tmp_path):
    folder = f"{scheme}{tmp_path.as_posix()}/run[1]"
    element = {"b": Pair(SPARSE, None), "a": (b"\0", np.ones((0, 2)), ({1: True},))}
    dataset = D.from_tensors(element).repeat(2)
    dataset.map(dict).save(folder, "GZIP")
    loaded = D.load(folder)
    assert (len(loaded), loaded.element_spec) == (2, dataset.element_spec)
    assert repr(list(loaded)) == repr(list(dataset)) == repr(list(dataset.cache(f"{folder}/c")))
    assert repr(list(dataset.take(0).cache(f"{folder}/c"))) == repr(list(dataset))
    assert md.io.gfile.listdir(folder) == ["c.cache", "elements.tfrecord", "summary.json"]
    md.io.gfile.rmtree(folder)
    assert not md.io.gfile.exists(folder)


def test_a_pass_that_is_not_whole_leaves_no_cache_and_spoils_no_saved_dataset():
    D.range(2).save("saved")
    failing = D.range(1, 9).map(picky)
    for action in lambda: list(failing.cache("kept")), lambda: failing.save("saved"):
        with pytest.raises(ZeroDivisionError):
            action()
    assert values(D.range(9).cache("kept").take(1)) == [0]
    assert D.range(2).cache("kept").map(np.arange).output_shapes == [None]
    assert os.listdir() == ["saved"] and len(os.listdir("saved")) == 2
    assert values(D.load("saved")) == [0, 1]


def test_a_copy_that_fails_leaves_no_draft():
    Path("notes").write_text("a")
    Path("folder").mkdir()
    with pytest.raises(md.errors.FailedPreconditionError, match="folder, not a file"):
        md.io.gfile.copy("notes", "folder", overwrite=True)
    assert sorted(os.listdir()) == ["folder", "notes"]


def test_a_dataset_saved_in_a_later_format_asks_for_an_update():
    D.range(2).save("saved")
    summary = Path("saved", "summary.json")
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"format": 2}))
    with pytest.raises(md.errors.FailedPreconditionError, match=r"format 2.*Update"):
        D.load("saved")


def test_a_damaged_or_foreign_cache_is_refused():
    dataset = D.range(3).cache("kept")
    list(dataset)
    for data in Path("kept.cache").read_bytes()[:-1], b"":
        Path("kept.cache").write_bytes(data)
        with pytest.raises(DataLossError, match=r"kept\.cache"):
            list(dataset)


def test_a_dataset_saved_in_format_1_loads():
    loaded = D.load(Path(__file__).parent / "io" / "saved_format_1")
    assert [(e["n"], e["s"].to_dense().tolist()) for e in loaded] == [
        (1, [b"", b"a"]),
        (2, [b"", b""]),
        (3, [b"b", b""]),
    ]


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"a;b\n1;2\n", "field_delim be ';'"),
        (b"Title\na,b\n1,2\n", "line 2.*expected 1 fields"),
        (b"caf\xe9,b\n1,2\n", "cp1252"),
        ("a,b\n".encode("utf-16"), "UTF-16"),
        (b"", "empty"),
    ],
)
def test_a_csv_file_that_cannot_be_read_says_why(data, text):
    Path("t.csv").write_bytes(data)
    with pytest.raises((ValueError, InvalidArgumentError), match=text):
        md.make_csv_dataset("t.csv", 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,x\nn/a,y\n", "'a' has numbers.*n/a.*na_value"),
        ('a,b\n"1,234.5",x\n2,y\n3,4\n', "'a' has numbers.*1,234.5"),
        ("a, b\n1, x\n", "space after each delimiter"),
    ],
)
def test_a_csv_file_that_may_be_misread_gets_one_warning(text, words):
    Path("t.csv").write_text(text)
    with pytest.warns(UserWarning, match=words) as caught:
        md.make_csv_dataset("t.csv", 1)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("owner", left_out.LEFT_OUT)
def test_what_is_left_out_says_what_to_use_and_is_listed(owner):
    listed = spans(PAGES["docs/differences.md"].partition("## Left out")[2])
    for names, instead in left_out.LEFT_OUT[owner].items():
        for name in names.split():
            with pytest.raises((AttributeError, NotImplementedError)) as caught:
                getattr(D.range(1) if owner == "Dataset" else pkgutil.resolve_name(owner), name)()
            assert instead in str(caught.value) and name in listed
