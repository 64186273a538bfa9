"""The parsers of one Example and of a batch, and the writer of columns, agree with plain code."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import minidata as md
from minidata.fast import batch_parsing, lockstep, names, parsing
from minidata.io.example import encode_feature, encode_map
from minidata.io.features import DTYPES
from minidata.io.wire import encode_field
from minidata.runtime import fast_path
from tests.fast.comparing import assert_alike, edited, edits, exactly, fuzz, int64s
from tests.io.records import example

NAMES = [
    "a",
    "",
    "é",
    "12345678",
    "123456789",
    "a long name, no. 1",
    "a long name, no. 2",
    "n" * 130,
]
VALUES = {
    "int64_list": int64s,
    "float_list": st.floats(width=32),
    "bytes_list": st.binary(max_size=3) | st.sampled_from([b"a\0", b"\n" * 120, b"x" * 20_000]),
}


@pytest.fixture(autouse=True, params=[1, 3], ids="fewer than {} one by one".format)
def lockstep_for_any_batch(request, monkeypatch):
    monkeypatch.setattr(batch_parsing, "MIN_BATCH", 1)
    monkeypatch.setattr(lockstep, "_FEW_SPANS", request.param)


@st.composite
def datasets(draw):
    """Draw records as writers lay them out, and a spec that they fit."""
    rows, spec = [{} for _ in range(draw(st.integers(1, 4)))], {}
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(list(VALUES)))
        shape = draw(st.sampled_from([(), (1,), (3,), (2, 1)]))
        size, dtype = int(np.prod(shape)), DTYPES[kind]
        values = st.lists(VALUES[kind], min_size=size, max_size=size)
        step = draw(values)
        feature, counts = draw(
            st.sampled_from(
                [
                    (md.io.FixedLenFeature(shape, dtype), [1]),
                    (md.io.FixedLenFeature(shape, dtype, step), [1, None]),
                    (md.io.VarLenFeature(dtype), [1, 0, 2, 20, None]),
                    (md.io.FixedLenSequenceFeature(shape, dtype, True, step[0]), [1, 0, 2, None]),
                ]
            )
        )
        if not spec or draw(st.integers(0, 4)):
            spec[name] = feature
        for row in rows:
            if (count := draw(st.sampled_from(counts))) is not None:
                row[name] = encode_feature(kind, draw(values) * count)
            elif draw(st.booleans()):
                row[name] = b""
    maps = [encode_map(dict(draw(st.permutations(list(row.items()))))) for row in rows]
    return [encode_field(1, entries) for entries in maps], spec


def assert_parsed_alike(records, spec):
    assert_alike(lambda: md.io.parse_example(records, spec))
    for record in records:
        assert_alike(lambda record=record: md.io.parse_single_example(record, spec))


@fuzz
@given(datasets())
def test_ordinary_records_are_parsed_by_the_fast_paths_themselves(dataset):
    records, spec = dataset
    with fast_path.switched_off():
        batch = md.io.parse_example(records, spec)
        rows = [md.io.parse_single_example(record, spec) for record in records]
    assert exactly(batch_parsing.parse_example(records, spec)) == exactly(batch)
    assert exactly([parsing.parse_single_example(r, spec) for r in records]) == exactly(rows)


@fuzz
@given(datasets(), st.integers(0, 3), edits)
def test_damaged_records(dataset, index, changes):
    records, spec = dataset
    records[index % len(records)] = edited(records[index % len(records)], changes)
    assert_parsed_alike(records, spec)


SPEC = {
    "n": md.io.FixedLenFeature([2], md.int64, [7, 7]),
    "m": md.io.FixedLenFeature([], md.int64, 7),
    "x": md.io.VarLenFeature(md.float32),
    "s": md.io.FixedLenFeature([], md.string, "none"),
}
GOOD = example(n=[300, 1], m=[200], x=[0.5], s=[b"ab"], o=[1])


def test_every_cut_and_every_flipped_bit():
    flips = [
        edited(GOOD, [(place, 1, bytes([byte ^ 1 << bit]))])
        for place, byte in enumerate(GOOD)
        for bit in range(8)
    ]
    for record in flips + [GOOD[:end] for end in range(len(GOOD))]:
        assert_parsed_alike([record, GOOD], SPEC)


def packed(name, payload, number=3):
    return encode_field(1, encode_map({name: encode_field(number, encode_field(1, payload))}))


ODD = {
    "empty": b"",
    "joined": GOOD + example(m=[5]),
    "a name twice": encode_field(1, GOOD[2:] + example(m=[5])[2:]),
    "a name twice, first of the wrong kind": encode_field(1, example(m=[0.5])[2:] + GOOD[2:]),
    "not packed": encode_field(1, encode_map({"n": bytes.fromhex("1a 04 0801 0802")})),
    "packed twice": encode_field(1, encode_map({"n": bytes.fromhex("1a 06 0a0101 0a0102")})),
    "an empty list": encode_field(1, encode_map({"m": b"\x1a\x00"})),
    "an empty payload": packed("m", b""),
    "an empty string": packed("s", b"", 1),
    "two strings": example(s=[b"a", b"b"]),
    "a padded varint": packed("m", b"\x81\x80\x00"),
    "bits past the 64th": packed("m", b"\xff" * 9 + b"\x7f"),
    "the 65th bit": packed("m", b"\x81" * 9 + b"\x02"),
    "eleven bytes": packed("m", b"\x80" * 10 + b"\x00"),
    "an open varint": packed("n", b"\x01\x02\x80"),
    "a broken float": packed("x", b"12345", 2),
    "a padded size": b"\x0a" + bytes([GOOD[1] | 0x80, 0x80, 0]) + GOOD[2:],
    "an entry's size padded": encode_field(
        1, b"\x0a" + bytes([GOOD[3] | 0x80, 0x80, 0]) + GOOD[4:]
    ),
    "a huge size": b"\x0a" + b"\xff" * 9 + b"\x01",
    "a name that only begins alike": example(**{"m\0": [1], "nn": [1, 2]}),
    "text": "not bytes",
    "a number": 5,
}


@pytest.mark.parametrize("case", ODD)
def test_odd_records(case):
    assert_parsed_alike([GOOD, ODD[case]], SPEC)
    assert_parsed_alike([ODD[case], GOOD], SPEC)


@pytest.mark.parametrize(
    "spec",
    [
        {},
        [("m", SPEC["m"])],
        {b"m": SPEC["m"]},
        {"m": md.int64},
        {"m": SPEC["s"]},
        {"\udcff": SPEC["m"]},
        {"absent": md.io.FixedLenFeature([], md.int64)},
        {"absent": md.io.FixedLenFeature([0], md.int64)},
        {"absent": md.io.FixedLenFeature([0], md.int64, [])},
        {"n": md.io.FixedLenSequenceFeature([], md.int64)},
        {"n": md.io.FixedLenSequenceFeature([3], md.int64, True)},
        {"n": md.io.FixedLenSequenceFeature([0], md.int64, True)},
        {"absent": md.io.FixedLenSequenceFeature([2], md.string, True)},
    ],
)
def test_odd_specs(spec):
    assert_parsed_alike([GOOD, GOOD], spec)


def test_one_list_of_strings_that_is_far_longer_than_the_others():
    records = [GOOD, example(s=[b"%d" % n for n in range(500)]), GOOD, GOOD]
    spec = {"s": md.io.VarLenFeature(md.string)}
    assert [exactly(batch_parsing.parse_example(records, spec))] == assert_alike(
        lambda: md.io.parse_example(records, spec)
    )


@pytest.mark.parametrize("pattern", ["{}", "feature_{:08}", "{}" + "x" * 40, "1234567{:9}"])
@pytest.mark.parametrize("count", [1, 256, 5000])
def test_similar_names_are_told_apart(pattern, count):
    spelt = [pattern.format(number) for number in range(count + 100)]
    buffer = lockstep.Buffer([name.encode() for name in spelt])
    places = names.Names(tuple(spelt[:count])).look_up(buffer, buffer.records)
    assert places.tolist() == [*range(count), *[count] * 100]


# A tag is the byte 10, and so are a line feed and the size of ten bytes.
words = st.sampled_from([b"", b"a", b"a\0", b"\n", b"\n\0", b"\n\1a", b"ten bytes.", b"w" * 1290])


@fuzz
@given(st.lists(st.lists(words, max_size=4), min_size=1, max_size=4), edits)
def test_lists_of_words_that_look_like_their_own_tags(rows, changes):
    lists = [b"".join(encode_field(1, word) for word in row) for row in rows]
    spec = {"s": md.io.VarLenFeature(md.string)}

    def records():
        return [encode_field(1, encode_map({"s": encode_field(1, held)})) for held in lists]

    parsed = batch_parsing.parse_example(records(), spec)["s"]
    assert parsed.values.tolist() == [word for row in rows for word in row]
    assert parsed.indices[:, 0].tolist() == [n for n, row in enumerate(rows) for _ in row]
    lists[0] = edited(lists[0], changes)
    assert_alike(lambda: md.io.parse_example(records(), spec))


def test_only_so_many_heads_are_remembered(monkeypatch):
    monkeypatch.setattr(parsing, "_heads", {})
    monkeypatch.setattr(parsing, "_MAX_HEADS", 10)
    for number in range(30):
        assert md.io.parse_single_example(example(m=[1], **{str(number): [1]}), SPEC)["m"] == 1
        assert 0 < len(parsing._heads) <= 10
