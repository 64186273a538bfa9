"""A class that grew over several statements becomes one, and means the same."""

import textwrap

import pytest

from minidata.school.own_package.folding import folded
from minidata.school.workspace import code
from tests.school.lessons.designs import run

BOX = "class Box:\n    def one(self):\n        return 1\n"


def fold(text):
    return "\n".join(statement.with_comments for statement in folded(code.statements(text)))


def test_pieces_join_the_class_with_their_comments():
    assert fold(textwrap.dedent('''\
        # About boxes.
        class Box:  # The only class.
          """A box."""

          def one(self):
            return 0  # Wrong.

          def two(self): return 2
        def helper(): return 3
        # Stage two.
        @tutor.extend
        class Box:
            """More."""

            # Mended.
            def one(self):
                return 1  # Right.
        class Box(Box):
            @property
            def three(self):
                return helper()
        # Made apart.
        def make(cls):
            """Make one."""
            return cls()
        Box.new = classmethod(make)
        Box.SIZE = 4  # In metres.
    ''')) == textwrap.dedent('''\
        def helper(): return 3
        # About boxes.
        class Box:  # The only class.
          """A box."""
    ''').replace('  """A', '    """A') + textwrap.indent(textwrap.dedent('''\

        # Stage two.
        # More.
        # Mended.
        def one(self):
            return 1  # Right.

        def two(self): return 2

        @property
        def three(self):
            return helper()

        # Made apart.
        @classmethod
        def new(cls):
            """Make one."""
            return cls()

        SIZE = 4  # In metres.'''), "    ")  # fmt: skip


# Each text leaves a value in `got`. The number is how many `class` statements remain.
CASES = {
    "a class on one line": (
        1,
        "class Box: pass\n@tutor.extend\nclass Box: a = 1; b = 2\ngot = Box.b",
    ),
    "tabs": (
        1,
        BOX + "@tutor.extend\nclass Box:\n\tdef two(self):\n\t\treturn 2\ngot = Box().two()",
    ),
    "a string over several lines": (
        1,
        BOX + 'def text(self):\n    return """a\n  b\nc"""\nBox.text = text\ngot = Box().text()',
    ),
    "a default that is defined between": (
        1,
        BOX
        + "SIZE = 3\n@tutor.extend\nclass Box:\n    def f(self, n=SIZE): return n\ngot = Box().f()",
    ),
    "a subclass between": (
        2,
        BOX + "class Crate(Box): pass\nKINDS = [Crate]\n"
        "@tutor.extend\nclass Box:\n    def two(self): return 2\ngot = KINDS[0]().two()",
    ),
    "an object that a function made between": (
        1,
        BOX + "def make(): return Box()\nbox = make()\nBox.two = lambda self: 2\ngot = box.two()",
    ),
    "super": (
        2,
        BOX + "class Box(Box):\n    def one(self): return super().one() + 1\ngot = Box().one()",
    ),
    "a member that is an object of the class": (
        2,
        BOX + "@tutor.extend\nclass Box:\n    EMPTY = Box()\ngot = Box.EMPTY.one()",
    ),
    "a global with a member's name": (
        2,
        BOX
        + "one = 5\n@tutor.extend\nclass Box:\n    def f(self, n=one): return n\ngot = Box().f()",
    ),
    "a function that others call too": (
        1,
        BOX + "def two(self): return 2\nBox.two = two\ngot = Box().two() + two(None)",
    ),
    "a function that calls itself": (
        1,
        BOX + "def up(self, n): return n and up(self, n - 1) + 1\nBox.f = up\ngot = Box().f(3)",
    ),
    "a replaced member that another was made from": (
        1,
        BOX + "    first = one\n@tutor.extend\nclass Box:\n    def one(self): return 9\n"
        "got = Box().first(), Box().one()",
    ),
    "a property and its setter": (
        1,
        BOX + "@tutor.extend\nclass Box:\n    @property\n    def one(self): return self.n\n"
        "    @one.setter\n    def one(self, n): self.n = n\nb = Box()\nb.one = 7\ngot = b.one",
    ),
    "an assignment that a later piece replaces": (
        2,
        BOX + "Box.two = Box.one\n@tutor.extend\nclass Box:\n    def two(self): return 2\n"
        "got = Box().two()",
    ),
    "the name of a method that is no ASCII": (
        1,
        BOX + "def größe(self): return 'é'\nBox.maß = größe\ngot = Box().maß()",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_meaning_is_kept_without_minidata(case):
    classes, text = CASES[case]
    result = fold(text)
    assert run(result)["got"] == run(f"from minidata import tutor\n{text}")["got"]
    assert result.count("class ") == classes, result
