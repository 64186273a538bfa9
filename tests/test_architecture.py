"""Imports point one way, and the library stands on NumPy and google-crc32c alone."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "minidata"
# A part may import itself and any part of a lower rank. All else is the library, of rank 0.
RANKS = {
    "__main__": 5,
    "cli": 4,
    "classroom": 3,
    "authoring": 3,
    "tutor": 2,
    "viz": 1,
    "datasets": 1,
}


def imported(source, package):
    """Yield the full name of all that a module imports, inside its functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def wrong_imports(path, source):
    """List what a module, given by its path inside the package, must not import."""
    own = path.parts[0].removesuffix(".py")
    wrong = []
    for name in imported(source, ".".join(["minidata", *path.parent.parts])):
        top, part, *_ = [*name.split("."), ""]
        if top == "minidata" and part != own:
            points_up = RANKS.get(part, -1) >= RANKS.get(own, 0)
            wrong += [name] * (points_up or part == "fast")
    return wrong


def test_imports_point_one_way():
    found = {
        str(path): wrong_imports(path.relative_to(PACKAGE), path.read_text(encoding="utf-8"))
        for path in PACKAGE.rglob("*.py")
    }
    assert len(found) > 100
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("dataset.py", "from minidata import viz"),
        ("ops/batching.py", "def f():\n    import minidata.tutor.checks"),
        ("io/csv.py", "from minidata.fast.csv import decode_csv"),
        ("viz/style.py", "from ..tutor import catalogue"),
        ("classroom/kits.py", "from minidata.authoring import cells"),
    ],
)
def test_a_wrong_import_is_seen(path, source):
    assert wrong_imports(Path(path), source)


def test_a_pipeline_loads_no_course_and_only_two_third_parties():
    program = """
import sys
before = set(sys.modules)
import minidata as md
dataset = md.Dataset.range(9).shuffle(3).batch(2)
list(dataset), str(md.explain(dataset)), md.estimator.Estimator
print(*(name for name in set(sys.modules) - before if getattr(sys.modules[name], "__file__", "")))
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    tops = {name.partition(".")[0] for name in loaded if not name.startswith("_sysconfigdata")}
    assert tops - sys.stdlib_module_names == {"minidata", "numpy", "google_crc32c"}
    assert not {f"minidata.{part}" for part in RANKS}.intersection(loaded)
