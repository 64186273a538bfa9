"""Say what an error in the learner's code means, as far as the error and its frames tell."""

import dis
import inspect
import re
import sys
import traceback
from itertools import pairwise
from types import FrameType
from typing import Any

from minidata.exercise import UnsolvedError
from minidata.school.checks.ownership import NOT_THE_LEARNERS, OURS
from minidata.school.checks.showing import Words, show, show_call

Frames = list[tuple[FrameType, int]]

UNANSWERED = "A `raise NotImplementedError()` is still in place. Replace it with your code."
MAX_VALUES = 4
STREAM = r"""['"](?:stream|generator|\w*iterator|itertools\.\w+|map)['"]"""
TEXT_AND_BYTES = r"\bstr\b.*bytes|bytes.*\bstr\b"
DO_NOT_MIX = 'Text and bytes do not mix. Write `b"..."`, or convert with `text.encode()`.'
# For Python's and NumPy's own errors: the class, a pattern of the message, and what that means.
MEANINGS: tuple[tuple[type[Exception], str, str], ...] = (
    (
        UnboundLocalError,
        r"variable '(\w+)'",
        "`{0}` is used before it has a value. Does every path to this line give it one?",
    ),
    (
        NameError,
        r"name '(\w+)'",
        "Nothing is called `{0}`. Check the spelling, and that the cell which defines it has run.",
    ),
    (IndexError, "from (?:an )?empty", "The sequence on this line is empty."),
    (IndexError, "out of (?:range|bounds)", "An index is past the end of its sequence."),
    (KeyError, "", "A dict on this line does not have that key."),
    (ZeroDivisionError, "", "This line divides by zero. Which input makes that number 0?"),
    (TypeError, TEXT_AND_BYTES, DO_NOT_MIX),
    (
        TypeError,
        "'(.+)' object is not callable",
        "This calls a `{0}` as if it were a function. To pass a function on, give its name "
        "without parentheses.",
    ),
    (
        Exception,
        "NoneType",
        "A value on this line is `None`. A function with no `return` gives that, and so do "
        "methods such as `append`, `sort` and `fill`.",
    ),
    (
        TypeError,
        "'(.+)' object is not an iterator",
        "`next` needs an iterator, and this is a `{0}`. Get one with `iter(...)`, once, or use "
        "a `for` loop.",
    ),
    (
        TypeError,
        rf"{STREAM} (?:object is not subscriptable|has no len)|(?:for \+|concatenate).*{STREAM}",
        "The input may be a stream, which has no `len`, `[ ]` or `+`. Loop over it.",
    ),
    (
        TypeError,
        "'(.+)' object is not iterable|non-iterable (.+) object",
        "This line loops over, or unpacks, a single `{0}`.",
    ),
    (
        TypeError,
        "indices must be integers or slices, not (.+)",
        "An index must be an integer, and here it is a `{0}`.",
    ),
    (
        TypeError,
        "'(?:numpy\\.)?float\\d*' object cannot be interpreted as an integer",
        "An integer is needed here, and this is a float. `/` gives a float, and `//` an integer.",
    ),
    (
        TypeError,
        "unhashable type: '(.+)'",
        "A `{0}` can change, so it cannot be in a set, or be a key of a dict.",
    ),
    (
        TypeError,
        r"^([A-Z]\w*)\(\) takes no arguments$",
        "The class `{0}` has no `__init__` to take them. That name has two underscores on each "
        "side.",
    ),
    (
        TypeError,
        r"([\w.]+)\(\) (?:missing|takes|got an unexpected|got multiple)",
        "The arguments in this call do not fit the parameters of `{0}`.",
    ),
    (
        ValueError,
        "values to unpack",
        "The number of names on the left is not the number of values that came.",
    ),
    (
        ValueError,
        "truth value of an (?:empty )?array",
        "An array was used as true or false. `if`, `and`, `or`, `in`, `remove` and `index` all "
        "do that, when they test or compare an element, and so does `assert`. To compare two "
        "arrays, use `np.array_equal`.",
    ),
    (AttributeError, "'(.+)' object has no attribute '(.+?)'", "A `{0}` has no `{1}`."),
)
OWN_RAISE = (
    "The error comes from your own `raise`. Read the test above it: is this input really a case "
    "for an error, and for one of this class?"
)
UNEXPLAINED = "Your code raised an error on this input. Start from the line shown."


