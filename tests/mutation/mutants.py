"""Every version of a function that has one small fault.

mutmut and Cosmic Ray rewrite files and rerun a test suite. A check needs one function's text, and
faults that neither plants: dropped statements and swapped arguments.
"""

import ast
import copy
from collections import Counter

COMPARISONS = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
OPPOSITES = [
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.FloorDiv, ast.Mod),
    (ast.LShift, ast.RShift),
    (ast.BitAnd, ast.BitOr),
    (ast.And, ast.Or),
]
OPERATORS = (
    dict(OPPOSITES) | {b: a for a, b in OPPOSITES} | {ast.BitXor: ast.BitOr, ast.Pow: ast.Mult}
)
NAMES = {"min": "max", "max": "min", "any": "all", "all": "any"}
COUNTED = {"range", "islice"}


def mutants(text):
    """Yield (description, text) for each mutant of the functions and classes in `text`."""
    tree = ast.parse(text)
    texts, descriptions = {ast.unparse(tree)}, Counter()
    defined = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    for holder, field, index in [place for node in defined for place in _places(node)]:
        siblings = getattr(holder, field)
        node = siblings if index is None else siblings[index]
        for fault in _faults(node):
            _put(holder, field, index, fault)
            mutant = ast.unparse(ast.fix_missing_locations(tree))
            _put(holder, field, index, node)
            if mutant not in texts:
                texts.add(mutant)
                description = f"{_head(node)} -> {_head(fault)}"
                descriptions[description] += 1
                again = descriptions[description]
                yield description + (f" (#{again})" if again > 1 else ""), mutant


def _places(node):
    """Yield where each child sits, but for docstrings, annotations and the wording of errors."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns") or isinstance(node, ast.Raise | ast.arguments):
            continue
        for index, child in enumerate(value) if isinstance(value, list) else [(None, value)]:
            docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
            if isinstance(child, ast.AST) and not docstring:
                yield node, field, index
                yield from _places(child)


def _faults(node):
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for other in COMPARISONS[type(op)]:
                    yield _with(node, ops=[*ops[:i], other(), *ops[i + 1 :]])
        case ast.BinOp(op=op) | ast.AugAssign(op=op) if type(op) in OPERATORS:
            yield _with(node, op=OPERATORS[type(op)]())
        case ast.BoolOp(op=op, values=values):
            yield _with(node, op=OPERATORS[type(op)]())
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.If() | ast.IfExp():
            yield from (_with(node, test=ast.Constant(flag)) for flag in (True, False))
        case ast.While():
            yield ast.If(node.test, node.body, [])
        case ast.comprehension(ifs=[_, *_]):
            yield _with(node, ifs=[])
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
        case ast.Name(id=name) if name in NAMES:
            yield _with(node, id=NAMES[name])
        case ast.Slice():
            for side in "lower", "upper":
                if bound := getattr(node, side):
                    yield from (_with(node, **{side: near}) for near in _off_by_one(bound))
        case ast.Call(func=function, args=args):
            name = getattr(function, "id", None)
            for i in range(len(args) - 1):
                yield _with(node, args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
            if name == "len":
                yield from _off_by_one(node)
            if name in COUNTED:
                yield from (_with(node, args=[*args[:-1], n]) for n in _off_by_one(args[-1]))


def _off_by_one(node):
    if isinstance(node, ast.Constant | ast.Starred):
        return []
    return [ast.BinOp(node, op(), ast.Constant(1)) for op in (ast.Add, ast.Sub)]


def _with(node, **changes):
    changed = copy.copy(node)
    vars(changed).update(changes)
    return changed


def _put(holder, field, index, node):
    if index is None:
        setattr(holder, field, node)
    else:
        getattr(holder, field)[index] = node


def _head(node):
    return ast.unparse(node).strip().split("\n")[0]
