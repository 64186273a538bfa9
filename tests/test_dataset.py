"""What `Dataset` promises beyond the recorded cases: its differences, warnings and messages."""

import warnings
from pathlib import Path

import numpy as np
import pytest

import minidata as md
from minidata import exercise
from minidata.elements.structure import flatten
from minidata.errors import FailedPreconditionError, InvalidArgumentError

D = md.Dataset


def values(dataset):
    return [np.asarray(element).tolist() for element in dataset]


def never(*_):
    raise AssertionError("data was read")


def test_repr_shows_the_pipeline_and_reads_nothing():
    left = D.from_generator(never, md.int32, []).map(never).shuffle(4, seed=1)
    joined = D.zip((left, D.range(0, 9, 2).concatenate(D.range(1, 3)))).batch(2, True)
    assert repr(joined) == (
        "<Dataset zip(from_generator(never).map(never).shuffle(4, seed=1), "
        "range(0, 9, 2).concatenate(range(1, 3))).batch(2, drop_remainder=True): ?>"
    )
    assert repr(D.from_tensor_slices((np.zeros((3, 2)), ["a", "b", "c"]))) == (
        "<Dataset from_tensor_slices((float64[3, 2], string[3])): (float64[2], string[])>"
    )


def test_walk_lists_a_shared_stage_once():
    numbers = D.range(3)
    names = [stage.name for stage in D.zip((numbers, numbers.skip(1))).stage.walk()]
    assert names == ["range", "skip", "zip"]


def test_map_runs_for_every_element_of_every_pass():
    rng = np.random.default_rng(0)
    assert len(set(values(D.range(3).map(lambda _: rng.random()).repeat(2)))) == 6


def test_spec_is_unknown_without_a_first_element():
    empty = D.range(0).map(never).batch(2)
    assert (empty.output_types, empty.output_shapes) == (None, None)


def test_asking_for_the_spec_disturbs_neither_shuffle_nor_cache():
    def build():
        return D.range(9).shuffle(9, seed=1).cache().shuffle(20, seed=2).map(lambda x: x)

    asked, left_alone = build(), build()
    assert asked.element_spec == md.TensorSpec([], md.int64)
    assert values(asked.repeat(2)) == values(left_alone.repeat(2))


def test_padded_batch_after_map_does_not_trust_the_first_shape():
    ragged = D.range(1, 4).map(lambda n: np.full(n, n))
    assert ragged.output_shapes == [None]
    assert values(ragged.padded_batch(3)) == [[[1, 0, 0], [2, 2, 0], [3, 3, 3]]]


def test_a_window_after_map_does_not_trust_the_first_shape():
    window = next(iter(D.range(1, 3).map(np.arange).window(2)))
    assert window.element_spec == md.TensorSpec([None], md.int64)


def test_a_finished_repeat_skips_no_epoch():
    def build():
        return D.range(6).shuffle(6, seed=3).batch(6)

    twice = build().repeat(2)
    assert values(twice) + values(twice) == values(build().repeat(4))