def frames_of(error: BaseException) -> Frames:
    """List an error's frames. A generator's `StopIteration` has them under its `RuntimeError`."""
    hidden = error.__cause__ if isinstance(error.__cause__, StopIteration) else None
    inner = traceback.walk_tb(hidden.__traceback__) if hidden else ()
    return [*traceback.walk_tb(error.__traceback__), *inner]


def cause_of(error: BaseException, name: str) -> str:
    """Explain an error that came out of the answer to `name`."""
    frames = frames_of(error)
    cause = _explain(error, name, frames)
    if isinstance(error, UnsolvedError | NotImplementedError | RecursionError | MemoryError):
        return cause
    if entry := _own_helper(frames, name):
        caller, helper = entry
        # These two only send the reader to the helper's line, which may well be right.
        more = "" if cause in (OWN_RAISE, UNEXPLAINED) else f" {cause}"
        return (
            f"This line is in your `{_function_of(helper)}`. Your `{_function_of(caller)}` called "
            f"it as `{_call_in(helper)}`. If that call is wrong for this input, the mistake is in "
            f"`{_function_of(caller)}`. If it is right, look at this line.{more}"
        )
    return cause


def _explain(error: BaseException, name: str, frames: Frames) -> str:
    own = _last_own(frames)
    match error:
        case UnsolvedError() if error.name == name:
            return f"This calls minidata's own `{name}`, which is the thing you are building."
        case UnsolvedError():
            return str(error)
        case NotImplementedError():
            return UNANSWERED
        case SystemExit():
            return "Your code ends the whole program. To leave a function, use `return`."
        case RecursionError():
            return (
                "Your function calls itself without end. Which case should stop it? And does each "
                "call get a smaller piece, not the same one again?"
            )
        case MemoryError():
            return "Your code ran out of memory. Does a list grow without end?"
        case RuntimeError(__cause__=StopIteration()):
            return "`next` found the input empty. Catch its `StopIteration`, or use a `for` loop."
        case StopIteration() if own is None:
            return "Your iterator ended too soon: another element was expected."
    if own is None:
        return "The check cannot use this result. Compare its type and shape with the task."
    if call := _helper_call(frames[own + 1 :]):
        is_mixed = isinstance(error, TypeError) and re.search(TEXT_AND_BYTES, str(error))
        advice = DO_NOT_MIX if is_mixed else "Are those the arguments that it needs?"
        return f"Your line called `{call}`, which raised this error. {advice}"
    if _is_raised_at(error, frames[own][0]):
        return OWN_RAISE
    if type(error) is NameError and error.name in sys.stdlib_module_names:
        return (
            f"Nothing is called `{error.name}`. If you mean the module, add `import {error.name}`. "
            "If not, check the spelling, and that the cell which defines it has run."
        )
    if isinstance(error, AttributeError) and error.obj is frames[own][0].f_locals.get("self", ...):
        return (
            f"This `{type(error.obj).__name__}` has no `{error.name}`. Check the spelling. An "
            f"attribute exists only after `self.{error.name} = ...` has run, usually in `__init__`."
        )
    if looped := _unpacked_dict(frames[own][0]):
        return f"A loop over a dict gives only its keys. For pairs, loop over `{looped}.items()`."
    for kind, pattern, meaning in MEANINGS:
        if isinstance(error, kind) and (found := re.search(pattern, str(error))):
            return meaning.format(*filter(None, found.groups()))
    return UNEXPLAINED


