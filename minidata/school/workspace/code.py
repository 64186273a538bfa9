"""What a cell's code defines and uses, found without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
WRITEFILE = re.compile(r"""\s*%%(?:write)?file +(-a +|--append +)?["']?(.+?)["']? *\n(.*)""", re.S)
RUN_AS_WRITTEN = ("time", "capture", "prun")  # Magics whose code binds names in the notebook.
Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement, with the global names that it binds and that it reads."""

    node: ast.stmt
    text: str
    binds: frozenset[str]
    reads: frozenset[str]
    above: tuple[str, ...]  # The lines of comment between it and the statement before.
    after: str  # The comment at the end of its last line.

    @property
    def with_comments(self) -> str:
        return "\n".join([*self.above, self.text + self.after])

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, Function | ast.ClassDef)

    @cached_property
    def run_at_once(self) -> list[ast.AST]:
        """Its nodes in the order in which they run, without the bodies of functions."""
        return list(in_running_order(self.node))

    @cached_property
    def reads_at_once(self) -> frozenset[str]:
        """The names that must have a value before it runs. A loop's own variable is none."""
        read, stored = set[str](), set[str]()
        for node in self.run_at_once:
            if isinstance(node, ast.AugAssign):
                read |= {getattr(node.target, "id", "")} - stored - {""}
            elif isinstance(node, ast.Name) and node.id not in stored:
                (stored if isinstance(node.ctx, ast.Store) else read).add(node.id)
        if "tutor.extend" in map(dotted, getattr(self.node, "decorator_list", [])):
            read |= self.binds
        return frozenset(read)

    @cached_property
    def reads_when_called(self) -> frozenset[str]:
        """The names that its functions look up, each time that they are called."""
        functions = [node for node in self.run_at_once if isinstance(node, Function | ast.Lambda)]
        return self.reads & {getattr(n, "id", "") for f in functions for n in ast.walk(f)}


def statements(source: str) -> tuple[Statement, ...]:
    """Split a cell into statements, as IPython reads it. A syntax error gives none.

    >>> [(set(s.binds), set(s.reads)) for s in statements("%time y = 1\\ndef f(x): return x + y")]
    [({'y'}, set()), ({'f'}, {'y'})]
    """
    return _read(source)[0]


def syntax_error(source: str) -> str:
    """Say why a cell cannot be run, or return "" if it can.

    >>> syntax_error("x = 1\\nif x\\n    pass")
    "SyntaxError: expected ':', in the line `if x`"
    """
    return _read(source)[1]


def written_file(source: str) -> tuple[str, str, bool] | None:
    """Return the path and the text of a `%%writefile` cell, and whether it appends."""
    found = WRITEFILE.fullmatch(source)
    return (found[2], found[3].removesuffix("\n") + "\n", bool(found[1])) if found else None


def magic(statement: Statement) -> tuple[str, str]:
    """Return the name and the last argument of a statement that was a magic, such as `%run x`."""
    match statement.node:
        case ast.Expr(ast.Call(called, [ast.Constant(str(name)), *_, ast.Constant(str(last))])):
            if getattr(called, "attr", "") in ("run_line_magic", "run_cell_magic"):
                return name, last
    return "", ""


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


def dotted(node: ast.AST) -> str:
    """Return `a.b.c` for an expression of that form, and "" for any other."""
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def in_running_order(top: ast.AST) -> Iterator[ast.AST]:
    """Yield a node and those that run when it does: a value comes before what it is stored in."""
    waiting = [top]
    while waiting:
        yield (node := waiting.pop())
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, Function):
            children = [node.args, *node.decorator_list, *filter(None, [node.returns])]
        elif isinstance(node, ast.Lambda):
            children = [node.args]
        elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            children.reverse()
        elif isinstance(node, ast.For | ast.comprehension):
            children[:2] = node.iter, node.target
        elif hasattr(node, "generators"):
            children.sort(key=lambda child: not isinstance(child, ast.comprehension))
        waiting += reversed(children)


@lru_cache(maxsize=4096)
def _read(source: str) -> tuple[tuple[Statement, ...], str]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return _split(source), ""
        except UNPARSABLE:
            # Slow to load, and most cells are plain Python.
            from IPython.core.inputtransformer2 import TransformerManager

        try:
            python = TransformerManager().transform_cell(source)
            return tuple(part for whole in _split(python) for part in _unwrapped(whole)), ""
        except SyntaxError as error:
            line = f", in the line `{error.text.strip()[:200]}`" if error.text else ""
            return (), f"{type(error).__name__}: {error.msg}{line}"
        except Exception as error:  # IPython would show it, and not run the cell.
            return (), f"{type(error).__name__}: {error}"


def _unwrapped(statement: Statement) -> tuple[Statement, ...]:
    name, text = magic(statement)
    return statements(text) if name in RUN_AS_WRITTEN else (statement,)


def _split(text: str) -> tuple[Statement, ...]:
    lines, nodes = text.encode().split(b"\n"), ast.parse(text).body
    ends = [0, *(node.end_lineno or 0 for node in nodes)]
    return tuple(_statement(node, lines, free) for node, free in zip(nodes, ends, strict=False))


def _statement(node: ast.stmt, lines: list[bytes], free: int) -> Statement:
    """Cut a statement out of a cell's lines. Those from `free` on belong to no earlier one."""
    decorators = getattr(node, "decorator_list", [])
    start = (decorators[0] if decorators else node).lineno - 1
    own = lines[start : node.end_lineno]
    own[-1], rest = own[-1][: node.end_col_offset], own[-1][node.end_col_offset :].decode()
    own[0] = own[0][0 if decorators else node.col_offset :]
    text = b"\n".join(own).decode()
    table = symtable.symtable(text, "<cell>", "exec")
    bound = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
    read = {s.get_name() for s in _globals(table) if s.is_referenced()}
    if isinstance(node, ast.AugAssign):
        read |= bound
    above = tuple(line.decode() for line in lines[free:start] if line.startswith(b"#"))
    after = rest.rstrip() if rest.lstrip().startswith("#") else ""
    return Statement(node, text, frozenset(bound), frozenset(read), above, after)


def _globals(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (symbol for symbol in table.get_symbols() if symbol.is_global())
    for child in table.get_children():
        yield from _globals(child)
