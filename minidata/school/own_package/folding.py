"""Make one class of a class that grew over several cells. Its text is moved, never rewritten."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from minidata.school.workspace import code
from minidata.school.workspace.code import Statement

INDENT = "    "
EXTEND = "tutor.extend", "extend"
WRAPPERS = "staticmethod", "classmethod", "property"


@dataclass(frozen=True)
class Member:
    """A statement of a class's body, with the comments and blank lines above it, not indented."""

    text: str

    @property
    def binds(self) -> set[str]:
        return code.binds(self.text)

    @property
    def needs(self) -> set[str]:
        """The names that must have a value when the class is made. Annotations can wait."""
        return {name for s in code.statements(self.text) for name in _needs(s)}

    @property
    def is_filler(self) -> bool:
        return self.text.strip() in ("pass", "...")


@dataclass(frozen=True)
class Piece:
    """What a statement adds to a class."""

    owner: str
    members: list[Member]
    absorbs: Statement | None = None  # A function that becomes a method.


def folded(statements: Iterable[Statement]) -> list[Statement]:
    """Move each addition to a class into its body, wherever that keeps the meaning."""
    done, waiting = list[Statement](), list(statements)
    while waiting:
        statement = waiting.pop(0)
        piece = _piece(statement, done, waiting)
        done = (piece and _with_piece(done, piece)) or [*done, *standing_alone(statement)]
    return done


def standing_alone(statement: Statement) -> Sequence[Statement]:
    """Spell out what `@tutor.extend` does, so that the statement needs no minidata."""
    if not (isinstance(statement.node, ast.ClassDef) and _extends(statement.node)):
        return [statement]
    owner, members = statement.node.name, _members(statement)
    names = sorted({name for member in members for name in member.binds})
    holder = f"_{owner}_{'_'.join(names[:1])}"
    moves = [f'{owner}.{name} = vars({holder})["{name}"]' for name in names]
    text = _class_text([*statement.above, f"class {holder}:"], members)
    return code.statements("\n".join([text, *moves]))


def annotated(statement: Statement) -> list[ast.Name]:
    """List the names in the annotations that are evaluated when a statement runs."""
    fields = (getattr(n, f, None) for n in statement.run_at_once for f in ("annotation", "returns"))
    return [n for field in fields if field for n in ast.walk(field) if isinstance(n, ast.Name)]


def _needs(statement: Statement) -> set[str]:
    can_wait = annotated(statement)
    names = (n for n in statement.run_at_once if isinstance(n, ast.Name) and n not in can_wait)
    return {name.id for name in names} & statement.reads_at_once


def _extends(node: ast.ClassDef) -> bool:
    return any(code.dotted(decorator) in EXTEND for decorator in node.decorator_list)


def _piece(statement: Statement, before: list[Statement], after: list[Statement]) -> Piece | None:
    match statement.node:
        case ast.ClassDef(name, bases, keywords, _, decorators) as node:
            inherits = list(map(code.dotted, bases)) == [name] and not (keywords or decorators)
            if (_extends(node) and len(decorators) == 1) or (
                inherits and "super" not in statement.reads
            ):
                return Piece(name, _added_members(statement, node))
        case ast.Assign([ast.Attribute(ast.Name(owner), attribute)], value):
            call = None
            if isinstance(value, ast.Call) and code.dotted(value.func) in WRAPPERS:
                call = value
            name = code.dotted(call.args[0] if call and len(call.args) == 1 else value)
            function = _last_binder(before, name)
            is_shared = any(name in other.reads for other in (*before, *after))
            if not function or not isinstance(function.node, ast.FunctionDef) or is_shared:
                line = statement.text.partition(".")[2].lstrip() + statement.after
                return Piece(owner, [Member("\n".join([*statement.above, line]))])
            renamed = re.sub(rf"(?m)^def\s+{name}\b", f"def {attribute}", function.text, count=1)
            comments = [*function.above, *statement.above, statement.after.strip()]
            wrapper = f"@{code.dotted(call.func)}" if call else ""
            lines = filter(None, [*comments, wrapper, renamed + function.after])
            return Piece(owner, [Member("\n".join(lines))], absorbs=function)
    return None


def _added_members(statement: Statement, node: ast.ClassDef) -> list[Member]:
    """The class has its docstring already, so that of an addition becomes a comment."""
    members, comments = _members(statement), list(statement.above)
    if docstring := ast.get_docstring(node):
        comments += [f"# {line}".rstrip() for line in docstring.splitlines()]
        members = members[1:]
    members = [member for member in members if not member.is_filler]
    if members and comments:
        members[0] = Member("\n".join([*comments, members[0].text.lstrip("\n")]))
    return members


