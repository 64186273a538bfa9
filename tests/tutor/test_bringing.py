"""`lesson.bring`, on a workspace that holds the solved notebooks."""

import shutil

import pytest

from minidata import exercise
from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.checks.ownership import Reach, borrowed_in
from minidata.school.workspace import storage
from minidata.tutor import bringing
from tests.school.lessons.designs import designs, load, run, whole
from tests.school.lessons.judging import judge_here
from tests.school.workspace.editing import Draft, added
from tests.tutor.test_lesson import Notebook

PROJECT, FIRST = "project2_package", "project1_dataset"


def solve_earlier_lessons(root):
    for lesson in FIRST, "09_bytes", "10_tfrecord", "11_example":
        solved, draft = (Draft.read(shipped.path(lesson, kind)) for kind in ("solutions", "course"))
        for name in catalogue.tasks(lesson):
            lines = (line for line in solved[name]["source"] if "SOLUTION" not in line)
            draft.answer(**{name: "".join(lines)})
        draft.save(storage.notebook_path(root, lesson))


@pytest.fixture
def root(tmp_path, monkeypatch):
    solve_earlier_lessons(tmp_path)
    (tmp_path / PROJECT).mkdir()
    monkeypatch.chdir(tmp_path / PROJECT)
    return tmp_path


def edit(root, lesson, change):
    path = storage.notebook_path(root, lesson)
    change(Draft.read(path)).save(path)


def bring(*names, **namespace):
    return bringing.cell(PROJECT, names, namespace)


def comments(text):
    return " ".join(text.partition("\n\n")[0].replace("#", "").split())


def foreign(text):
    reach = Reach(["numpy"])
    reach.follow({name: value for name, value in run(text).items() if name[0] != "_"})
    return reach.foreign


def test_a_class_comes_in_one_piece_with_its_helpers_and_no_demo(root):
    text = bring("Dataset")
    assert text.count("class Dataset") == 1 and "tutor" not in text and "FirstTry" not in text
    assert judge_here("own_pipelines", load("own_pipelines", text)).passed


@pytest.mark.parametrize(
    "design", [d for d in designs() if d.contract == "own_pipelines" and not d.fails], ids=str
)
def test_any_design_arrives_whole(root, design):
    cells = dict.fromkeys(catalogue.contracts(FIRST), "") | {"own_passes": design.text}
    edit(root, FIRST, lambda draft: draft.answer(**cells))
    subjects = load("own_pipelines", bring("Dataset"))
    assert judge_here("own_pipelines", subjects).passed
    assert judge_here("own_iterator", subjects).passed


def test_an_answer_brings_the_small_step_that_it_calls(root):
    def call_the_step(draft):
        text = "".join(draft["decode_feature"]["source"])
        call = text.replace("decode_int64s(value)", "ints_in_field(inner_type, value)")
        return draft.answer(decode_feature=call)

    edit(root, "11_example", call_the_step)
    text = bring("decode_feature")
    assert "def ints_in_field" in text and "def to_int64" in text
    assert "decode_int64s" in comments(text) and "ints_in_field" not in comments(text)


def test_an_answer_brings_those_that_it_uses_and_names_our_helpers(root):
    text = bring("decode_feature")
    names = run(text)
    assert {"read_fields", "decode_varint", "decode_floats", "to_int64"} <= names.keys()
    assert not foreign(text) and "import minidata" not in text and ">>>" not in text
    assert "KINDS = {1: 'bytes_list'" in comments(text) and "KINDS" not in names
    assert "decode_int64s(data): Return" in comments(text) and "decode_int64s" not in names
    assert list(names["read_fields"](b"\x08\x07")) == [(1, 0, 7)]


def test_a_helper_that_stood_in_the_lesson_stays_behind(root):
    text = bring("encode_feature", "encode_map", "frame_record")
    assert "def encode_field" not in text and "encode_field(number, payload)" in comments(text)
    assert text.count("def encode_varint") == 1 and "SIZED" not in text
    assert "masked_crc(data)" in comments(text)


def test_what_the_notebook_has_of_its_own_is_neither_brought_nor_asked_for(root):
    said = comments(bring("read_records", masked_crc=len))
    assert "uses your `masked_crc`" in said and "masked_crc(data)" not in said
    assert "masked_crc(data)" in comments(
        bring("read_records", masked_crc=bringing.given.masked_crc)
    )
    assert "def decode_varint" not in bring("read_fields", decode_varint=len)


