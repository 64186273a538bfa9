import json
import re
from html import unescape
from html.parser import HTMLParser

import pytest

from minidata.cli import main
from minidata.school import shipped
from minidata.school.authoring import book, essay, publishing, rendering

LESSONS = shipped.lessons()


@pytest.fixture(scope="module")
def pages():
    return book.pages()


@pytest.fixture
def command(pages, tmp_path, monkeypatch):
    """Run `minidata book` in an empty folder, without rendering the pages anew."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(book, "pages", lambda url: dict(pages))
    return lambda *arguments: main(["book", *arguments])


def cells(lesson, kind):
    return json.loads(shipped.path(lesson, kind).read_bytes())["cells"]


def words(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", page)).split())


def elements(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_page_has_the_blank_answers_and_no_solution(pages, lesson):
    page = words(pages[f"{lesson}.html"])
    given = " ".join(" ".join("".join(c["source"]) for c in cells(lesson, "course")).split())
    solved = "\n".join("".join(cell["source"]) for cell in cells(lesson, "solutions"))
    solutions = re.findall(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", solved, re.DOTALL)
    assert len(solutions) == len(re.findall("YOUR CODE HERE raise|YOUR ANSWER HERE", page)) > 0
    for line in "".join(solutions).splitlines():
        line = " ".join(line.split())
        if len(line) > 15 and line not in given:
            assert line not in page
    for cell in cells(lesson, "solutions"):
        if cell["id"].startswith("check_"):
            assert "".join(cell["outputs"][0]["data"]["text/html"]) not in pages[f"{lesson}.html"]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_page_has_every_figure_with_its_alt_text(pages, lesson):
    outputs = [o.get("data", {}) for c in cells(lesson, "solutions") for o in c.get("outputs", [])]
    due = ["".join(data["text/plain"]) for data in outputs if "image/png" in data]
    assert [a["alt"] for tag, a in elements(pages[f"{lesson}.html"]) if tag == "img"] == due != []


def test_every_link_leads_to_its_place_in_the_book_and_nothing_is_fetched(pages):
    assert not re.search(r"@import|url\(", pages[book.STYLE])
    found = {name: elements(page) for name, page in pages.items()}
    ids = {name: [a["id"] for _, a in tags if "id" in a] for name, tags in found.items()}
    for name, tags in found.items():
        assert len(set(ids[name])) == len(ids[name]), name
        for tag, attributes in tags:
            page, _, anchor = attributes.get("href", book.INDEX).partition("#")
            assert (page or name) in pages and anchor in ["", *ids[page or name]], name
            assert attributes.get("src", "data:").startswith("data:"), name
            assert "id" in attributes or tag not in ("h1", "h2", "h3"), name


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_term_that_a_lesson_defines_links_to_the_glossary(pages, lesson):
    defined = re.findall(rf'<tr id="([^"]+)"(?:(?!</tr>).)*"{lesson}', pages["glossary.html"], re.S)
    assert set(defined) <= set(re.findall(r'"glossary.html#(.+?)"', pages[f"{lesson}.html"]))
    assert defined or not lesson[0].isdigit()


def test_text_fits_the_page(pages):
    assert "double-click the text" not in pages["08_ordering.html"]
    assert rendering.WITHHELD in pages["08_ordering.html"]
    assert " data-yours>" not in pages["07_shuffle.html"]


def test_the_essay_is_one_file_that_links_to_the_course():
    page = essay.page('https://example.org/"a"/')
    links = [a["href"] for _, a in elements(page) if not a.get("href", "#").startswith("#")]
    assert links == ['https://example.org/"a"/']
    assert "a tenth of the data scores 0.05." in words(page)


def test_the_pages_turn_in_order_both_ways(pages):
    order = [f"{name}.html" for name in ["index", *LESSONS, "glossary", "cheat-sheet"]]
    for relation, walk in ("next", order), ("prev", order[::-1]):
        links = [re.findall(rf'href="(\S+)" rel="{relation}"', pages[name]) for name in walk]
        assert links == [[name] for name in walk[1:]] + [[]]
    assert all(f'href="{name}"' in pages[book.INDEX] for name in order)


def test_a_predictions_answer_is_folded_away(pages):
    folded = re.findall("<details><summary>Guess.*?</details>", pages["00_start.html"], re.DOTALL)
    assert list(map(words, folded)) == ["Guess, then lookThe answer is 5."]
    assert not [name for name, page in pages.items() if "you will remember more" in page]


def test_a_pipeline_that_is_an_answer_is_not_drawn(pages):
    page = words(pages["08_ordering.html"])
    assert "batch comes before shuffle" in page
    assert "shuffle(1137" not in page


def test_code_and_printed_text_stay_text():
    cell = {"cell_type": "code", "metadata": {}, "source": "print('<b>$1 & $2</b>')"}
    html = rendering.cell(cell, [{"output_type": "stream", "text": ["<b>$1 & $2</b>\n"]}])
    assert words(html) == "print('<b>$1 & $2</b>') <b>$1 & $2</b>"


def test_the_command_updates_its_own_pages_and_leaves_other_files(command, pages, tmp_path):
    site = tmp_path / "site"
    publishing.write({book.INDEX: "an older edition"}, site)
    (site / "notes.txt").write_text("mine")
    assert command() == command() == 0
    assert {name: (site / name).read_text(encoding="utf-8") for name in pages} == pages
    assert (site / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["glossary.html", publishing.RECORD])
@pytest.mark.parametrize("written_before", [False, True])
def test_a_file_in_the_way_stops_everything(command, tmp_path, capsys, name, written_before):
    if written_before:
        publishing.write({book.INDEX: "older", "glossary.html": "older"}, tmp_path)
    (tmp_path / name).write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert command(".") == 2
    assert f"{name} is not as this command left it" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_file_is_no_folder(command, tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert command("notes") == command("notes/site") == 2
    assert "notes is a file" in capsys.readouterr().err


def test_a_copy_without_solutions_says_so(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(shipped, "folder", lambda kind="course": tmp_path / kind)
    assert command() == 2
    assert "which this copy lacks" in capsys.readouterr().err
