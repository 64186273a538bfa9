"""TensorFlow's error classes, and one for the commands. Each is made from one message."""


class OpError(Exception):
    """The base of every error that a running pipeline raises."""

    @property
    def message(self) -> str:
        """The text of the error, under TensorFlow's name for it."""
        return str(self)


class OutOfRangeError(OpError):
    """`get_next` was called on an iterator that has no more elements."""


class InvalidArgumentError(OpError):
    """An argument or an element does not fit the operation."""


class FailedPreconditionError(OpError):
    """The object is not ready for this call: not initialised yet, or already closed."""


class DataLossError(OpError):
    """Data is damaged, cut short, or would have to be cut to fit."""


class NotFoundError(OpError):
    """A file does not exist."""


class AlreadyExistsError(OpError):
    """A file would be overwritten."""


class UsageError(Exception):
    """A command was given something that it cannot use. The message says what to do."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the message in place of a traceback."""
        return [str(self)]
