"""The Python files of a learner's package, made from the statements of their notebook."""

import ast
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from minidata.school.own_package import folding
from minidata.school.own_package.layout import TESTS, Layout
from minidata.school.workspace import code, extraction, imports
from minidata.school.workspace.code import Statement

DEPENDENCIES = {"numpy", "pytest"}
# The names that each module is meant to hold, or patterns for them.
MODULES = {
    "dataset": ["Dataset"],
    "records": ["masked_crc", "DataLossError", "TFRecordDataset", "TFRecordWriter"],
    "example": ["parse_example", "serialize_example"],
    "training": ["train"],
    TESTS: ["test_*"],
}
DOCSTRINGS = {
    "__init__": "A small tf.data, in NumPy.",
    "dataset": "Pipelines of elements, read one pass at a time.",
    "records": "The records of a TFRecord file.",
    "example": "Examples: named lists of values, as the bytes of a record.",
    "training": "A model that learns from a file of Examples.",
    TESTS: "What the package promises.",
}


@dataclass(frozen=True)
class Code:
    """What a learner wrote: statements in their order, and the files of `%%writefile` cells."""

    statements: Sequence[Statement]
    files: Mapping[str, str]


@dataclass(frozen=True)
class Package:
    name: str
    files: dict[str, str]  # By their paths in the project's folder.

    @property
    def has_tests(self) -> bool:
        return tests_path(self.name) in self.files

    @property
    def foreign(self) -> set[str]:
        """The other packages that it imports, and that are no dependencies of it."""
        texts = (text for path, text in self.files.items() if path.endswith(".py"))
        found = {module.partition(".")[0] for text in texts for module in _imported(text)}
        return found - {self.name, *DEPENDENCIES, *sys.stdlib_module_names}


def tests_path(name: str) -> str:
    return f"tests/test_{name}.py"


def tidy(name: str, source: Code) -> Package:
    """Merge each class, and spread the code over modules."""
    return _package(name, Code(folding.folded(source.statements), source.files), MODULES)


def plain(name: str, source: Code) -> Package:
    """Keep the code in the notebook's order, in one module beside the tests."""
    statements = [part for whole in source.statements for part in folding.standing_alone(whole)]
    together = [each for module in MODULES if module != TESTS for each in MODULES[module]]
    modules = {"dataset": together, TESTS: MODULES[TESTS]}
    return _package(name, Code(statements, source.files), modules)


def _package(name: str, source: Code, modules: Mapping[str, Sequence[str]]) -> Package:
    # A module that the learner wrote out keeps its name, and ours gives way.
    taken = {PurePosixPath(path).parts[0].removesuffix(".py") for path in source.files} - {TESTS}
    kinds = {f"{kind}_core" if kind in taken else kind: kind for kind in modules}
    bound = {each for statement in source.statements for each in statement.binds}
    wishes = {
        module: {each for each in bound if any(fnmatchcase(each, p) for p in modules[kind])}
        for module, kind in kinds.items()
    }
    layout = Layout(source.statements, wishes)
    files = {
        f"{name}/{path}": extraction.in_package(text, source.files) if path[-3:] == ".py" else text
        for path, text in source.files.items()
    }
    for module in layout.modules:
        path = tests_path(name) if module == TESTS else f"{name}/{module}.py"
        files[path] = _module(kinds[module], layout.text(module, name, source.files))
    lines = (extraction.in_package(line, source.files) for line in layout.imports_of(layout.public))
    names = (f'"{each}"' for each in sorted(layout.public, key=imports.name_order))
    front = f"{imports.import_block(lines)}\n\n{imports.listing('__all__ =', names, '[]')}\n"
    return Package(name, files | {f"{name}/__init__.py": _module("__init__", front)})


def _module(kind: str, text: str) -> str:
    return f'"""{DOCSTRINGS[kind]}"""\n\n{text}'


def _imported(text: str) -> list[str]:
    found = []
    for node in (node for statement in code.statements(text) for node in ast.walk(statement.node)):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            found.append(node.module or "")
    return found
