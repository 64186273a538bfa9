"""Right designs unlike the provided one, and students' slips, as edits of the provided code."""

import re
from functools import partial
from pathlib import Path

from minidata.school import catalogue
from tests.school.lessons.designs import (
    SOLUTIONS,
    fewer_seeds,
    right_text,
    unmutated,
    wrong_cell,
    wrong_edit,
)
from tests.school.lessons.samples import equivalent

# Each design imports a class of project 1. Its text is pasted in, and mended as a learner would.
BROUGHT = re.compile(r"from solutions\.project1_dataset\.designs\.(\w+) import .*")
WHOLE = "np.array(xs, object if type(xs[0]) is bytes else None)"
MENDS = {
    "subclasses": [("np.array(xs)", WHOLE)],
    "tuple_of_steps": [
        ("walk(np.stack, group)", f"walk(lambda xs: {WHOLE}, group)"),
        (
            'case "range"',
            'case "source", start:\n            yield from start()\n        case "range"',
        ),
    ],
}


def _brought(line):
    path = SOLUTIONS / "project1_dataset" / "designs" / f"{line[1]}.py"
    text = path.read_text(encoding="utf-8")
    for old, new in MENDS[line[1]]:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


for path in sorted(Path(__file__).with_name("designs").glob("*.py")):
    text = BROUGHT.sub(_brought, path.read_text(encoding="utf-8"))
    right_text(catalogue.contracts("project2_package"), path.stem, text)
fewer_seeds("project2_package", 5, because="Its checks are slow, and none accuses by chance.")
wrong_edit(
    "own_reader",
    "an error that is no exception",
    ("DataLossError(Exception)", "DataLossError"),
    fails="gives the records of a file, as `bytes`",
    says="not an exception class",
)
wrong_edit(
    "own_reader",
    "does not import zlib",
    ("import zlib\n", ""),
    fails="raises `DataLossError` at a changed bit, after the records before it",
    says="add `import zlib`",
)
wrong_edit(
    "own_writer",
    "exit takes only self",
    ("(self, *error: object)", "(self)"),
    fails="`TFRecordWriter` closes its file at the end of a `with` block, even after an error",
    says="three more arguments",
)
wrong_edit(
    "own_dataset_tests",
    "compares batches with lists",
    ("[batch.tolist() for batch in Dataset.range(3).batch(2)]", "list(Dataset.range(3).batch(2))"),
    fails="passes on sound packages",
    says="gives an array, not one answer",
)
wrong_edit(
    "own_dataset_tests",
    "calls before the helper does",
    (
        "== 0\n    assert raises(OutOfRangeError, iterator.get_next)",
        "== 0\n    iterator.get_next()",
    ),
    fails="passes on sound packages",
    says="inside the `try`",
)
wrong_edit(
    "own_training",
    "sums without keepdims",
    ("odds.sum(axis=1, keepdims=True)", "odds.sum(axis=1)"),
    fails="gives the right label to over 90% of the held-out digits",
    says="`keepdims=True`",
)

unmutated("own_class", because="Project 1's mutants cover all but the two lines for bytes.")
for stage in "own_dataset_tests", "own_record_tests":
    unmutated(
        stage, because="Its code is tests, which may overlap. The faults are in the packages."
    )

FOR_BYTES = "np.array(values, dtype=object)"
KEEPS = "`batch` keeps `bytes` whole, in an array of objects"
LEAVES = "`batch` does so at every leaf, and stacks other leaves as before"
klass = partial(wrong_edit, "own_class")
klass("as it was", (FOR_BYTES, "np.stack(values)"), fails=KEEPS, says="zeros at the end are lost")
klass(
    "converts too late",
    (FOR_BYTES, "np.array(values).astype(object)"),
    fails=KEEPS,
    says="when the array is first made",
)
klass("gives a list", (FOR_BYTES, "list(values)"), fails=KEEPS, says="is an array too")
klass(
    "objects for all",
    ("isinstance(values[0], bytes)", "True"),
    fails="has the methods of project 1",
    says="the dtype object",
)
klass(
    "only at the top",
    ("isinstance(values[0], bytes)", "False"),
    (
        "yield map_structure(stack, *group)",
        "if type(group[0]) is bytes: yield np.array(group, object)\n"
        "            else: yield map_structure(stack, *group)",
    ),
    fails=LEAVES,
    says="Test for `bytes` at each leaf",
)
klass(
    "an early copy",
    ("def shuffle(", "def mix("),
    fails="has the methods of project 1",
    says="has no `shuffle`",
)

