"""A notebook's cells and outputs as plain HTML, which needs no script."""

import re
from html import escape
from pathlib import Path
from typing import Any

import mistune
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

# A relative link to a notebook or a Markdown page. In the book, all pages share one folder.
COURSE_LINK = re.compile(r"(?:[\w.]+/)*([\w-]+)\.(?:ipynb|md)")
ADVICE = re.compile(r" Next time guess first.*")


class _Renderer(mistune.HTMLRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        return _python(code) if info == "python" else _plain(code)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        page = COURSE_LINK.fullmatch(url)
        return super().link(text, f"{page[1]}.html" if page else url, title)


def markdown(text: str) -> str:
    """Render the course's own Markdown, with its tables and its HTML.

    >>> markdown("See the [glossary](../glossary.md).")
    '<p>See the <a href="glossary.html">glossary</a>.</p>\\n'
    """
    return str(mistune.create_markdown(renderer=_Renderer(escape=False), plugins=["table"])(text))


def cell(node: dict[str, Any], outputs: list[dict[str, Any]]) -> str:
    """Render a cell with `outputs` under it. Those of a prediction are folded away."""
    source = "".join(node["source"])
    body = markdown(source) if node["cell_type"] == "markdown" else _python(source)
    if node["metadata"].get("nbgrader", {}).get("solution"):
        return f'<div class="answer">{body}</div>'
    shown = "".join(map(_output, outputs))
    if shown and "lesson.predict(" in source:
        shown = f"<details><summary>Guess, then look</summary>{ADVICE.sub('', shown)}</details>"
    return body + shown


def style_sheet() -> str:
    """Return the CSS, which follows the reader's choice of a light or a dark theme."""
    themes = {"light": "default", "dark": "github-dark"}
    colours = [
        f"@media (prefers-color-scheme: {theme}) {{\n"
        + "\n".join(HtmlFormatter(style=style).get_token_style_defs(".code"))
        + "\n}\n"
        for theme, style in themes.items()
    ]
    return "".join([Path(__file__).with_name("book.css").read_text(encoding="utf-8"), *colours])


def _output(output: dict[str, Any]) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return f'<div class="output">{"".join(data["text/html"])}</div>'
    text = "".join(output.get("text") or data.get("text/plain", ""))
    return f'<div class="output">{_plain(text)}</div>'


def _python(code: str) -> str:
    coloured = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="code">{coloured}</pre>\n'


def _plain(text: str) -> str:
    return f"<pre>{escape(text, quote=False)}\n</pre>\n".replace("\n\n</pre>", "\n</pre>")
