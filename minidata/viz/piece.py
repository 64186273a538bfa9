"""A piece of the lab as HTML that carries all it needs: a still, the data, and the script.

The modules in `web/` are joined as they are, so nothing is built and nothing is fetched. Where a
page runs no script, the still stays.
"""

import functools
import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from minidata.pipeline.seeds import Epochs

WEB = Path(__file__).with_name("web")
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:function|const|class) (\w+))", re.MULTILINE)
UNNEEDED = re.compile(r"/\*.*?\*/|^ +|^\n", re.MULTILINE | re.DOTALL)
YOURS = " data-yours"  # Marks a piece that shows the reader's own code.
STILL = "This is a still picture. It moves in a notebook that you have run or trusted."


def as_html(name: str, data: Mapping[str, Any], still: str = "", yours: bool = False) -> str:
    """Return the piece that `web/NAME.js` draws from `data`."""
    modules = _needed(name)
    sheets = [WEB / f"{each}.css" for each in ["lab", *modules]]
    css = UNNEEDED.sub("", "".join(s.read_text("utf-8") for s in sheets if s.exists()))
    arguments = f"modules.{name}.piece, {_literal(data)}, {_literal(css)}"
    code = "".join(map(_wrapped, ["dom", "frame", *(m for m in modules if m != "dom")]))
    key = hashlib.sha256((code + arguments).encode()).hexdigest()[:16]
    return (
        f'<div class="minidata-figure" data-lab="{key}"{YOURS if yours else ""}>'
        f"{still}<p><small>{STILL}</small></p></div>"
        f'<script>(() => {{"use strict"; const modules = {{}};\n{code}'
        f'modules.frame.mount("{key}", {arguments});}})()</script>'
    )


def global_seed() -> int:
    """Return what `md.set_seed` adds to every shuffle's own seed."""
    return Epochs(0).pair[0]


def _needed(name: str) -> list[str]:
    """List a module after all that it imports."""
    imported = [each for _, other in IMPORT.findall(_source(name)) for each in _needed(other)]
    return list(dict.fromkeys([*imported, name]))


@functools.cache
def _source(name: str) -> str:
    return UNNEEDED.sub("", (WEB / f"{name}.js").read_text("utf-8"))


def _wrapped(name: str) -> str:
    """Turn a module into a statement that puts its exports in `modules`."""
    body = EXPORT.sub("", IMPORT.sub(r"const \1 = modules.\2;", _source(name)))
    exports = ", ".join(EXPORT.findall(_source(name)))
    return f"modules.{name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"


def _literal(value: object) -> str:
    """Write JSON that cannot end the script that it stands in."""
    text = json.dumps(value, separators=(",", ":"), default=lambda number: number.item())
    return text.replace("<", "\\u003c")