CRC, FAST = "gives the masked CRC-32C", "runs at most 8 lines for each byte"
LOOKUP = "CRC_TABLE[(register ^ byte) & 0xFF] ^ (register >> 8)"
MASKED = "(rotated + MASK_OFFSET) & ALL_32_BITS"
checksum = partial(wrong_edit, "own_checksum")
checksum("no mask", (MASKED, "crc"), fails=CRC, says="Now mask it")
checksum("too wide", (MASKED, "rotated + MASK_OFFSET"), fails=CRC, says="Keep only those")
checksum("zlib's", ("0x82F63B78", "0xEDB88320"), fails=CRC, says="That is CRC-32, as in `zlib`")
checksum(
    "no last XOR", ("register ^ ALL_32_BITS", "register"), fails=CRC, says="before it is masked"
)
checksum("from zero", ("register = ALL_32_BITS", "register = 0"), fails=CRC, says="must start as")
checksum(
    "rotates left",
    ("(crc >> 15) | (crc << 17)", "(crc << 15) | (crc >> 17)"),
    fails=CRC,
    says="must rotate right",
)
checksum("only shifts", (" | (crc << 17)", ""), fails=CRC, says="come back in at the top")
checksum("forgets the rest", (" ^ (register >> 8)", ""), fails=CRC, says="is 0xe3069283")
checksum("gives bytes", (MASKED, f"({MASKED}).to_bytes(4)"), fails=CRC, says="as an integer")
checksum("short table", ("range(256)", "range(255)"), fails=CRC, says="index is past the end")
checksum("no table", (LOOKUP, "eight_steps(register ^ byte)"), fails=FAST, says="too slow")
checksum(
    "table in each call",
    (
        "    register = ALL",
        "    CRC_TABLE = list(map(eight_steps, range(256)))\n    register = ALL",
    ),
    fails=FAST,
    says="made again at each call",
)
checksum(
    "as in lesson 10",
    (
        "crc = register ^ ALL_32_BITS",
        "from minidata.io.checksum import known_crc32c\n    crc = known_crc32c(data)",
    ),
    fails="is your own work",
    says="uses `minidata`",
)

GIVES, AGAIN = (
    "gives the records of a file, as `bytes`",
    "is a dataset, which starts again in each pass",
)
SEVERAL = "takes a `str`, a `Path`, or a list of them"
CHANGED = "raises `DataLossError` at a changed bit, after the records before it"
CUT = "raises `DataLossError` if a file ends inside a frame"
NAMES = "names the damaged file, and lets `FileNotFoundError` through"
LAZY = "opens a file only when it is needed, and never reads it whole"
START = "super().__init__(lambda: read_files(paths, open_file))"
LENGTH = 'int.from_bytes(read_verified(file, 8), "little")'
reader = partial(wrong_edit, "own_reader")
reader("loops over a name", ("str | os.PathLike)", "os.PathLike)"), fails=GIVES, says="its letters")
reader("knows no Path", ("str | os.PathLike)", "str)"), fails=SEVERAL, says="`Path` was treated")
reader(
    "sorts",
    ("list(filenames)", "sorted(filenames, key=str)"),
    fails=SEVERAL,
    says="in another order",
)
reader(
    "opens text",
    ('open_file(path, "rb")', "open_file(path, encoding='utf-8')"),
    ("file.peek(1)", "file.read(12)"),
    fails=GIVES,
    says="read as text",
)
reader(
    "drops the empty",
    ("yield read_verified(file, length)", "yield from filter(None, [read_verified(file, length)])"),
    fails=GIVES,
    says="An empty record is a record too",
)
reader(
    "keeps a generator",
    (START, "records = read_files(paths, open_file)\n        super().__init__(lambda: records)"),
    fails=AGAIN,
    says="The second pass is empty",
)
reader(
    "keeps the records",
    (
        START,
        "records = list(read_files(paths, open_file))\n        super().__init__(records.__iter__)",
    ),
    fails=AGAIN,
    says="the old records came",
)
reader(
    "lists each pass",
    (START, "super().__init__(lambda: iter(list(read_files(paths, open_file))))"),
    fails=CHANGED,
    says="must come before the error",
)
reader(
    "trusts a length",
    (LENGTH, 'int.from_bytes(file.read(12)[:8], "little")'),
    fails=CHANGED,
    says="length's checksum has changed",
)
reader(
    "verifies a length late",
    (LENGTH, 'int.from_bytes((header := file.read(12))[:8], "little")'),
    (
        "yield read_verified(file, length)",
        "data = read_verified(file, length)\n"
        "                    if header[8:] != checksum(header[:8]): raise DataLossError\n"
        "                    yield data",
    ),
    fails=CHANGED,
    says="Verify its checksum first",
)
reader(
    "ends quietly",
    ("while file.peek(1)", "while len(file.peek(12)) >= 12"),
    fails=CUT,
    says="ends inside the second header",
)
reader(
    "unpacks too little",
    ("import zlib", "import zlib, struct"),
    ("file.read(4) != checksum(data)", 'struct.unpack("<I", file.read(4))[0] != masked_crc(data)'),
    fails=CUT,
    says="`struct` was given too few bytes",
)
reader(
    "lets gzip's error out",
    ("EOFError, ", ""),
    fails="raises `DataLossError` for a damaged GZIP file",
    says="That error of `gzip` means damage",
)
reader("catches too much", ("gzip.BadGzipFile", "OSError"), fails=NAMES, says="not a damaged one")
reader("names no file", ("{path}, ", ""), fails=NAMES, says="which one is damaged")
reader(
    "reads it whole",
    ("from io import BufferedReader", "from io import BufferedReader, BytesIO"),
    ('"rb") as file', '"rb") as whole, BufferedReader(BytesIO(whole.read())) as file'),
    fails=LAZY,
    says="The whole file was read",
)
wrong_cell(
    "own_reader",
    "gives a generator",
    """
    class DataLossError(Exception):
        pass

    def TFRecordDataset(filenames, compression_type=None):
        with open(filenames, "rb") as file:
            while header := file.read(12):
                yield file.read(int.from_bytes(header[:8], "little") + 4)[:-4]
    """,
    fails=AGAIN,
    says="gave a `generator`, which has no `map`",
)
reader(
    "keeps our error",
    ("class DataLossError(Exception)", "from minidata.given import DataLossError\nclass Unused"),
    fails="is your own work",
    says="uses `minidata`",
)

