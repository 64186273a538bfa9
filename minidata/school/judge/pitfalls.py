"""Find a line in a failed answer that is valid Python, but seldom means what its author meant."""

import ast
import inspect
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

GIVE_A_NEW_VALUE = {
    *("astype", "reshape", "transpose", "encode", "decode", "strip", "union", "intersection"),
    *("batch", "filter", "interleave", "prefetch", "repeat", "shuffle", "skip", "take"),
}
GIVE_NONE = {"append", "extend", "fill", "reverse", "sort", "update"}


def pitfall_in(answer: Any) -> str:
    """Quote the first such line, and say what Python does with it. Return "" if there is none."""
    for subject in answer.values() if isinstance(answer, Mapping) else [answer]:
        try:
            text = textwrap.dedent(inspect.getsource(subject))
            tree = ast.parse(text)
        except (OSError, TypeError, SyntaxError, ValueError):  # Not every answer has a source.
            continue
        if found := min(_pitfalls(tree), default=None):
            number, meaning = found
            return f"Look at `{text.splitlines()[number - 1].strip()}`: {meaning}"
    return ""


def _pitfalls(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.expr | ast.ExceptHandler) and (why := _meaning(node)):
            yield node.lineno, why
        if isinstance(node, ast.For | ast.While) and len(node.body) > 1:
            goes_on = any(isinstance(part, ast.Continue) for part in ast.walk(node))
            if isinstance(node.body[-1], ast.Return) and not goes_on:
                yield node.body[-1].lineno, "it is inside the loop, so there is no second round."
        if isinstance(node, ast.FunctionDef):
            for before, after in zip(node.body, node.body[1:], strict=False):
                if isinstance(before, ast.Return) and not isinstance(after, ast.Raise):
                    yield after.lineno, "it comes after a `return`, so it never runs."


def _meaning(node: ast.AST) -> str:
    match node:
        case ast.BinOp(ast.Constant(2), ast.BitXor()):
            return "`^` is XOR. A power is written `**`."
        case ast.Expr(ast.Name() | ast.Attribute()):
            return (
                "this does nothing. A result needs `return` or `yield` before it. If you mean to "
                "call a function, add parentheses."
            )
        case ast.Expr(ast.Compare(ops=[ast.Eq()])):
            return "`==` only compares. To assign, write `=`."
        case ast.Expr(ast.BinOp()):
            return "this computes a value, but does not store it."
        case ast.Expr(call) if (name := _method(call)) in GIVE_A_NEW_VALUE:
            return f"`{name}` returns a new value, and this line does not store it."
        case ast.Assign(value=call) | ast.Return(ast.Call() as call) if _method(call) in GIVE_NONE:
            return f"`{_method(call)}` changes its object, and returns `None`."
        case ast.BoolOp(ast.Or(), [ast.Compare(), ast.Constant(value)]) if value:
            return f"`or {value!r}` is always true. Each side of `or` needs a whole comparison."
        case ast.ExceptHandler(ast.BoolOp(ast.Or())):
            return "this catches only the first error. Name them in a tuple."
    return ""


def _method(node: ast.AST) -> str:
    """Name the method that is called, unless it may be a function of NumPy or of `random`."""
    match node:
        case ast.Call(ast.Attribute(owner, name)):
            is_other = ast.unparse(owner).endswith(("np", "numpy", "rng", "random", "self"))
            return "" if is_other else name
    return ""
