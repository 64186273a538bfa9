import json

import pytest

import minidata as md
from minidata.cli import main
from minidata.io.wire import encode_field
from tests.io.records import ABC, COMPRESS, example, feature, write

ROWS = [
    example(id=[1], tags=[b"a", b"b"], xy=[0.5, float("nan")], blank=None, mixed=[1]),
    example(id=[2], tags=[b"c"], xy=[1.0, 2.0], rare=[7], mixed=[0.5]),
]


@pytest.fixture
def inspect(capsys):
    def run(path, status=0):
        assert main(["inspect", str(path), "--json"]) == status
        found = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
        assert main(["inspect", str(path)]) == status
        return found, capsys.readouterr().out

    return run


def pasted(text):
    scope = {}
    exec(text.partition("To parse it:")[2], scope)
    return list(scope["dataset"])


@pytest.mark.parametrize("compression", COMPRESS)
def test_examples_are_described_and_the_spec_parses_them(tmp_path, inspect, compression):
    found, text = inspect(write(tmp_path / "it's 数据", ROWS, compression))
    assert (found["compression"], found["kind"]) == (compression, "example")
    assert (found["record_count"], found["damage"], found["format_version"]) == (2, None, 1)
    assert found["features"]["tags"] == {
        "kinds": ["bytes_list"],
        "present": 2,
        "lengths": {"min": 1, "max": 2},
        "sample": ["b'a'", "b'b'"],
    }
    assert [found["features"][name]["present"] for name in ("rare", "blank")] == [1, 0]
    assert "'mixed' is left out: it is stored as float_list and int64_list" in text
    first, second = pasted(text)
    assert sorted(first) == ["id", "rare", "tags", "xy"]
    assert (second["id"], second["xy"].tolist(), second["rare"].values.tolist()) == (2, [1, 2], [7])


def test_sequences_are_described_and_the_spec_parses_them(tmp_path, inspect):
    def sequence(**lists):
        lists = {name: {"feature": list(map(feature, steps))} for name, steps in lists.items()}
        return md.train.SequenceExample(feature_lists={"feature_list": lists}).SerializeToString()

    records = [sequence(xy=[[1, 2], [3, 4]], words=[[b"a"], None]), example(id=[1])]
    found, text = inspect(write(tmp_path / "f", records))
    assert found["kind"] == "sequence_example"
    assert found["feature_lists"]["xy"]["steps"] == {"min": 2, "max": 2}
    assert [lists["xy"].shape for _, lists in pasted(text)] == [(2, 2), (0, 2)]


def test_a_name_stays_text(tmp_path, inspect):
    name = "x': 1}\nraise SystemExit\n\x1b[2J"
    _, text = inspect(write(tmp_path / "f", [example(**{name: [1], name * 2: None})]))
    assert "\x1b" not in text
    assert pasted(text) == [{name: 1}]


@pytest.mark.parametrize(
    "record", [b"plain text", b"\x08\x01", encode_field(1, example(a=[b"wrapped"]))]
)
def test_other_records_are_not_taken_for_examples(tmp_path, inspect, record):
    found, text = inspect(write(tmp_path / "f", [example(a=[1]), record]))
    assert (found["kind"], found["features"], found["spec"]) == ("other", {}, None)
    assert "not read as Examples (record 2:" in text


@pytest.mark.parametrize(
    "limit",
    [
        "inspection.MAX_NAMES",
        "inspection.MAX_DECODED_BYTES",
        "strict.MAX_NUMBER_BYTES",
        "strict.MAX_FIELDS",
    ],
)
def test_past_a_limit_records_are_only_counted(tmp_path, inspect, monkeypatch, limit):
    monkeypatch.setattr(f"minidata.io.{limit}", 3)
    found, _ = inspect(write(tmp_path / "f", ROWS))
    assert (found["kind"], found["record_count"]) == ("other", 2)
    assert "over 3 " in found["why_other"]


@pytest.mark.parametrize("compression", COMPRESS)
def test_damage_is_placed_and_the_whole_part_measured(tmp_path, inspect, compression):
    (tmp_path / "f").write_bytes(COMPRESS[compression](ABC[:50]))
    found, text = inspect(tmp_path / "f", status=1)
    assert (found["record_count"], found["damage"]["record"], found["damage"]["offset"]) == (
        2,
        3,
        40,
    )
    assert "2 whole" in text and "record 3 (byte 40" in text and "the first 40 bytes" in text


def test_empty_foreign_and_missing_files(tmp_path, inspect, capsys):
    assert inspect(write(tmp_path / "f", []))[0]["kind"] == "empty"
    (tmp_path / "f").write_text("label,pixels\n")
    assert "Not a TFRecord file" in inspect(tmp_path / "f", status=1)[1]
    for path, words in (tmp_path / "missing", "no such file"), (tmp_path, "a folder"):
        assert main(["inspect", str(path)]) == 2
        assert words in capsys.readouterr().err