KINDS = "gives an array for a list of each kind"
UNPACKED = "reads numbers that are not packed, and a mix of both ways"
NOTHING = "gives an empty array for an empty list, and leaves out a Feature with no list"
parser = partial(wrong_edit, "own_parser")
parser("names are bytes", (")).decode()", "))"), fails=KINDS, says="Decode each name")
parser("no dtype for bytes", ("1), dtype=object)", "1))"), fails=KINDS, says="drops zeros")
parser("float64", ("astype(np.float32)", "astype(float)"), fails=KINDS, says="its dtype")
parser(
    "gives lists",
    ('b"".join(pieces))', 'b"".join(pieces)).tolist()'),
    fails=KINDS,
    says="Make each list an array",
)
parser(
    "squeezes",
    ('b"".join(pieces))', 'b"".join(pieces)).squeeze()'),
    fails=KINDS,
    says="of shape `(1,)`",
)
parser(
    "unsigned",
    ("np.uint64).view(np.int64)", "np.int64)"),
    fails="reads negative integers",
    says="as `to_int64` does",
)
parser("only packed", ("1, VARINT)", "1)"), fails=UNPACKED, says="a field of their own are lost")
parser(
    "keeps the last",
    ("1, FIXED_32))", "1, FIXED_32)[-1:])"),
    fails=UNPACKED,
    says="Only the last field counts",
)
parser(
    "goes by position",
    ('b"".join(find_fields(entry, 1))', "next(split_fields(entry))[2]"),
    fails="gives every name, whatever the order in an entry",
    says="The Feature stands before its name",
)
parser(
    "empty is absent",
    ("pieces := find_fields(feature, kind)", "any(pieces := find_fields(feature, kind))"),
    fails=NOTHING,
    says="An empty list is present",
)
parser(
    "ignores wire types",
    ("(n, wire_type) in wanted", "n == number"),
    fails="skips the fields that it does not expect, in every message",
    says="has a field 1 of wire type 1",
)
parser(
    "slices past the end",
    ("if end > len(message)", "if False"),
    fails="raises `ValueError` for bytes that are not an Example",
    says="end inside a field, and nothing was raised",
)

