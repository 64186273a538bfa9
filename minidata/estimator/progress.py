"""Showing that a long run is getting on."""

import time

QUIET_SECONDS = 5.0


class Progress:
    """Prints a line after `every` steps; every few seconds if that is None; never if it is 0."""

    def __init__(self, every: int | None, steps: int | None, max_steps: int | None) -> None:
        self._every, self._steps, self._max_steps = every, steps, max_steps
        self._shown_at = time.monotonic()
        self.taken = 0

    def count(self, step: int, loss: float) -> None:
        """Take note of one more step, which brought the global step to `step`."""
        self.taken += 1
        if self._every is None:
            due = time.monotonic() - self._shown_at >= QUIET_SECONDS
        else:
            due = self._every > 0 and step % self._every == 0
        if due:
            last = step - self.taken + self._steps if self._steps else self._max_steps
            goal = f" of {last:,}" if last else ""
            print(f"step {step:,}{goal}: loss {loss:.4g}", flush=True)
            self._shown_at = time.monotonic()
