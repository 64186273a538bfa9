"""Imports point one way, the library stands alone, and its core reads as the lessons do."""

import ast
import inspect
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import minidata as md
from minidata import _moved
from minidata.ops import generating
from minidata.runtime import steps
from minidata.school.rewriting import rewrite

PACKAGE = Path(__file__).parents[1] / "minidata"
# From the bottom up. A part may import itself and any part on an earlier line. A module belongs to
# the longest name that it starts with.
LAYERS = [
    "_moved console errors exercise introspection left_out wording "
    "runtime.fast_path runtime.thread_scope runtime.watchdog",
    "elements",
    "tf1",
    "pipeline",
    "runtime.marks",
    "runtime.journal",
    "ops runtime.iteration",
    "runtime tf1.iterators",
    "more_methods",
    "dataset functions",
    "io",
    "resume",
    "train analysis estimator tables fast image strings experimental bridges",
    "recipes datasets",
    "given viz",
    "school.checks school.files",
    "school.lessons",
    "school",
    "school.judge",
    "school.workspace",
    "school.own_package",
    "tutor school.classroom school.authoring",
    "cli",
    "__init__ __main__",
]
RANKS = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}
# Each of these is imported inside a function, and only when it is needed.
EXCEPTIONS = {
    ("runtime.fast_path", "fast"),
    ("ops.sources", "io"),
    ("runtime.more_steps", "io"),
    ("runtime.iteration", "runtime"),  # An iterator's `element_spec`.
    ("runtime.iteration", "resume"),  # Its `get_state` and `set_state`.
    ("analysis.profiling", "viz"),  # A profile's picture.
}
COURSE = ("cli", "school", "tutor", "viz", "datasets")


def imported(source, package):
    """Yield the full name of all that a module imports, inside its functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def part_of(name):
    return max((part for part in RANKS if f"{name}.".startswith(f"{part}.")), key=len)


def wrong_imports(path, source):
    """List what a module, given by its path inside the package, must not import."""
    module = ".".join(path.with_suffix("").parts)
    own, wrong = part_of(module), []
    for name in imported(source, ".".join(["minidata", *path.parent.parts])):
        if not name.startswith("minidata.") or name == "minidata.__version__":
            continue
        part = part_of(name.removeprefix("minidata."))
        if part == own or (module, part) in EXCEPTIONS:
            continue
        if RANKS[part] >= RANKS[own] or part == "fast":
            wrong.append(name)
    return wrong


def sources(*folders):
    paths = [path for folder in folders for path in (PACKAGE / folder).rglob("*.py")]
    return {path.relative_to(PACKAGE): path.read_text(encoding="utf-8") for path in paths}


def test_imports_point_one_way():
    found = {str(path): wrong_imports(path, text) for path, text in sources("").items()}
    assert len(found) > 100
    assert {path: names for path, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("dataset.py", "from minidata import viz"),
        ("ops/batching.py", "def f():\n    import minidata.school.checks.tasks"),
        ("ops/batching.py", "from minidata.runtime import steps"),
        ("pipeline/stage.py", "from minidata.ops import basics"),
        ("io/csv.py", "from minidata.fast.csv import decode_csv"),
        ("viz/style.py", "from ..school import catalogue"),
        ("school/judge/child.py", "from minidata import tutor"),
        ("school/classroom/kits.py", "from minidata.school.authoring import cells"),
    ],
)
def test_a_wrong_import_is_seen(path, source):
    assert wrong_imports(Path(path), source)


def test_only_the_alias_table_knows_an_old_path():
    old = re.compile(rf"minidata\.({'|'.join(map(re.escape, _moved.MOVED))})\b|MOST_")
    texts = sources("") | {p: p.read_text("utf-8") for p in PACKAGE.parent.glob("course/*/*.ipynb")}
    assert [str(path) for path, text in texts.items() if old.search(text)] == ["_moved.py"]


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
    optional = {"google_crc32c"}  # Windows on Arm has no wheel of it.
    assert tops - sys.stdlib_module_names - optional == {"minidata", "numpy"}
    assert not {f"minidata.{part}" for part in COURSE}.intersection(loaded)


def test_the_library_imports_and_runs_with_the_school_and_the_fast_paths_deleted(tmp_path):
    rewrite(tmp_path / "minidata", {}, leave_out=["school", "fast", "tutor", "cli", "__main__.py"])
    program = """
import importlib, pkgutil, sys
import minidata as md
for module in pkgutil.walk_packages(md.__path__, "minidata."):
    importlib.import_module(module.name)
with md.io.TFRecordWriter("n.tfrecord") as writer:
    for record in md.io.serialize_examples({"n": range(10)}):
        writer.write(record)
batches = md.TFRecordDataset("n.tfrecord").shuffle(3, 42).batch(10).prefetch(1)
spec = {"n": md.io.FixedLenFeature([], md.int64)}
print(*batches.map(lambda b: md.io.parse_example(b, spec)["n"]))
print([name for name in sys.modules if name.startswith(("minidata.fast", "minidata.school"))])
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["[0 3 4 2 1 5 8 6 7 9]", "[]"]


def test_no_algorithm_or_step_mentions_what_the_runtime_applies():
    texts = sources("ops", "pipeline") | {"steps": inspect.getsource(steps)}
    words = re.compile(r"fast.path|replaceable|is_probing|spec_probe|stopped", re.IGNORECASE)
    assert [str(path) for path, text in texts.items() if words.search(text)] == []
    assert "fast" not in inspect.getsource(md.Dataset)


@pytest.mark.parametrize(
    ("method", "generator"),
    {
        "range": "basics.count_up",
        "from_tensor_slices": "slicing.slices",
        "map": "mapping.map_elements",
        "filter": "mapping.filter_elements",
        "flat_map": "mapping.flat_map",
        "interleave": "interleaving.interleave",
        "batch": "batching.batch",
        "padded_batch": "padding.padded_batch",
        "unbatch": "slicing.unbatch",
        "window": "windowing.windows",
        "shuffle": "shuffling.shuffle",
        "repeat": "repeating.repeat",
        "take": "basics.take",
        "skip": "basics.skip",
        "shard": "sharding.shard",
        "concatenate": "basics.concatenate",
        "cache": "caching.cache",
        "prefetch": "threads.prefetch",
    }.items(),
)
def test_two_jumps_lead_from_a_method_to_its_generator(method, generator):
    [step] = re.findall(r"\bsteps\.(\w+)", inspect.getsource(getattr(md.Dataset, method)))
    assert f"{generator}(" in inspect.getsource(getattr(steps, step))


def test_from_generator_names_its_generator_itself():
    assert md.Dataset.from_generator(list, md.int32).stage.step is generating.generated
