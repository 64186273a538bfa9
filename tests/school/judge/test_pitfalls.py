"""A failed answer is told of a line that cannot mean what it seems to. A passed one is not."""

import pytest

from minidata import tutor
from minidata.school.judge.pitfalls import pitfall_in
from tests.school.lessons.designs import run


@pytest.mark.parametrize(
    "body, says",
    [
        ("return x & (2^64 - 1)", "is XOR"),
        ("x.close", "add parentheses"),
        ("x", "A result needs `return`"),
        ("x == 1", "only compares"),
        ("x + 1", "does not store it"),
        ("x.reshape(2)", "`reshape` returns a new value"),
        ("x = x.append(1)", "returns `None`"),
        ("return x == 2 or 5", "`or 5` is always true"),
        ("try: x()\n    except TypeError or ValueError: pass", "only the first error"),
        ("for y in x:\n        print(y)\n        return y", "`return y`: it is inside the loop"),
        ("return x\n    x += 1", "`x += 1`: it comes after"),
    ],
)
def test_a_pitfall_is_quoted(body, says):
    assert says in pitfall_in(run(f"def f(x):\n    {body}\n")["f"])


@pytest.mark.parametrize("body", ["rng.shuffle(x)", "x = np.append(x, 1)", "return x or 5"])
def test_a_sound_line_is_not(body):
    assert not pitfall_in(run(f"def f(x):\n    {body}\n")["f"])


def test_only_a_failed_answer_is_told():
    for stop, is_told in ("count", False), ("1", True):
        text = f"def f(images, count):\n    count + 1\n    return images[:{stop}]\n"
        report = tutor.judge("first_images", run(text)["f"])
        assert report.passed != is_told
        assert ("Look at `count + 1`" in str(report)) == is_told
