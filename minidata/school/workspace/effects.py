"""Which values a statement may change in place, as `table.append(1)` and `fill(table)` do.

It is a reading of the text, so it errs towards yes. An experiment that only shows a value is a no.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence

from minidata.school.workspace.code import Function, Statement, dotted

SHOWING = ("print", "display", "help", "type", "len", "repr", "list", "sorted", "viz", "plt")
CHANGING_METHODS = ("append", "extend", "add", "update", "pop", "popleft", "setdefault", "write")
MAX_DEPTH = 50  # Of calls that are followed.
ARGUMENTS = "*"  # Among the names that a function changes, this stands for what it is given.


class Effects:
    """The effects of the statements of one notebook, whose functions it follows by name."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._modules = {name for s in statements if s.is_import for name in s.binds}
        self._defined = {name for s in statements if s.is_definition for name in s.binds}
        self._data = {
            name for s in statements if not (s.is_import or s.is_definition) for name in s.binds
        }
        self._views = _views(node for s in statements for node in s.run_at_once)
        self._functions: dict[str, list[Function]] = defaultdict(list)
        for statement in statements:
            for node in statement.run_at_once:
                if isinstance(node, Function):
                    self._functions[node.name].append(node)
        self._of_function: dict[str, set[str]] = {}
        self._depth = 0

    def changed_by(self, statement: Statement) -> set[str]:
        """Return the global names whose values a statement may change without binding them."""
        node = statement.node
        if isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and _is_showing(node.value)):
            return set()
        changed = _with_viewed(self._changed(statement.run_at_once, self._data), self._views)
        changed -= self._modules - self._data - self._defined
        calls = [n.func for n in statement.run_at_once if isinstance(n, ast.Call)]
        return changed | {_root(called) for called in calls if dotted(called).endswith(".seed")}

    def _changed(self, nodes: Iterable[ast.AST], data: set[str]) -> set[str]:
        """Return the names that these nodes change. A call may change any of `data`."""
        changed = set[str]()
        for node in nodes:
            match node:
                case ast.Subscript(ctx=how) | ast.Attribute(ctx=how):
                    changed |= set() if isinstance(how, ast.Load) else {_root(node)}
                case ast.Global(names):
                    changed |= set(names)
                case ast.Call(ast.Name("setattr"), [target, *_]):
                    changed.add(_root(target))
                case ast.Call(ast.Attribute(owner, method)) if method in CHANGING_METHODS:
                    changed |= {_root(owner)} & data
            match node:
                case ast.Expr(ast.Call() as call) | ast.withitem(ast.Call() as call):
                    if not _is_showing(call):  # Its result is dropped: it is there for its effect.
                        changed |= (_given_to(call) & data) | self._of_call(call, call.func)
                case ast.Call(ast.Name() as called):
                    changed |= self._of_call(node, called)
            for decorator in getattr(node, "decorator_list", []):
                called = getattr(decorator, "func", decorator)
                changed |= self._of_call(decorator, called)
                changed |= {_root(called)} if isinstance(called, ast.Attribute) else set()
            if isinstance(node, ast.ClassDef) and "__init_subclass__" in self._functions:
                changed |= {_root(base) for base in node.bases} | self._of("__init_subclass__")
        return changed - {""}

    def _of_call(self, call: ast.AST, called: ast.AST) -> set[str]:
        """Return what a call of one of the notebook's own functions or methods changes."""
        changed = self._of(dotted(called).rpartition(".")[2])
        if ARGUMENTS in changed:
            return (changed - {ARGUMENTS}) | _given_to(call)
        return changed

    def _of(self, name: str) -> set[str]:
        if name not in self._of_function and self._depth < MAX_DEPTH:
            self._of_function[name] = found = set()  # A function may call itself.
            self._depth += 1
            for function in self._functions.get(name, []):
                nodes = list(ast.walk(function))
                parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
                declared = {n for node in nodes if isinstance(node, ast.Global) for n in node.names}
                changed = self._changed(nodes, self._data | parameters)
                changed = _with_viewed(changed, _views(nodes))
                found |= changed - parameters - (_locals(nodes) - declared)
                found |= {ARGUMENTS} if changed & parameters else set()
            self._depth -= 1
        return self._of_function.get(name, set())


def _is_showing(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and _root(node.func) in SHOWING


def _root(node: ast.AST) -> str:
    """Return `a` for `a.b[0].c`, and "" for a new value."""
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _given_to(call: ast.AST) -> set[str]:
    """Return the names of a call's arguments, and of the object whose method it is."""
    if not isinstance(call, ast.Call):
        return set()
    owner = [call.func] if isinstance(call.func, ast.Attribute) else []
    return {_root(part) for part in (*owner, *call.args, *(k.value for k in call.keywords))}


def _locals(nodes: Iterable[ast.AST]) -> set[str]:
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def _views(nodes: Iterable[ast.AST]) -> dict[str, set[str]]:
    """Map `row` to `table` after `row = table[0]` or `for row in table`."""
    views = defaultdict(set)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if _root(value):
                views[name].add(_root(value))
            case ast.For(target, source) | ast.comprehension(target, source):
                for name in _locals(ast.walk(target)):
                    views[name] |= {_root(source), *_given_to(source)} - {""}
    return views


def _with_viewed(names: set[str], views: dict[str, set[str]]) -> set[str]:
    waiting, found = list(names), set(names)
    while waiting:
        new = views.get(waiting.pop(), set()) - found
        waiting += new
        found |= new
    return found