LISTS = "`serialize_example` writes a list of each kind"
SHAPES = "`serialize_example` takes single values, and arrays of any shape"
FRAMES = "`TFRecordWriter` writes a frame for each record, in a new file"
WITH = "`TFRecordWriter` closes its file at the end of a `with` block, even after an error"
ENTRIES = 'b"".join(encode_field(1, entry) for entry in entries)'
writer = partial(wrong_edit, "own_writer")
writer(
    "only the map", (f"encode_field(1, {ENTRIES})", ENTRIES), fails=LISTS, says="That is the map"
)
writer("NumPy's integers", ("array.tolist()", "array"), fails=LISTS, says="they overflow")
writer(
    "through dtype S",
    ("np.array(values, dtype=object).ravel()", "array.tolist()"),
    fails=LISTS,
    says="zeros at the end are lost",
)
writer("doubles", ('astype("<f4")', 'astype("<f8")'), fails=LISTS, says="shape (4,), not (2,)")
writer(
    "sizes of one byte",
    ("encode_varint(len(payload))", "bytes([len(payload)])"),
    fails=LISTS,
    says="These bytes are not an Example",
)
writer(
    "drops the sign",
    ("number % 2**64, 0x80", "abs(number), 0x80"),
    fails="`serialize_example` writes negative integers",
    says="where -1 is expected",
)
writer(
    "by columns",
    ("array = np.ravel(values)", 'array = np.ravel(values, "F")'),
    fails=SHAPES,
    says="[1, 3, 2, 200]",
)
writer("appends", ('"wb"', '"ab"'), fails=FRAMES, says="held before is still there")
writer("never closes", ("self._file.close()", "pass"), fails=FRAMES, says="The file is empty")
writer("big-endian", ('to_bytes(8, "little")', "to_bytes(8)"), fails=FRAMES, says="from byte 0 on")
writer(
    "enter gives nothing",
    ("Self:\n        return self", "Self:\n        pass"),
    fails=WITH,
    says="Return `self`",
)
writer("no enter", ("__enter__", "enter"), fails=WITH, says="needs both")
writer("swallows errors", ("self.close()", "return not self.close()"), fails=WITH, says="is lost")
writer(
    "never compresses",
    ("opener(compression_type)(path", "open(path"),
    fails="`TFRecordWriter` follows `compression_type`",
    says="is not compressed",
)

SOUND = "passes on sound packages"
tests = partial(wrong_cell, "own_dataset_tests")
tests("always fails", "def test_dataset_a(): assert False", fails=SOUND, says="every sound package")
tests(
    "tests nothing",
    "def test_dataset_a(): list(Dataset.range(3)) == [0, 1, 2]",
    fails="tests that a second pass gives the elements again",
    says="passed your 1 test.",
)
tests(
    "reads an attribute",
    "def test_dataset_a(): assert list(Dataset.range(1)._start()) == [0]",
    fails=SOUND,
    says="uses `._start`, which no contract promises",
)
tests(
    "calls the constructor",
    "def test_dataset_a(): assert list(Dataset(lambda: iter('a'))) == ['a']",
    fails=SOUND,
    says="calls the constructor",
)
tests(
    "wants Python's integers",
    "def test_dataset_a(): assert type(next(iter(Dataset.range(1)))) is int",
    fails=SOUND,
    says="asks for more than is promised",
)
tests(
    "never ends",
    "def test_dataset_a(): assert list(Dataset.range(100).repeat())",
    fails=SOUND,
    says="reads too many elements",
)
tests("takes a class", "def test_dataset_a(kind): pass", fails=SOUND, says="only `tmp_path`")
tests(
    "is no function", "test_dataset_a = Dataset.range(3)", fails=SOUND, says="A test is a function"
)
tests = partial(wrong_edit, "own_dataset_tests")
tests(
    "remembers its own order",
    ("assert first != second", "assert first[:3] == [4, 9, 13]"),
    fails=SOUND,
    says="Is what it expects really promised?",
)
tests(
    "passes with no error",
    ("        return True\n    return False", "        pass\n    return True"),
    fails="tests that `from_tensor_slices` raises `ValueError` if the lengths differ",
    says="when no error comes",
)
tests(
    "no seed 0",
    ("for seed in 0, 1:", "for seed in 1, 2:"),
    fails="tests that a seed of 0 fixes the order",
    says="both have the seed 0",
)

