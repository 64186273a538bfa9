"""Let a class grow from cell to cell."""

import inspect
import sys

from minidata.errors import UsageError

# Python puts these into every class.
AUTOMATIC = frozenset({*vars(type("Empty", (), {})), "__firstlineno__", "__static_attributes__"})


def extend(addition: type | None = None) -> type:
    """Add the methods of this class to your earlier class of the same name, and return that one.

    >>> class Greeter:
    ...     def hello(self):
    ...         return "hello"
    >>> @extend
    ... class Greeter:
    ...     def twice(self):
    ...         return [self.hello(), self.hello()]
    >>> Greeter().twice()
    ['hello', 'hello']
    """
    if not isinstance(addition, type):
        raise UsageError("`@tutor.extend` goes above a `class` line, and has no parentheses.")
    name = addition.__name__
    earlier = sys._getframe(1).f_globals.get(name)
    if not isinstance(earlier, type) or earlier.__module__ != addition.__module__:
        raise UsageError(
            f"This notebook has no class `{name}` of yours to extend. Run the cell that first "
            "defines it. That cell has no `@tutor.extend`."
        )
    for key, member in vars(addition).items():
        if key not in AUTOMATIC:
            setattr(earlier, key, member)
            _repoint(member, addition, earlier)
    return earlier


def _repoint(member: object, old: type, new: type) -> None:
    """Make `super()` in a method start from the class that the method has moved to."""
    function = inspect.unwrap(getattr(member, "fget", member))  # type: ignore[arg-type]
    if inspect.isfunction(function) and function.__closure__:
        for name, cell in zip(function.__code__.co_freevars, function.__closure__, strict=True):
            if name == "__class__" and cell.cell_contents is old:
                cell.cell_contents = new
