"""A model's variables, as its `model_fn` sees them."""

from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError


class Variables(dict[str, Any]):
    """A dict of arrays, whose `setdefault` stands in for `tf.get_variable`.

    >>> variables = Variables(w=np.ones(2))
    >>> variables.setdefault("w", [0, 0]), variables.setdefault("b", [0, 0])
    (array([1., 1.]), array([0, 0]))
    """

    def setdefault(self, name: str, initial: Any = None, /) -> Any:
        """Return the variable, which starts as a copy of `initial` if it is new."""
        if name not in self:
            self[name] = np.array(initial)
        elif np.shape(self[name]) != np.shape(initial):
            raise InvalidArgumentError(
                f"The variable {name!r} has shape {np.shape(self[name])}, but model_fn asks for "
                f"{np.shape(initial)}. If the model has changed, give it a new model_dir."
            )
        return self[name]
