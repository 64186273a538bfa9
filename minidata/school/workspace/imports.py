"""Write a module's imports in the usual order and groups."""

import sys
from collections.abc import Iterable
from itertools import groupby

MAX_WIDTH = 100


def import_block(imports: Iterable[str], package: str | None = None) -> str:
    """Sort imports of one name each, and join those from one module.

    >>> print(import_block(["from .a import f", "import numpy", "from .a import G", "import os"]))
    import os
    <BLANKLINE>
    import numpy
    <BLANKLINE>
    from .a import G, f
    """
    ordered = sorted(set(imports), key=lambda line: _place(line, package))
    groups = groupby(ordered, key=lambda line: _place(line, package)[0])
    return "\n\n".join("\n".join(_joined(lines)) for _, lines in groups)


def listing(start: str, items: Iterable[str], brackets: str) -> str:
    """Write items on one line if they fit, or else one on each line."""
    items = list(items)
    line = ", ".join(items) if brackets == "()" else f"[{', '.join(items)}]"
    if len(f"{start} {line}") <= MAX_WIDTH:
        return f"{start} {line}"
    return "\n".join([f"{start} {brackets[0]}", *(f"    {item}," for item in items), brackets[1]])


def name_order(name: str) -> tuple[int, str]:
    """Constants come first, then classes, then functions."""
    return 0 if name.isupper() and len(name) > 1 else 1 if name[0].isupper() else 2, name.lower()


def _place(line: str, package: str | None) -> tuple[int, bool, str, bool, tuple[int, str]]:
    keyword, module, *_ = line.split()
    top = module.partition(".")[0]
    group = {"__future__": 0, package: 3, "": 4}.get(
        top, 1 if top in sys.stdlib_module_names else 2
    )
    return group, keyword == "from", module.lower(), _is_alone(line), name_order(line.split()[-1])


def _is_alone(line: str) -> bool:
    return line.startswith("import ") or " as " in line or line.endswith("*")


def _joined(lines: Iterable[str]) -> Iterable[str]:
    for start, same in groupby(lines, key=lambda x: x if _is_alone(x) else x.rpartition(" ")[0]):
        yield start if _is_alone(start) else listing(start, (x.split()[-1] for x in same), "()")
