import gzip

import pytest

from minidata.io.compression import CHUNK_BYTES
from minidata.tables import convert
from minidata.tables.decoding import encoding_of, file_encoding, text_lines

TEXTS = [
    "id\tname\n9\t21°C\n985\t21°C\n8188\tZoë\n",
    "t,°C\n376545,½\n",
    "price (€);item\r\n£12.50;O’Brien\r\n\x1a",
    "# coding: latin-1\nid,name\n1,José\n",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", TEXTS)
def test_short_tables_with_symbols_are_not_misread(text, encoding):
    data = text.encode(encoding)
    assert data.decode(encoding_of("t.csv", data, None)).removeprefix("\ufeff") == text


def test_a_mark_overrules_the_option_and_the_option_overrules_a_guess():
    assert encoding_of("t.csv", "Żak".encode("utf-8-sig"), "cp1250") == "utf-8"
    assert encoding_of("t.csv", "Zoë".encode(), "cp1250") == "cp1250"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("shift", range(7))
def test_a_character_across_the_end_of_the_sample_changes_nothing(tmp_path, encoding, shift, pack):
    text = "x" * shift + "😊名\n" * (CHUNK_BYTES // 4)
    (path := tmp_path / "t.csv").write_bytes(pack(text.encode(encoding)))
    assert "".join(text_lines(str(path), file_encoding(str(path), None))) == text


@pytest.mark.parametrize(("given", "said"), [(None, 1), ("cp1252", 0)])
def test_reading_as_cp1252_names_the_option(tmp_path, given, said):
    (path := tmp_path / "t.csv").write_bytes("id,name\n1,Zoë\n".encode("cp1252"))
    notes = convert(path, tmp_path / "out", encoding=given).notes
    assert sum("--encoding" in note for note in notes) == said
