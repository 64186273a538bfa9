"""A batch of records is summarized as the plain code does it, one record at a time."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from minidata.cli.inspect import as_json
from minidata.fast import inspection, lockstep
from minidata.io.example import encode_feature, encode_map
from minidata.io.inspection import FileSummary, add_features, summarize
from minidata.io.wire import encode_field
from minidata.runtime import fast_path
from tests.fast.comparing import assert_alike, edited, edits, exactly, fuzz
from tests.fast.test_parsing import GOOD, NAMES, ODD, VALUES
from tests.io.records import example, write

features = st.just(b"") | st.one_of(
    st.builds(encode_feature, st.just(kind), st.lists(values, max_size=3))
    for kind, values in VALUES.items()
)
steps = st.lists(features.map(lambda feature: encode_field(1, feature)), max_size=3).map(b"".join)


def maps(number, values):
    entries = st.dictionaries(st.sampled_from(NAMES[:4]), values, max_size=3)
    return entries.map(lambda drawn: encode_field(number, encode_map(drawn)))


records = maps(1, features) | st.builds(
    bytes.__add__, st.just(b"") | maps(1, features), st.just(b"") | maps(2, steps)
)
batches = st.lists(st.lists(records, min_size=1, max_size=4), min_size=1, max_size=3)


@pytest.fixture(autouse=True)
def lockstep_for_few_records(monkeypatch):
    monkeypatch.setattr(lockstep, "_FEW_SPANS", 2)


def assert_summarized_alike(*groups):
    def summarized():
        summary = FileSummary("f", "")
        for group in groups:
            summary.add(*group)
        return as_json(summary)

    assert_alike(summarized)


@fuzz
@given(batches)
def test_ordinary_records_are_summarized_by_the_fast_path_itself(groups):
    plain, fast = FileSummary("f", "", "example"), FileSummary("f", "", "example")
    for group in groups:
        with fast_path.switched_off():
            add_features(plain, group)
        inspection.add_features(fast, group)
        assert exactly(as_json(fast)) == exactly(as_json(plain))


@fuzz
@given(batches, edits)
def test_damaged_records(groups, changes):
    groups[-1][0] = edited(groups[-1][0], changes)
    assert_summarized_alike(*groups)


def test_every_cut_and_every_flipped_bit():
    lists = encode_map({"t": encode_field(1, encode_feature("int64_list", [300])) * 2})
    whole = example(x=[0.5], s=[b"a", b"b"]) + encode_field(2, lists)
    for place, byte in enumerate(whole):
        assert_summarized_alike([whole, whole[:place]])
        for bit in range(8):
            assert_summarized_alike([edited(whole, [(place, 1, bytes([byte ^ 1 << bit]))]), whole])


@pytest.mark.parametrize("case", [case for case in ODD if isinstance(ODD[case], bytes)])
def test_odd_records(case):
    assert_summarized_alike([GOOD], [ODD[case], GOOD])


@pytest.mark.parametrize("last", [example(late=[1]), b"no Example"])
def test_the_size_of_a_batch_changes_nothing(tmp_path, monkeypatch, last):
    path = write(tmp_path / "f", [GOOD, example(n=[1]), b"", GOOD, last, GOOD])
    path.write_bytes(path.read_bytes()[:-1])
    found = []
    for size in 1, 100, 10_000:
        monkeypatch.setattr("minidata.io.inspection.BATCH_BYTES", size)
        found.append(as_json(summarize(path)))
    assert found[0] == found[1] == found[2]
    assert (found[0]["record_count"], found[0]["damage"]["record"]) == (5, 6)