def test_lines_that_a_lesson_gave_are_marked_and_the_learners_words_stay(root):
    assert borrowed_in(bring("read_fields")) == {"read_fields"}
    own = 'def mask_crc(crc):\n    "Mine."\n    # Turn it.\n    return turn(crc)'
    helper = added("def turn(crc):\n    return crc\nprint(turn(1))")
    edit(root, "10_tfrecord", lambda draft: draft.answer(mask_crc=own).below("setup", helper))
    assert bring("mask_crc").endswith(f"def turn(crc):\n    return crc\n\n\n{own}")


def test_a_written_file_is_asked_for(root):
    own = "import mine\ndef mask_crc(crc):\n    return mine.turn(crc)"
    file = added("%%writefile mine.py\nturn = abs")
    edit(root, "10_tfrecord", lambda draft: draft.answer(mask_crc=own).below("setup", file))
    assert "It needs mine.py" in comments(bring("mask_crc"))


def test_with_nothing_to_bring_it_says_what_to_do(root):
    shutil.copy(shipped.path("09_bytes"), storage.notebook_path(root, "09_bytes"))
    with pytest.raises(UsageError, match=r"no `to_int64` of yours in 09_bytes.ipynb.*save"):
        bring("to_int64")
    assert "decode_varint(data, position)" in comments(bring("read_fields"))
    assert "no `to_int64` of yours" in comments(bring("mask_crc", "to_int64"))
    shutil.copy(shipped.path(FIRST), storage.notebook_path(root, FIRST))
    with pytest.raises(UsageError, match="no `Dataset` of yours"):
        bring("Dataset")
    with pytest.raises(UsageError, match=r"07_shuffle\.ipynb, which is not in your workspace"):
        bring("shuffle")


@pytest.mark.parametrize(
    "names, says",
    [((), "one name or more"), ((len,), "in quotes"), (("dataset",), "Did you mean 'Dataset'")],
)
def test_a_wrong_name_is_refused(names, says):
    with pytest.raises(UsageError, match=says):
        bring(*names)


def test_it_works_beside_the_notebooks_and_on_blank_slots_as_in_a_hosted_kit(root, capsys):
    folder = root / "hosted" / "flat"
    folder.mkdir(parents=True)
    shutil.move(storage.notebook_path(root, "09_bytes"), folder)
    notebook = Notebook(__name__="__main__")
    notebook.run(f"from minidata import tutor\nlesson = tutor.open({PROJECT!r})")
    for name in catalogue.exercises("09_bytes"):
        exercise.blank(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        notebook["lesson"].bring("encode_varint")
    notebook.run(capsys.readouterr().out.partition("Read the comments")[0])
    assert notebook["encode_varint"](300) == b"\xac\x02"


LEFT_TO_WRITE = """
KINDS = {1: "bytes_list", 2: "float_list", 3: "int64_list"}

def decode_int64s(data):
    values, position = [], 0
    while position < len(data):
        value, position = decode_varint(data, position)
        values.append(to_int64(value))
    return values

def sized(data, number):
    return [value for n, wire_type, value in read_fields(data) if (n, wire_type) == (number, 2)]

def parse_example(record):
    dtypes = {"bytes_list": object, "float_list": np.float32, "int64_list": np.int64}
    entries = [entry for features in sized(record, 1) for entry in sized(features, 1)]
    lists = {sized(e, 1)[0].decode(): decode_feature(sized(e, 2)[0]) for e in entries}
    return {name: np.array(values, dtypes[kind]) for name, (kind, values) in lists.items() if kind}

def encode_field(number, payload):
    return encode_varint(number << 3 | 2) + encode_varint(len(payload)) + payload

def feature(value):
    kinds = {"i": "int64_list", "u": "int64_list", "f": "float_list"}
    kind = kinds.get(np.ravel(value).dtype.kind, "bytes_list")
    array = np.array(value, dtype=object if kind == "bytes_list" else None)
    return encode_feature(kind, array.ravel().tolist())

def serialize_example(features):
    return encode_field(1, encode_map({name: feature(value) for name, value in features.items()}))
"""


@pytest.mark.parametrize("stage", ["own_parser", "own_writer"])
def test_what_is_brought_and_what_the_hints_say_make_an_answer(root, stage):
    brought = bring("decode_feature", "encode_feature", "encode_map")
    text = "\n".join([whole(PROJECT, "own_writer"), brought, LEFT_TO_WRITE])
    report = judge_here(stage, load(stage, text))
    assert report.passed, str(report)
