"""What a cell's code defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

MAGIC = re.compile(r"^([ \t]*)(?:[%!?].*|[\w.]+\?{1,2})$", re.MULTILINE)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Statement:
    """One top-level statement, with the global names that it binds and that it reads."""

    node: ast.stmt
    text: str
    binds: frozenset[str]
    reads: frozenset[str]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


@lru_cache(maxsize=1024)
def statements(source: str) -> tuple[Statement, ...]:
    """Split a cell into statements, leaving out IPython's magics. A syntax error gives none.

    >>> [(set(s.binds), set(s.reads)) for s in statements("%time 1\\ndef f(x): return x + y")][1]
    ({'f'}, {'y'})
    """
    for text in (source, MAGIC.sub(r"\1pass", source)):
        try:
            with warnings.catch_warnings(action="ignore"):
                lines = text.encode().split(b"\n")
                return tuple(_statement(node, lines) for node in ast.parse(text).body)
        except UNPARSABLE:
            continue
    return ()


def binds(source: str) -> set[str]:
    return {name for statement in statements(source) for name in statement.binds}


def reads(source: str) -> set[str]:
    return {name for statement in statements(source) for name in statement.reads}


def definitions(source: str) -> str:
    """Keep only the imports, functions and classes."""
    return "\n\n".join(s.text for s in statements(source) if s.is_import or s.is_definition)


def without(source: str, names: Collection[str]) -> str:
    """Drop the statements that bind any of these names."""
    return "\n\n".join(s.text for s in statements(source) if s.binds.isdisjoint(names))


def _statement(node: ast.stmt, lines: list[bytes]) -> Statement:
    decorators = getattr(node, "decorator_list", [])
    own = lines[(decorators[0] if decorators else node).lineno - 1 : node.end_lineno]
    own[-1] = own[-1][: node.end_col_offset]
    own[0] = own[0][0 if decorators else node.col_offset :]
    text = b"\n".join(own).decode()
    table = symtable.symtable(text, "<cell>", "exec")
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    read = {s.get_name() for s in _globals(table) if s.is_referenced()}
    if isinstance(node, ast.AugAssign):
        read |= bound
    return Statement(node, text, frozenset(bound), frozenset(read))


def _globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
    for child in table.get_children():
        yield from _globals(child)
