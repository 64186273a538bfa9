"""A notebook's cells and outputs as HTML. Only the lab's pieces have scripts, which they carry."""

import re
from collections import Counter
from collections.abc import Collection
from html import escape, unescape
from pathlib import Path
from typing import Any

import mistune
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from minidata.school.shipped import NOTEBOOK_ONLY
from minidata.viz import piece, theme

# A relative link to a notebook or a Markdown page. In the book, all pages share one folder.
COURSE_LINK = re.compile(r"(?:[\w.]+/)*([\w-]+)\.(?:ipynb|md)")
ADVICE = re.compile(r" Next time, guess first.*")
PROSE = re.compile(r'<span class="sd"> *+(?!&gt;|<|\.\.\.|- )')  # A docstring's line of words.
FULL_LINE = 80  # Characters. A line of prose as long as this runs on into the next.
GLOSSARY = "glossary.html"
WITHHELD = "This output would give an answer away. In the notebook it shows what you wrote."


class _Renderer(mistune.HTMLRenderer):
    def __init__(self, terms: Collection[str]) -> None:
        super().__init__(escape=False)
        self.terms = terms

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        name = _slug(text)
        link = f'<a class="anchor" href="#{name}" aria-label="Link to this section"></a>'
        return f'<h{level} id="{name}">{text}{link}</h{level}>\n'

    def strong(self, text: str) -> str:
        own = term_id(text)
        alike = [term for term in sorted(self.terms) if _stem(term) == _stem(own)]
        if not alike:
            return super().strong(text)
        target = f"{GLOSSARY}#{own if own in alike else alike[0]}"
        return f'<a class="term" href="{target}">{super().strong(text)}</a>'

    def block_code(self, code: str, info: str | None = None) -> str:
        return _python(code) if info == "python" else _plain(code)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        page = COURSE_LINK.fullmatch(url)
        return super().link(text, f"{page[1]}.html" if page else url, title)


def markdown(text: str, terms: Collection[str] = ()) -> str:
    """Render the course's own Markdown, with its tables and its HTML. Bold `terms` are linked.

    >>> markdown("See the [glossary](../glossary.md).")
    '<p>See the <a href="glossary.html">glossary</a>.</p>\\n'
    """
    render = mistune.create_markdown(renderer=_Renderer(terms), plugins=["table"])
    return str(render(NOTEBOOK_ONLY.sub("", text)))


def term_id(term: str) -> str:
    """Return a term's anchor in the glossary."""
    return f"term-{_slug(term)}"


def with_unique_ids(page: str) -> str:
    """Number the anchors of headings that come more than once."""
    seen: Counter[str] = Counter()

    def numbered(heading: re.Match[str]) -> str:
        name = heading[1]
        seen[name] += 1
        new = name if seen[name] == 1 else f"{name}-{seen[name]}"
        return heading[0].replace(f'id="{name}"', f'id="{new}"').replace(f'#{name}"', f'#{new}"')

    return re.sub(r'<h\d id="([^"]*)">.*?</h\d>', numbered, page)


def for_readers(output: str) -> str:
    """Fit an output to a page on which nothing is the reader's own, and nothing can be run."""
    output = output.replace(f'"{piece.YOURS}>', '">')
    return output.replace(piece.STILL, "This figure moves where JavaScript is allowed.")


def cell(
    node: dict[str, Any], outputs: list[dict[str, Any]] | None, terms: Collection[str] = ()
) -> str:
    """Render a cell with `outputs` under it. A prediction's are folded, and `None` is withheld."""
    source = "".join(node["source"])
    body = markdown(source, terms) if node["cell_type"] == "markdown" else _python(source)
    if node["metadata"].get("nbgrader", {}).get("solution"):
        return f'<div class="answer">{body}</div>'
    if outputs is None:
        return f"{body}<p><small>{WITHHELD}</small></p>"
    shown = "".join(map(_output, outputs))
    if shown and "lesson.predict(" in source:
        shown = f"<details><summary>Guess, then look</summary>{ADVICE.sub('', shown)}</details>"
    return body + shown


def style_sheet() -> str:
    """Return the CSS, which follows the reader's choice of a light or a dark theme."""
    themes = {"light": "default", "dark": "github-dark"}
    colours = [
        f"@media (prefers-color-scheme: {scheme}) {{\n"
        + "\n".join(HtmlFormatter(style=style).get_token_style_defs(".code"))
        + "\n}\n"
        for scheme, style in themes.items()
    ]
    figures = f"@media (prefers-color-scheme: dark) {{ .minidata-figure {{ {theme.DARK} }} }}\n"
    own = Path(__file__).with_name("book.css").read_text(encoding="utf-8")
    return "".join([own, figures, *colours])


def _stem(term: str) -> str:
    """Make "histories" and "history" one term, and "resized" and "resize"."""
    return re.sub(r"(ies|y|e?s|ed?)$", "", term)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", unescape(re.sub(r"<[^>]+>", "", text)).lower()))


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return f'<div class="output">{for_readers("".join(data["text/html"]))}</div>'
    text = "".join(output.get("text") or data.get("text/plain", ""))
    return f'<div class="output">{_plain(text)}</div>'


def _python(code: str) -> str:
    """Colour code. A line folds to its indent on a narrow page, and a docstring's prose flows."""
    lines: list[tuple[int, str]] = []
    flows = False
    for line in highlight(code, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines():
        text = unescape(re.sub(r"<[^>]+>", "", line))
        indent, is_prose = len(text) - len(text.lstrip()), bool(PROSE.search(line))
        if flows and is_prose and indent == lines[-1][0]:
            lines[-1] = indent, lines[-1][1] + line.replace(" " * indent, " ", 1)
        else:
            lines.append((indent if is_prose else indent + 2, line))
        flows = is_prose and len(text) > FULL_LINE
    spans = (f'<span class="line" style="--indent:{n}ch">{line}\n</span>' for n, line in lines)
    return f'<pre class="code">{"".join(spans)}</pre>\n'


def _plain(text: str) -> str:
    return f"<pre>{escape(text, quote=False)}\n</pre>\n".replace("\n\n</pre>", "\n</pre>")
