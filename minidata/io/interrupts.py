"""Putting off Ctrl-C for the moment in which it would leave a file half written."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGALRM") if hasattr(signal, n)]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Have a signal's Python handler run after the block. A second signal gets through at once."""
    is_main = threading.current_thread() is threading.main_thread()  # No other runs a handler.
    handlers = {n: h for n in _SIGNALS if is_main and callable(h := signal.getsignal(n))}
    with ExitStack() as later, ExitStack() as restoring:
        held: set[int] = set()

        def hold(number: Any, frame: Any) -> None:
            if number in held:
                handlers[number](number, frame)
            else:
                held.add(number)
                later.callback(handlers[number], number, frame)

        for number, handler in handlers.items():
            restoring.callback(signal.signal, number, handler)
            signal.signal(number, hold)
        yield