wrong_cell(
    "own_record_tests",
    "only a round trip",
    """
    def test_record_comes_back(tmp_path):
        with TFRecordWriter(tmp_path / "a") as writer:
            writer.write(b"hello")
        assert list(TFRecordDataset(tmp_path / "a")) == [b"hello"]
    """,
    fails="tests that `masked_crc` gives TensorFlow's numbers",
    says="so a round trip passes",
)
wrong_cell(
    "own_record_tests",
    "wants packed numbers",
    "def test_record_a(): assert serialize_example({'n': 7}).hex().endswith('0a0107')",
    fails=SOUND,
    says="whether they pack numbers",
)
wrong_cell(
    "own_record_tests",
    "looks at the file",
    "def test_record_a(tmp_path): assert not TFRecordWriter(tmp_path / 'a')._file.closed",
    fails=SOUND,
    says="uses `._file`",
)
tests = partial(wrong_edit, "own_record_tests")
tests(
    "harms only the data",
    ("position in range(len(HI_FRAME))", "position in (12, 13)"),
    fails="tests that a changed bit in the checksum of a length raises `DataLossError`",
    says="bytes 8 to 11",
)
tests(
    "cuts only the end",
    ("range(1, len(HI_FRAME))", "[-1]"),
    fails="tests that a file that is cut inside a header raises `DataLossError`",
    says="first 12 bytes",
)
tests(
    "calls an empty file damaged",
    ("range(1, len(HI_FRAME))", "range(len(HI_FRAME))"),
    fails=SOUND,
    says="every sound package",
)

LEARNS = "gives the right label to over 90% of the held-out digits"
SORTED = "learns from the file that it is given, even a sorted one"
PREDICT = "lambda pixels: (pixels @ weights).argmax(axis=1)"
training = partial(wrong_edit, "own_training")
training("gives weights", (PREDICT, "weights"), fails=LEARNS, says="must return a function")
training(
    "wrong axis", ("argmax(axis=1)", "argmax(axis=0)"), fails=LEARNS, says="one label for each"
)
training("climbs", ("weights -=", "weights +="), fails=LEARNS, says="Every digit gets the label")
training("labels stay lists", ('"].ravel()', '"]'), fails=LEARNS, says="Start from the line shown")
training(
    "no shuffle", (".shuffle(SHUFFLE_BUFFER, seed=0)", ""), fails=SORTED, says="sorted by label"
)
training("small buffer", ("BUFFER = 1500", "BUFFER = 100"), fails=SORTED, says="holds all 1,437")
training(
    "names the file",
    ('TFRecordDataset(path, "GZIP")', 'TFRecordDataset(DIGITS, "GZIP")'),
    (
        "def softmax",
        "from minidata import datasets\nDIGITS = datasets.digit_record_files()[0]\ndef softmax",
    ),
    fails=SORTED,
    says="the labels of another file",
)
training(
    "uses our model",
    ("    weights = np.zeros", "    from minidata.datasets import Softmax\n    weights = np.zeros"),
    fails="is your own work",
    says="uses `minidata`",
)

equivalent("own_reader", "1 -> 0", "1 -> 2", because="`peek` gives what it has, whatever is asked.")
equivalent(
    "own_parser",
    "2 -> 3",
    "64 -> 65",
    because="The contract does not say what a varint of more than 64 bits means.",
)
equivalent(
    "own_writer",
    "if not all((isinstance(string, bytes) for string in strings)): -> if False:",
    "if not all((isinstance(string, bytes) for string in strings)): -> pass",
    "raise TypeError(f'A feature holds int64s, floats or bytes, not {values!r:.60}.') -> pass",
    because="The next line then raises `TypeError`, with a worse message.",
)
equivalent(
    "own_training",
    *(f"{number} -> {number + step}" for number in (0, 16, 32) for step in (-1, 1)),
    "len(labels) -> len(labels) + 1",
    "len(labels) -> len(labels) - 1",
    because="A slightly different seed, scale or batch learns as well.",
)
equivalent(
    "own_training",
    "batch['pixels'] / 16 -> batch['pixels'] * 16",
    "images.T @ errors / len(labels) -> images.T @ errors * len(labels)",
    "scores - scores.max(axis=1, keepdims=True) -> scores + scores.max(axis=1, keepdims=True)",
    because="The model still labels over 90% rightly, and any model that does so passes.",
)
equivalent(
    "own_reader",
    *(f"1 -> {other} (#{place})" for other in (0, 2) for place in (2, 3)),
    "number += 1 -> number -= 1",
    "number += 1 -> pass",
    because="The contract asks for the file's name in the message, not the record's number.",
)