def values_at(error: BaseException) -> str:
    """Write the values that the variables on the learner's failing line had."""
    frames = frames_of(error)
    if (own := _last_own(frames)) is None or isinstance(error, NotImplementedError):
        return ""
    frame, line = frames[own]
    values: dict[str, Any] = {}
    for instruction in dis.get_instructions(frame.f_code):
        is_read = "LOAD_FAST" in instruction.opname or instruction.opname == "LOAD_DEREF"
        if is_read and instruction.positions and instruction.positions.lineno == line:
            names = instruction.argval  # Since Python 3.13, one instruction may load two.
            for name in (names,) if isinstance(names, str) else names:
                if name in frame.f_locals and name.isidentifier() and name != "self":
                    values[name] = frame.f_locals[name]
    texts = [f"{name} = {text}" for name in values if (text := show(values[name])) != name]
    return "; ".join([text for text in texts if len(text) <= 80][:MAX_VALUES])


def _last_own(frames: Frames) -> int | None:
    files = [frame.f_code.co_filename for frame, _ in frames]
    return max(
        (n for n, file in enumerate(files) if not file.startswith(NOT_THE_LEARNERS)), default=None
    )


def _helper_call(frames: Frames) -> str:
    """Write the call that the first of these frames runs, if it is one of a helper of ours."""
    for frame, _ in frames[:2]:
        code = frame.f_code
        if code.co_name == "slot" and len(frames) > 1:  # The mark of an exercise comes first.
            continue
        is_helper = (
            code.co_filename.startswith(OURS) and "school" not in code.co_filename[len(OURS) :]
        )
        is_plain = code.co_name[0] not in "_<" and not code.co_flags & inspect.CO_GENERATOR
        if not (is_helper and is_plain) or code.co_name == "slot":
            return ""
        return _call_in(frame)
    return ""


def _function_of(frame: FrameType) -> str:
    """Name the outermost function or class that holds a frame's code."""
    return frame.f_code.co_qualname.partition(".")[0]


def _own_helper(frames: Frames, name: str) -> tuple[FrameType, FrameType] | None:
    """Return the caller and the called, if one function of the learner's failed under another."""
    if (own := _last_own(frames)) is None or (helper := _function_of(frames[own][0])) == name:
        return None
    for (caller, _), (called, _) in pairwise(frames[: own + 1]):
        code = called.f_code
        is_plain = code.co_qualname.isidentifier() and not code.co_flags & inspect.CO_GENERATOR
        is_theirs = not caller.f_code.co_filename.startswith(NOT_THE_LEARNERS)
        if is_plain and is_theirs and code.co_name == helper != _function_of(caller):
            return caller, called
    return None


def _call_in(frame: FrameType) -> str:
    """Write the call that a frame runs, with `...` for an argument that it has replaced since."""
    code = frame.f_code
    names, star, _, values = inspect.getargvalues(frame)
    done = (step for step in dis.get_instructions(code) if step.offset < frame.f_lasti)
    replaced = [step.argval for step in done if step.opname in ("STORE_FAST", "STORE_DEREF")]
    names = [name for name in names[: code.co_argcount] if name in values and name != "self"]
    given = [Words("...") if name in replaced else values[name] for name in names]
    function = frame.f_globals.get(_function_of(frame))
    for part in code.co_qualname.split(".")[1:]:
        function = getattr(function, part, None)
    for default in reversed(getattr(function, "__defaults__", None) or ()):
        if not given or given[-1] is not default:
            break
        given.pop()
    return show_call(code.co_name, [*given, *values.get(star or "", ())], {})


def _unpacked_dict(frame: FrameType) -> str:
    """Name the dict, if the frame stopped as a `for` loop unpacked one of its keys."""
    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset <= frame.f_lasti]
    if [step.opname for step in steps[-2:]] != ["FOR_ITER", "UNPACK_SEQUENCE"]:
        return ""
    if steps[-3].opname != "GET_ITER" or not steps[-4].opname.startswith("LOAD_FAST"):
        return ""
    name = steps[-4].argval
    return name if isinstance(frame.f_locals.get(name), dict) else ""


def _is_raised_at(error: BaseException, frame: FrameType) -> bool:
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    if step is None or step.tb_frame is not frame or isinstance(error, AssertionError):
        return False
    return dis.opname[frame.f_code.co_code[step.tb_lasti]] == "RAISE_VARARGS"
