"""The names of `0.1.0/names.json`, which is never made again.

A name is `module:attribute`. A default that is written `...` has no stable text, so it need only
exist. `fields` are attributes of instances, and `others` are properties, modules and errors.
"""

import argparse
import inspect
import json
import os
import pkgutil
from inspect import Parameter

import nbformat
import numpy as np
import pytest

import minidata as md
from minidata import exercise
from minidata.cli import main
from minidata.school import catalogue
from minidata.tutor.workspace.updating import prepare
from tests.released.stored import LESSON_OF, NAMES, QUICK_START, RELEASE, notebook_in, python

POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
NAMED = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
# Runs each program in `given` as if it were the first to import minidata, and lists what fails.
EACH_AS_THE_FIRST = """
failed = {}
for program in given:
    for name in [name for name in sys.modules if name.partition(".")[0] == "minidata"]:
        del sys.modules[name]
    try:
        exec(program, {})
    except Exception as error:
        failed[program[:100]] = repr(error)
print(json.dumps(failed))
"""


# The same, without importing the package's own `__init__` each time. Others' modules load once.
EACH_IN_A_FORK = """
import gc, os
exec("\\n".join(given), {})
for name in [name for name in sys.modules if name.partition(".")[0] == "minidata"]:
    del sys.modules[name]
sys.meta_path[:] = [f for f in sys.meta_path if not f.__module__.startswith("minidata")]
import minidata
gc.freeze()
failed = []
for program in given:
    if not os.fork():
        try:
            exec(program, {})
            os._exit(0)
        finally:
            os._exit(1)
    failed += [program] if os.wait()[1] else []
print(json.dumps(failed))
"""


def signature(text):
    return inspect.signature(eval(f"lambda {text[1:-1]}: None", {"dtype": np.dtype}))


def broken_calls(released, present):
    """Yield each way in which a call that fits the released signature no longer means the same."""
    old, new = released.parameters, present.parameters
    places = [name for name, parameter in new.items() if parameter.kind in POSITIONAL]
    kept = set()
    for place, (name, was) in enumerate(old.items()):
        if was.kind in STARRED:
            if was.kind not in {parameter.kind for parameter in new.values()}:
                yield f"{was} is gone"
            elif was.kind == Parameter.VAR_POSITIONAL and len(places) > place:
                yield f"{was} starts later"
            continue
        if was.kind == Parameter.POSITIONAL_ONLY and place < len(places):
            name = places[place]
        elif name not in new or new[name].kind not in NAMED:
            yield f"{name} is gone"
            continue
        kept.add(name)
        default = new[name].default
        if was.kind in POSITIONAL and places[place : place + 1] != [name]:
            yield f"{name} has moved"
        if was.default is not was.empty and default is was.empty:
            yield f"{name} has lost its default"
        elif was.default is not was.empty and was.default is not ...:
            yield from [f"{name} has another default"] if repr(default) != repr(was.default) else []
    for name, parameter in new.items():
        is_required = parameter.default is parameter.empty and parameter.kind not in STARRED
        if is_required and name not in kept:
            yield f"{name} is new and required"


@pytest.mark.parametrize(
    ("present", "is_broken"),
    [
        ("(a, b=1, *, c=2)", False),
        ("(a=0, b=1, c=2, d=3)", False),
        ("(x, b=1, *, c=2)", True),
        ("(a, d=3, b=1, *, c=2)", True),
        ("(a, *, b=1, c=2)", True),
        ("(a, /, b=1, *, c=2)", True),
        ("(a, b, *, c=2)", True),
        ("(a, b=1, *, c=3)", True),
        ("(a, b=1, *, c=2, d)", True),
    ],
)
def test_a_changed_signature_is_seen(present, is_broken):
    assert any(broken_calls(signature("(a, b=1, *, c=2)"), signature(present))) == is_broken


def test_functions_accept_their_released_arguments():
    found = {
        name: list(broken_calls(signature(text), inspect.signature(pkgutil.resolve_name(name))))
        for name, text in NAMES["calls"].items()
    }
    assert {name: breaks for name, breaks in found.items() if breaks} == {}


