"""A very long CSV record is cut as a short one is, or refused before it is cut."""

import tracemalloc

import pytest

import minidata as md
from minidata.errors import InvalidArgumentError
from minidata.io import csv_layout

LONG = 4 * csv_layout.MAX_FIELDS


@pytest.mark.parametrize("start", [b"", b'"', b'"a",'])
@pytest.mark.parametrize("options", [{}, {"header": True}, {"select_cols": [0]}])
def test_a_line_of_commas_is_refused_without_being_cut_up(start, options, tmp_path):
    (tmp_path / "t.csv").write_bytes(start + b"," * LONG)
    tracemalloc.start()
    try:
        with pytest.raises(InvalidArgumentError, match=r"line 1.*(limit is 1,000,000|not close)"):
            list(md.CsvDataset(tmp_path / "t.csv", [""], **options))
        assert tracemalloc.get_traced_memory()[1] < 8 * LONG  # A list of the fields takes that.
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("quotes", [True, False])
@pytest.mark.parametrize("record", [b'"a,""b""",,c', b"a,b,c", b'a,b",c', b",,", b'"a"b,,'])
def test_a_long_record_gives_what_a_short_one_gives(record, quotes, monkeypatch):
    def outcome():
        try:
            return md.io.decode_csv(b"padding," + record, [""] * 4, use_quote_delim=quotes)
        except InvalidArgumentError as error:
            return str(error)

    short = outcome()
    monkeypatch.setattr(csv_layout, "MAX_FIELDS", 8)
    assert outcome() == short


def test_a_wrong_count_does_not_suggest_the_delimiter_in_use():
    with pytest.raises(InvalidArgumentError, match=r"has 3\.$"):
        md.io.decode_csv(b'1,2,"a,b"', ["", ""])