def test_an_iterator_raises_its_error_again():
    elements = iter(D.range(3).map(lambda x: 1 // int(x)))
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            next(elements)


def test_an_interrupted_pass_does_not_look_finished():
    def interrupt(x):
        raise KeyboardInterrupt

    elements = iter(D.range(3).repeat().filter(interrupt))
    with pytest.raises(KeyboardInterrupt):
        next(elements)
    with pytest.raises(FailedPreconditionError, match="interrupted"):
        next(elements)


def rows():
    return {"x": np.ones((3, 2))}


@pytest.mark.parametrize(
    "build",
    [
        D.from_tensors,
        D.from_tensor_slices,
        lambda data: D.from_tensor_slices(data).map(lambda e: e).cache(),
        lambda data: D.from_tensors(data).unbatch().batch(1),
        lambda data: D.from_tensor_slices(data).window(2, 1).flat_map(D.zip),
        lambda data: D.from_generator(lambda same=[rows()]: same, {"x": md.float64}),  # noqa: B008
    ],
)
def test_changing_an_element_or_the_data_changes_no_later_pass(build):
    data = rows()
    dataset = build(data)
    data["x"] += 5
    for element in dataset.repeat(3):
        assert (element["x"] == 1).all()
        element["x"] *= 7
        element.clear()


def test_a_split_of_a_reshuffled_dataset_warns_once():
    shuffled = D.range(10).shuffle(10, seed=0)
    with pytest.warns(UserWarning, match="reshuffle_each_iteration=False") as caught:
        train, test = shuffled.take(7), shuffled.map(lambda x: x).skip(7)
        test.take(1), test.skip(1), shuffled.take(2)
    assert [warning.filename for warning in caught] == [__file__]
    assert set(values(train)) & set(values(test))


def test_sound_cuts_do_not_warn():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fixed = D.range(9).shuffle(9, reshuffle_each_iteration=False)
        for dataset in (fixed, D.range(9).shuffle(1), D.range(9).shuffle(9).cache()):
            assert len(dataset.take(2)) + len(dataset.skip(2)) == 9
        assert len(D.range(9).shuffle(9).skip(2).take(3)) == 3


@pytest.mark.parametrize("make", [lambda: (n for n in (1, 2)), lambda: iter([1, 2])])
def test_a_spent_generator_warns_on_the_second_pass(make):
    generator = make()
    dataset = D.from_generator(lambda: generator, md.int32)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert values(dataset) == [1, 2]
        assert values(D.from_generator(make, md.int32).repeat(2)) == [1, 2, 1, 2]
    with pytest.warns(UserWarning, match="spent"):
        assert values(dataset) == []


def test_unequal_shapes_name_the_key_the_shapes_and_the_remedy():
    dataset = D.from_generator(lambda: [{"x": [1]}, {"x": [1, 2]}], {"x": md.int32})
    with pytest.raises(InvalidArgumentError, match=r"'x'.*\(1,\) and \(2,\).*padded_batch"):
        list(dataset.batch(2))


@pytest.mark.parametrize("pair", [(1, "a"), ("a", 1), ((1, 2), 3), ({"a": 1}, {"b": 1})])
def test_unlike_elements_do_not_batch(pair):
    with pytest.raises(InvalidArgumentError, match="cannot batch"):
        list(D.range(2).map(lambda i: pair[i]).batch(2))


def test_unbatch_reverses_a_batch_that_holds_none():
    pairs = D.range(3).map(lambda x: (x, None))
    assert list(pairs.batch(2).unbatch()) == [(0, None), (1, None), (2, None)]


@pytest.mark.parametrize(
    ("build", "text"),
    [
        (lambda d: d.window(2).unbatch(), "use flat_map"),
        (lambda d: d.map(lambda x: (x, None)).padded_batch(2), "only dense tensors, not None"),
        (lambda d: d.map(abs).window(2).padded_batch(2), "only dense tensors, not <Dataset"),
    ],
)
def test_what_is_no_tensor_is_neither_cut_nor_padded(build, text):
    with pytest.raises(TypeError, match=text):
        list(build(D.range(3)))


def test_trailing_nuls_survive():
    text = b"\x01\0\0\0"
    for dataset in (
        D.from_tensor_slices([text]).batch(1).unbatch().cache(),
        D.from_generator(lambda: [[text]], md.string).unbatch(),
        D.from_tensors([text]).padded_batch(1, [2], text).unbatch().unbatch(),
        D.from_tensors(text).map(lambda s: md.py_func(lambda v: v, [s], md.string)),
    ):
        assert set(dataset) == {text}


@pytest.mark.parametrize("spell", [str, Path, lambda p: str(p).encode(), lambda p: [p]])
def test_list_files_takes_any_spelling_of_a_path(tmp_path, spell):
    path = tmp_path / "données 数据.txt"
    path.touch()
    assert list(D.list_files(spell(tmp_path / "don*"))) == [str(path).encode()]
    with pytest.raises(InvalidArgumentError, match="没有"):
        D.list_files(spell(tmp_path / "没有*"))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda d: d.batch(2.5), TypeError, "batch_size.*2.5"),
        (lambda d: d.batch(2, "no"), TypeError, "drop_remainder"),
        (lambda d: d.shuffle(0), InvalidArgumentError, "buffer_size.*0"),
        (lambda d: d.shuffle(2, seed="a"), TypeError, "seed"),
        (lambda d: d.map(3), TypeError, "map_func"),
        (lambda d: d.map(abs, num_parallel_calls=0), InvalidArgumentError, "AUTOTUNE"),
        (lambda d: d.interleave(D.range, block_length=0), InvalidArgumentError, "block_length"),
        (lambda d: d.prefetch(-3), InvalidArgumentError, "buffer_size"),
        (lambda d: d.window(2, stride=0), InvalidArgumentError, "stride"),
        (lambda d: d.concatenate([1]), TypeError, "list"),
        (lambda d: d.apply(len), TypeError, "must return"),
        (lambda d: d.ragged_batch(2), NotImplementedError, "padded_batch"),
        (lambda d: D([1, 2]), TypeError, "from_tensor_slices"),
        (lambda d: D.from_tensor_slices(n for n in d), ValueError, "from_generator"),
    ],
)
def test_a_bad_argument_is_refused_at_the_call(call, error, text):
    with pytest.raises(error, match=text):
        call(D.range(3))


def test_many_datasets_can_be_concatenated():
    dataset = D.range(1)
    for _ in range(150):
        dataset = dataset.concatenate(D.range(1))
    assert len(values(dataset)) == len(dataset) == 151


LESSONS = [
    ("count_up skip concatenate", lambda: D.range(4).skip(1).concatenate(D.range(9).take(1))),
    ("pack map_structure infer_dtype", lambda: D.zip((D.from_tensors({"a": [1]}), D.range(1)))),
    ("count_slices slices slice_spec", lambda: D.from_tensor_slices(([1], [[2.0]]))),
    ("advance get_next start_once", lambda: D.list_files(__file__, False).make_one_shot_iterator()),
    ("map_elements filter_elements flat_map", lambda: D.range(3).map(abs).flat_map(D.range)),
    ("repeat chunk stack pad", lambda: D.range(3).repeat(2).batch(4).padded_batch(2)),
    ("shuffle", lambda: D.list_files(__file__).prefetch(1)),
    ("read_feed restart make_initializer choose_iterator", lambda: D.range(1)),
    ("cache", lambda: D.range(1).cache()),
    ("shard interleave", lambda: D.range(3).shard(2, 0).interleave(D.range)),
]


@pytest.mark.parametrize("lesson", range(len(LESSONS)))
def test_each_lesson_works_while_later_exercises_are_blank(lesson):
    for names, _ in LESSONS[lesson + 1 :]:
        for name in names.split():
            exercise.blank(name)
    dataset = LESSONS[lesson][1]()
    assert repr(dataset)
    assert len(flatten(next(iter(dataset)))) == len(flatten(dataset.element_spec))
