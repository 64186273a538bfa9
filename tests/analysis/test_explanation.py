import subprocess
import sys
from html.parser import HTMLParser

import pytest

import minidata as md
from minidata.dataset import Dataset


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.open, self.code, self.text = set(), [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data
        if self.open[-1] == "code":
            self.code.append(data)


def test_each_stage_has_its_spec_and_count_where_known():
    numbers = Dataset.range(2_000)
    dataset = Dataset.zip(numbers.batch(4, True), numbers.map(abs).filter(bool)).repeat()
    assert str(md.explain(dataset)).splitlines() == [
        "    stage                          element   count",
        "#1  range(2000)                    int64[]   2,000",
        "#2  batch(4, drop_remainder=True)  int64[4]  500",
        "#3  map(abs) of #1                 ?         2,000",
        "#4  filter(bool)                   ?         ?",
        "#5  zip of #2, #4                  ?         ?",
        "#6  repeat()                       ?         endless",
        "",
        "No advice: nothing in the order of these stages looks wrong.",
    ]
    page = Page(md.explain(dataset)._repr_html_())
    assert page.open == []
    for words in "500 elements, each int64[4]", "from #1", "count unknown", "endless", "No advice":
        assert words in page.text


def test_it_reads_nothing_and_spends_no_epoch():
    def never(*_):
        pytest.fail("explain ran the pipeline")

    source = Dataset.from_generator(never, md.int64)
    explanation = md.explain(source.map(never).flat_map(never).batch(2).shuffle(2).cache())
    assert len(explanation.advice) == 1 and explanation._repr_html_()
    explained, untouched = (Dataset.range(50).shuffle(5, seed=1).map(abs) for _ in range(2))
    assert str(md.explain(explained)) and md.explain(explained)._repr_html_()
    assert list(explained) == list(untouched)


def test_users_text_stays_text():
    def function(x):
        return x

    function.__name__ = "<b>$x$</b>\x1b[2J"
    explanation = md.explain(
        Dataset.from_tensor_slices({"<img src=x>": [1, 2, 3, 4]}).batch(2).map(function).shuffle(2)
    )
    page = Page(explanation._repr_html_())
    assert page.tags == {"div", "span", "b", "code"}
    assert "".join(page.code).count("<b>$x$</b>") == page.text.count("$x$") == 3
    assert "<img src=x>" in page.text
    assert "\x1b" not in str(explanation)


def test_a_stage_that_is_shared_many_times_is_shown_once():
    dataset = Dataset.range(3).shuffle(3)
    for _ in range(40):
        dataset = dataset.concatenate(dataset)
    explanation = md.explain(dataset.cache())
    assert len(explanation.steps) == 43
    assert len(explanation._repr_html_()) < 100_000


def test_only_a_dataset_can_be_explained():
    with pytest.raises(TypeError, match="takes a minidata Dataset, got a list"):
        md.explain([1, 2])


def test_the_diagram_needs_no_matplotlib():
    code = (
        "import sys, minidata as md; md.explain(md.Dataset.range(3))._repr_html_();"
        "sys.exit('matplotlib' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
