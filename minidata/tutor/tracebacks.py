"""What a cell shows of an error: the learner's own lines, and none of ours."""

import linecache
import traceback
from dataclasses import dataclass

from minidata.school.checks.ownership import OURS
from minidata.tutor.guard import MEMORY, notebook_frames
from minidata.wording import error_text

MAX_FRAMES = 3  # Below the cell's own line.
NOT_OPEN = (
    "The lesson is not open: the kernel is new. Choose Run > Run All Above Selected Cell, "
    "then run this cell again."
)


@dataclass(frozen=True)
class Setting:
    """What is known of the cell in which an error happened."""

    is_given: bool = False
    is_open: bool = True  # The lesson is.
    task: str = ""  # That this cell answers.
    doubtful: tuple[str, ...] = ()  # The answers that may have run, and have not passed.
    stopped: str = ""  # Why the guard interrupted it.


def shortened(error: BaseException, setting: Setting) -> list[str] | None:
    """Return the lines to show, or None where Python's own traceback is all the learner's."""
    frames = list(traceback.walk_tb(error.__traceback__))
    own, missing = notebook_frames(frames), getattr(error, "name", "")
    if hasattr(error, "_render_traceback_") or isinstance(error, SyntaxError):
        return None
    if isinstance(error, NameError) and not setting.is_open:
        return [NOT_OPEN] if setting.is_given or missing == "lesson" else None
    if setting.stopped or (setting.is_given and isinstance(error, MemoryError)):
        advice = _advice(setting) or "Does every loop end?"
        return [f"This cell was stopped, because {setting.stopped or MEMORY}. {advice}"]
    if type(error) is NotImplementedError and not error.args and own:
        function = own[-1][0].f_code.co_name
        if name := setting.task if len(own) == 1 else function:
            advice = "Replace `raise NotImplementedError()` with your answer, and run its cell."
            return [f"`{name}` is not answered yet. {advice}"]
    if not setting.is_given and not any(f.f_code.co_filename.startswith(OURS) for f, _ in frames):
        return None
    if isinstance(error, KeyboardInterrupt):
        return ["You interrupted this cell. Nothing is lost: run it again when you are ready."]
    advice = _advice(setting) if setting.is_given else ""
    if setting.is_given and isinstance(error, NameError) and len(own) == 1:
        advice = "A cell above this one has not run. Choose Run > Run All Above Selected Cell."
    return [*own_lines(error), *filter(None, [advice])]


def own_lines(error: BaseException) -> list[str]:
    """Write the error under the lines of the notebook that led to it."""
    frames = notebook_frames(traceback.walk_tb(error.__traceback__))
    if isinstance(error.__cause__, StopIteration):  # A generator's frames are under its cause.
        frames += notebook_frames(traceback.walk_tb(error.__cause__.__traceback__))
    places = list(dict.fromkeys((frame.f_code, line) for frame, line in frames))
    lines = []
    for function, line in places[:1] + places[1:][-MAX_FRAMES:]:
        where = "this cell" if function.co_name == "<module>" else f"`{function.co_name}`"
        text = linecache.getline(function.co_filename, line).strip()
        lines.append(f"In {where}, line {line}:  {text}")
    return [*lines, error_text(error)[:2000]]


def _advice(setting: Setting) -> str:
    names = " and ".join(f"`{name}`" for name in setting.doubtful[-2:])
    return names and f"Your code for {names} has not passed its check. Start there."
