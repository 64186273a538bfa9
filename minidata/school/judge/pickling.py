"""Pack an answer, with the helpers that it uses, for the process that judges it."""

import contextlib
import functools
import io
import marshal
import sys
from collections.abc import Mapping
from types import CodeType, FunctionType
from typing import Any

import cloudpickle

from minidata.school import catalogue
from minidata.school.checks.ownership import NOT_THE_LEARNERS
from minidata.school.checks.tasks import Answer


def pack(answer: Answer, siblings: Mapping[str, Answer], plugged: Mapping[str, Answer]) -> bytes:
    """Pickle `answer` and `plugged`, leaving out the learner's `siblings`.

    Where the answer names one of those, it gets the library's slot instead.
    """
    module = sys.modules.get(getattr(answer, "__module__", None) or "")
    file = getattr(module, "__file__", None)
    if module and file and module.__name__ != "__main__" and not file.startswith(NOT_THE_LEARNERS):
        # A module that was loaded from a path cannot be imported by name in another process.
        cloudpickle.register_pickle_by_value(module)
        try:
            with contextlib.suppress(Exception):
                return _dumps((answer, plugged), siblings)
        finally:
            cloudpickle.unregister_pickle_by_value(module)
    return _dumps((answer, plugged), siblings)


def _dumps(payload: tuple[Answer, Mapping[str, Answer]], siblings: Mapping[str, Answer]) -> bytes:
    kept = [payload[0], *payload[1].values()]
    names = {id(f): name for name, f in siblings.items() if not any(f is k for k in kept)}

    class Packer(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, FunctionType | type) and id(value) in names:
                return catalogue.library_slot, (names[id(value)],)
            if isinstance(value, CodeType):  # cloudpickle would forget which cell it came from.
                return marshal.loads, (marshal.dumps(value),)
            if type(value).__name__.endswith("ExitAutocall"):  # IPython's `exit` and `quit`.
                return functools.partial, (sys.exit,)
            if isinstance(value, FunctionType) and vars(value).get("__wrapped__") is open:
                return getattr, (io, "open")  # IPython's own `open`, which is not the learner's.
            return super().reducer_override(value)

    stream = io.BytesIO()
    Packer(stream).dump(payload)
    return stream.getvalue()
