"""A pipeline as boxes and arrows, in HTML that takes its colours from the page."""

from html import escape

from minidata.analysis.findings import Finding
from minidata.analysis.stage_rows import SOUND, StageRow

_GREY, _BAD, _GOOD = "#8c959f", "#d55e00", "#009e73"  # Each shows on white and on black.
_CODE = "background:none;color:inherit;padding:0;white-space:pre-wrap;overflow-wrap:anywhere"
_COLUMN = "display:flex;flex-direction:column;justify-content:flex-end"
_ARROW = '<div style="text-align:center;line-height:1.2" aria-hidden="true">&darr;</div>'


def as_html(steps: list[StageRow], findings: list[Finding]) -> str:
    """Draw the steps from top to bottom, with branches side by side, and then the advice."""
    drawn: dict[int, str] = {}
    for step in steps:  # A step that feeds several is drawn above the first, and named after that.
        above = [drawn.pop(n, _box(f"from #{n}", f"1px dashed {_GREY}")) for n in step.inputs]
        columns = [f'<div style="{_COLUMN};flex:auto">{part}{_ARROW}</div>' for part in above]
        row = f'<div style="display:flex;gap:12px">{"".join(columns)}</div>'
        drawn[step.number] = (above[0] + _ARROW if len(above) == 1 else row) + _step(step)
    notes = "".join(_advice(k, finding) for k, finding in enumerate(findings, 1))
    return (
        '<div class="minidata-explain" style="max-width:100%;overflow-x:auto;line-height:1.4">'
        f'<div style="{_COLUMN};width:fit-content;min-width:24em">{drawn[len(steps)]}</div>'
        f"{notes or _note(_GOOD, SOUND)}</div>"
    )


def _step(step: StageRow) -> str:
    count = {"?": "count unknown", "endless": "endless", "1": "1 element"}
    spec = f"{'type' if step.spec == '?' else 'each'} {_code(step.spec)}"
    facts = f"{count.get(step.count, f'{step.count} elements')}, {spec}"
    flag = f" <b>&#9888; {step.flag}</b>" if step.advice else ""
    text = (
        '<div style="display:flex;flex-wrap:wrap;justify-content:space-between;column-gap:2em">'
        f'<span><span style="opacity:0.7">#{step.number}</span> <b>{_code(step.call)}</b>{flag}'
        f'</span><span style="opacity:0.8">{facts}</span></div>'
    )
    return _box(text, f"2px solid {_BAD}" if step.advice else f"1px solid {_GREY}")


def _advice(number: int, finding: Finding) -> str:
    lines = "".join(
        f'<div style="display:flex"><span style="flex:0 0 6.5em">{label}</span>{_code(line)}</div>'
        for label, line in (("In place of", finding.written), ("write", finding.mended))
    )
    return _note(_BAD, f"<b>Advice {number}.</b> {escape(finding.problem)}{lines}")


def _box(content: str, border: str) -> str:
    return f'<div style="border:{border};border-radius:5px;padding:3px 10px">{content}</div>'


def _note(color: str, content: str) -> str:
    look = f"border-left:4px solid {color};padding:2px 10px;margin-top:10px;max-width:58em"
    return f'<div style="{look}">{content}</div>'


def _code(text: str) -> str:
    """Users' text goes only here: escaped, and in an element that MathJax leaves alone."""
    return f'<code style="{_CODE}">{escape(text)}</code>'