def test_constants_keep_their_values():
    assert {name: repr(pkgutil.resolve_name(name)) for name in NAMES["values"]} == NAMES["values"]


def test_a_limit_that_is_set_under_its_released_name_takes_effect(monkeypatch, tmp_path):
    path = str(tmp_path / "large.tfrecord")
    with md.io.TFRecordWriter(path) as writer:
        writer.write(bytes(101))
    monkeypatch.setattr(md.io.tfrecord, "MAX_RECORD_BYTES", 100)
    with pytest.raises(md.errors.OpError, match="100"):
        list(md.TFRecordDataset(path))


def test_packages_export_what_they_did():
    pairs = [name.split(":") for name in NAMES["exported"]]
    assert [pair for pair in pairs if pair[1] not in pkgutil.resolve_name(pair[0]).__all__] == []


def test_classes_keep_their_fields():
    def exists(name):
        owner, _, field = name.rpartition(".")
        classes = pkgutil.resolve_name(owner).__mro__
        return any(field in {*vars(each), *inspect.get_annotations(each)} for each in classes)

    assert [name for name in NAMES["fields"] if not exists(name)] == []


def test_modules_and_names_import_in_a_new_process(tmp_path):
    modules = [f"import {module}; {module}" for module in NAMES["modules"]]
    pairs = [name.split(":") for kind in ("calls", "values", "others") for name in NAMES[kind]]
    names = [f"from {module} import {name.split('.')[0]}; {name}" for module, name in pairs]
    programs = [
        "\n".join([QUICK_START, "import minidata as md", *NAMES["attributes"]]),
        "\n".join([*NAMES["imports"], *modules, *names]),
    ]
    assert python(EACH_AS_THE_FIRST, tmp_path, programs) == {}


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_no_import_or_attribute_needs_another_before_it(tmp_path):
    modules = [f"import {module}; {module}" for module in NAMES["modules"]]
    attributes = [f"import minidata as md; {name}" for name in NAMES["attributes"]]
    programs = [QUICK_START, *attributes, *NAMES["imports"], *modules]
    faulty = "import minidata as md; md.school.classroom"  # Only another import would make it work.
    assert python(EACH_IN_A_FORK, tmp_path, [*programs, faulty]) == [faulty]


def test_each_exercise_is_a_slot_at_its_released_place():
    found = {}
    for name, place in NAMES["exercises"].items():
        exercise.plug(name, lambda name=name: name)
        found[place] = pkgutil.resolve_name(place)()
        exercise.restore(name)
    assert found == {place: name for name, place in NAMES["exercises"].items()}


def test_a_new_workspace_has_every_task_in_its_lesson(tmp_path, command, forked_checks):
    list(prepare(tmp_path))
    cells = {
        f"{lesson}:{cell.metadata.nbgrader.grade_id}"
        for lesson in set(LESSON_OF.values())
        for cell in nbformat.read(notebook_in(tmp_path, lesson), 4).cells
        if cell.metadata.get("nbgrader", {}).get("solution")
    }
    retired = {name for lesson in set(LESSON_OF.values()) for name in catalogue.retired(lesson)}
    assert set(NAMES["tasks"]) - cells == {f"{LESSON_OF[name]}:{name}" for name in retired}
    checked = json.loads(command("check", tmp_path, "--json", status=1))["exercises"]
    recorded = json.loads((RELEASE / "check.json").read_bytes())["exercises"].keys() - retired
    assert {name: checked[name]["lesson"] for name in recorded} == {
        name: LESSON_OF[name] for name in recorded
    }


class Accepted(BaseException):
    """Stops a command as soon as its words have been understood."""


@pytest.mark.parametrize("line", NAMES["commands"])
def test_a_released_command_line_is_accepted(line, monkeypatch, tmp_path):
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(*arguments, **options):
        parse(*arguments, **options)
        raise Accepted

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    with pytest.raises(Accepted):
        main(line.split())


def test_the_version_flag_is_accepted(capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["--version"])
    assert capsys.readouterr().out == f"minidata {md.__version__}\n"