def _with_piece(statements: list[Statement], piece: Piece) -> list[Statement] | None:
    """Move the class down to its piece, and with it what cannot stand above the class."""
    statements = [statement for statement in statements if statement is not piece.absorbs]
    whole = _last_binder(statements, piece.owner)
    if whole is None or not isinstance(whole.node, ast.ClassDef):
        return None
    place = statements.index(whole)
    above, below, late = statements[:place], list[Statement](), {piece.owner}
    for statement in statements[place + 1 :]:
        if late.isdisjoint(statement.binds | _may_read(statement, statements)):
            above.append(statement)
        else:
            below.append(statement)
            late |= statement.binds
    members, added = _members(whole), set[str]()
    # In the class's body, a name would mean the member, where the piece meant the global.
    out_of_reach = late | {name for member in members for name in member.binds}
    for member in piece.members:
        if (member.needs - added) & out_of_reach or member.binds & _attributes_set(below):
            return None
        members = _with_member(members, member, may_move_up=not member.needs & added)
        added |= member.binds
    text = _class_text([*whole.above, _header(whole)], members)
    return [*above, *code.statements(text), *below]


def _with_member(members: list[Member], new: Member, may_move_up: bool) -> list[Member]:
    """Put a member in the place of the one that it replaces, or else at the end."""
    spaced = Member("\n" + new.text.lstrip("\n"))
    same = [n for n, member in enumerate(members) if new.binds and member.binds == new.binds]
    if len(same) == 1 and may_move_up and not any(m.needs & new.binds for m in [*members, new]):
        return [*members[: same[0]], spaced, *members[same[0] + 1 :]]
    return [*(member for member in members if not member.is_filler), spaced]


def _last_binder(statements: list[Statement], name: str) -> Statement | None:
    return next((statement for statement in reversed(statements) if name in statement.binds), None)


def _may_read(statement: Statement, statements: list[Statement]) -> set[str]:
    """Return the names that a statement reads as it runs, also through the functions it calls."""
    names, count = set(statement.reads_at_once), 0
    while not statement.is_definition and count < len(names):
        count = len(names)
        names.update(*(other.reads for other in statements if other.binds & names))
    return names


def _attributes_set(statements: list[Statement]) -> set[str]:
    nodes = (node for statement in statements for node in statement.run_at_once)
    return {n.attr for n in nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}


def _parts(statement: Statement) -> tuple[str, str]:
    """Cut a class into its header, and its body without indentation."""
    text = statement.text + statement.after
    node = ast.parse(text).body[0]
    assert isinstance(node, ast.ClassDef)
    first, lines = node.body[0], text.split("\n")
    start = min(each.lineno for each in [first, *getattr(first, "decorator_list", [])]) - 1
    indent = lines[first.lineno - 1].encode()[: first.col_offset].decode()
    if indent.strip():  # The body stands on the line of the header.
        lines[start : start + 1] = indent.rstrip(), lines[start].removeprefix(indent)
        return "\n".join(lines[: start + 1]), "\n".join(lines[start + 1 :])
    while lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    return "\n".join(lines[:start]), "\n".join(_reindented(text, indent, "")[start:])


def _header(statement: Statement) -> str:
    return _parts(statement)[0]


def _members(statement: Statement) -> list[Member]:
    body = _parts(statement)[1]
    nodes, lines = ast.parse(body).body, body.split("\n")
    # Statements that share a line stay together.
    starts = {node.lineno for node in nodes if node.col_offset}
    ends = [node.end_lineno for node in nodes[:-1] if node.end_lineno not in starts]
    spans = zip([0, *ends], [*ends, len(lines)], strict=True)
    return [Member("\n".join(lines[start:end])) for start, end in spans]


def _class_text(head: list[str], members: list[Member]) -> str:
    body = "\n".join(member.text for member in members).lstrip("\n")
    return "\n".join([*head, *_reindented(body, "", INDENT)])


def _reindented(text: str, old: str, new: str) -> list[str]:
    """Exchange the start of each line, unless it lies inside a string that is no docstring."""
    nodes = list(ast.walk(ast.parse(text)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = {node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr)}
    inside = {n for s in strings - docstrings for n in range(s.lineno, s.end_lineno or 0)}
    return [
        new + line.removeprefix(old) if line and number not in inside else line
        for number, line in enumerate(text.split("\n"))
    ]
