"""A learner's table or pictures, all the way to the page."""

import base64
import csv
import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image

from minidata import datasets
from minidata.datasets import own_data
from minidata.datasets.own_data import pictures, table
from minidata.errors import UsageError
from tests.school.lessons import designs

my_batches = designs.run(designs.given("project4_challenge"))["my_batches"]
MARKUP = "<script>alert(1)</script><img src=x>{{ 7*7 }}\"'&amp;"


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def page_of(shards, **words):
    model = own_data.train(shards, my_batches(shards, training=True), steps=60)
    return own_data.report(shards, model, my_batches(shards, training=False), **words)


def saved(path, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def plants(kinds=("é", "b")):
    return [["size", "kind"], *([f"{n % 2 * 9 + n / 50}", kinds[n % 2]] for n in range(30))]


@pytest.fixture
def shards(tmp_path):
    return own_data.write_shards(saved(tmp_path / "plants.csv", plants()), tmp_path, "kind")


@pytest.fixture
def photos(tmp_path):
    for colour in "red", "blue":
        (tmp_path / "photos" / colour).mkdir(parents=True)
        for n, suffix in enumerate(["png", "JPG", "gif", "bmp", "webp"]):
            image = Image.new("RGB", (20 + n, 30), colour)
            image.paste("white", (0, 0, 2 * n, 9))
            image.save(tmp_path / "photos" / colour / f"{n}.{suffix}")
    return tmp_path / "photos"


def test_a_table_becomes_a_page_with_true_counts(shards):
    assert (shards.labels, shards.examples.is_test.sum()) == (["b", "é"], 6)
    assert page_of(shards).summary == (
        "The model is right on 6 of 6 test examples. "
        "If it always answered “b”, it would be right on 3."
    )


def test_a_tilde_is_the_home_folder_for_the_shards_too(tmp_path, monkeypatch):
    for variable in "HOME", "USERPROFILE":
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "plants.csv", plants())
    own_data.write_shards("~/plants.csv", "~/shards", "kind")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["plants.csv", "shards"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_spreadsheets_file_gives_the_same_examples(shards, tmp_path, encoding):
    rows = [[cell.replace(".", ",") for cell in row] for row in plants()]
    file = saved(tmp_path / "other.csv", [*rows, ["", ""]], encoding, delimiter=";")
    other = own_data.write_shards(file, tmp_path / "other", "kind").examples
    assert other.labels == shards.examples.labels
    assert np.array_equal(other.inputs, shards.examples.inputs)


def test_only_training_rows_decide_the_scale(shards):
    training = shards.examples.inputs[~shards.examples.is_test]
    assert (training.mean(), training.std()) == pytest.approx((0, 1))


def test_what_is_left_out_is_named(tmp_path):
    rows = [[n, f"name {n}", 1, n % 3 or "NA", "x", "ab"[n // 20] if n else ""] for n in range(40)]
    file = saved(tmp_path / "t.csv", [["id", "name", "one", "size", "secret", "kind"], *rows])
    shards = own_data.write_shards(file, tmp_path, "kind", leave_out="secret")
    assert shards.examples.description == "1 column: size"
    for words in "1 row with nothing", "'id': it only counts", "'name': it is text", "same inputs":
        assert words in " ".join(shards.notes)


def test_a_column_of_numbers_with_one_slip_says_how_to_keep_it(tmp_path):
    rows = [[n + 0.5, n % 3, "ab"[n % 2]] for n in range(40)]
    file = saved(tmp_path / "t.csv", [["size", "age", "kind"], *rows, ["n/a", 1, "a"]])
    notes = " ".join(own_data.write_shards(file, tmp_path, "kind").notes)
    assert "correct the other cells" in notes and "skip_rows" not in notes
    assert 'write --na as in `na=["NA", "n/a"]`.' in notes
    assert (
        "size"
        in own_data.write_shards(file, tmp_path, "kind", na=["NA", "n/a"]).examples.description
    )


def test_a_name_without_its_ending_gets_a_suggestion(shards, tmp_path):
    with pytest.raises(UsageError, match=r"Did you mean 'plants\.csv'"):
        own_data.write_shards(tmp_path / "plants", tmp_path, "kind")


def test_two_spellings_are_one_value_or_are_pointed_out(tmp_path):
    file = saved(tmp_path / "t.csv", [*plants(), [1, "e\u0301"], [9, "B."]])
    shards = own_data.write_shards(file, tmp_path, "kind")
    assert shards.labels == ["B.", "b", "é"]
    assert "Column 'kind' has both 'b' and 'B.'" in shards.notes[0]
    assert "The label 'B.' has only 1 example, so it is not tested." in shards.notes


def test_users_text_stays_text_and_the_page_loads_nothing(tmp_path):
    rows = [
        [*row, MARKUP + "ab"[n % 3 == 1] * bool(n)] for n, row in enumerate(plants((MARKUP, "b")))
    ]
    shards = own_data.write_shards(saved(tmp_path / "a&lt;.csv", rows), tmp_path, "kind")
    page = page_of(shards, title=MARKUP, about=MARKUP)
    parsed = Parsed(page.text)
    assert not {"script", "img", "link", "a"} & {tag for tag, _ in parsed.tags}
    assert parsed.text.count(MARKUP) >= 8 and "a&lt;.csv" in parsed.text
    assert str(tmp_path) not in page.text
    [(tag, attributes)] = Parsed(page._repr_html_()).tags
    assert (tag, attributes["srcdoc"]) == ("iframe", page.text) and "sandbox" in attributes


@pytest.mark.parametrize(
    ("rows", "label", "words"),
    [
        (plants(), "knid", "t.csv has no column 'knid'. Try 'kind'"),
        (plants(), "KIND", "Try 'kind'"),
        (plants(), None, "t.csv needs `label`"),
        (plants(), "size", "t.csv: column 'size' has 30 labels"),
        (plants("aa"), "kind", "has 1 label"),
        (plants()[:8], "kind", "too few examples"),
        (plants()[:1], "kind", "t.csv has a header but no rows"),
        ([["n", "kind"], *([1, k] for k in "ab" * 5)], "kind", "t.csv has no column to learn"),
        ([*plants(), [1, 2, 3]], "kind", "t.csv, line 32"),
    ],
)
def test_a_bad_table_names_the_file_and_the_cause(tmp_path, rows, label, words):
    with pytest.raises(UsageError, match=words):
        own_data.write_shards(saved(tmp_path / "t.csv", rows), tmp_path / "out", label)
    assert not (tmp_path / "out").exists()


def test_input_past_a_limit_is_refused(tmp_path, photos, monkeypatch):
    monkeypatch.setattr(table, "MAX_ROWS", 100)
    with pytest.raises(UsageError, match="over the limit of 100 rows"):
        own_data.write_shards(datasets.penguins_csv(), tmp_path, "species")
    monkeypatch.setattr(table, "MAX_BYTES", 100)
    with pytest.raises(UsageError, match="over the limit of 100 bytes"):
        own_data.write_shards(datasets.penguins_csv(), tmp_path, "species")
    monkeypatch.setattr(pictures, "MAX_FILES", 9)
    with pytest.raises(UsageError, match="photos has 10 files, and the limit is 9"):
        own_data.write_shards(photos, tmp_path)


def test_pictures_become_a_page_and_bad_files_are_named(photos, tmp_path):
    (photos / "red" / "cut.png").write_bytes((photos / "red" / "0.png").read_bytes()[:60])
    for name in "red/notes.txt", "red/.DS_Store", "red/Thumbs.db", "loose.png":
        (photos / name).write_text("text")
    shards = own_data.write_shards(photos, tmp_path)
    assert [note.partition(" (")[0] for note in shards.notes] == [
        "Left out loose.png: it is in no label's folder.",
        "Left out red/cut.png: the image is damaged or cut short",
        "Left out red/notes.txt: this is not a whole PNG, JPEG, BMP, GIF or WebP file.",
    ]
    page = page_of(shards)
    assert "right on 2 of 2" in page.summary
    sources = [attributes["src"] for tag, attributes in Parsed(page.text).tags if tag == "img"]
    assert [Image.open(io.BytesIO(base64.b64decode(s[22:]))).size for s in sources] == [
        (64, 64)
    ] * 2
    with pytest.raises(UsageError, match="red needs a folder for each label"):
        own_data.write_shards(photos / "red", tmp_path)
    with pytest.raises(UsageError, match="There is no file or folder at"):
        own_data.write_shards(photos / "green", tmp_path)


def test_a_picture_is_upright_and_on_white(tmp_path):
    lying = Image.new("RGB", (40, 20), "white")
    lying.paste("black", (0, 0, 20, 20))
    (exif := Image.Exif())[0x0112] = 6  # The left side is the top.
    lying.save(tmp_path / "lying.jpg", exif=exif)
    upright = np.asarray(pictures._thumbnail(tmp_path / "lying.jpg"))
    assert upright[:20].max() < 30 and upright[-20:].min() > 225
    Image.new("LA", (1, 1), (0, 0)).save(tmp_path / "clear.png")
    assert np.asarray(pictures._thumbnail(tmp_path / "clear.png")).min() == 255


def test_a_pipeline_that_leaks_or_loses_examples_makes_no_page(shards):
    train, test = my_batches(shards, training=True), my_batches(shards, training=False)
    with pytest.raises(UsageError, match="A test example came in training"):
        own_data.train(shards, test)
    model = own_data.train(shards, train, steps=1)
    for batches, words in [
        (train, "A training example came in the test"),
        (test.repeat(), "came twice"),
        (test.unbatch().batch(4, drop_remainder=True), "Only 4 of the 6"),
        (test.unbatch(), "A batch must be the dict"),
    ]:
        with pytest.raises(UsageError, match=words):
            own_data.report(shards, model, batches)


def test_a_page_replaces_only_a_page(shards, tmp_path):
    page = page_of(shards)
    page.save(tmp_path / "page.html")
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page.text
    with pytest.raises(UsageError, match="is no page of minidata's"):
        page.save(tmp_path / "plants.csv")
