"""An answer made from its text, as a notebook's cell would make it."""

import contextlib
import io
import linecache


def load(name, text):
    """Run a module that stands alone, and return its function `name`."""
    file, namespace = f"<your {name}>", {"__name__": "__main__"}
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(text, file, "exec"), namespace)
    return namespace[name]
