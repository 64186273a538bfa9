"""Check minidata against results recorded from TensorFlow's tf.data.

    python run_cases.py --backend minidata [--group NAME ...]
    python run_cases.py --backend tensorflow [--record] [--cases FILE ...]
    python run_cases.py --backend tensorflow1 [--record]

Each JSON file beside this script holds one topic's cases. Those named `tf1_*` are recorded from
TensorFlow 1.15, which runs on Python 3.7, so this script does too. The rest are from 2.21.

A case is a snippet that sees `md`, `np`, `attempt` and `tmp` (an empty folder) and assigns
`result`. Structure, dtypes, shapes and values must match exactly. An error matches
if its class, or a base of it, has the recorded name. A dataset that fails before its
first element counts the same as one that fails while it is being built.
"""

from __future__ import annotations

import argparse
import importlib
import json
import math
import os
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
MAX_ELEMENTS = 1000  # No case yields this many: a dataset that does is endless.


class Abandoned(BaseException):
    """The case did not finish. Not an Exception, so that the backend cannot swallow it."""


def load_backend(name: str) -> Any:
    """Return the object that the cases know as `md`."""
    if name == "minidata":
        return importlib.import_module("minidata")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    tf = importlib.import_module("tensorflow")
    tf.get_logger().setLevel("ERROR")
    if name == "tensorflow1":
        return importlib.import_module("sessions").backend(tf)

    found = {}
    for module in tf, tf.data.experimental, tf.data:
        found.update({name: getattr(module, name) for name in dir(module) if name[0] != "_"})
    found.update(py_func=tf.compat.v1.py_func, set_seed=tf.random.set_seed)
    return SimpleNamespace(**found)


def case_files(backend: str) -> list[Path]:
    """List the files of cases that a backend can run."""
    old = backend == "tensorflow1"
    found = sorted(HERE.glob("*.json"))
    return [p for p in found if backend == "minidata" or p.name.startswith("tf1_") == old]


def dtype_name(dtype: Any) -> str:
    """Name a NumPy or TensorFlow dtype; all byte strings are "string"."""
    numpy_dtype = np.dtype(getattr(dtype, "as_numpy_dtype", dtype))
    return "string" if numpy_dtype.kind in "OS" else str(numpy_dtype.name)


def encode_scalar(value: Any) -> Any:
    """Bytes become latin-1 text; NaN and infinities become "nan", "inf" and "-inf"."""
    if isinstance(value, bytes):
        return value.decode("latin-1")
    if isinstance(value, np.floating):
        return float(str(value)) if math.isfinite(value) else str(value)
    if isinstance(value, (np.integer, np.bool_)):
        return value.item()
    return {"repr": repr(value)}  # For instance a str where bytes were due.


def normalise(value: Any, md: Any) -> Any:
    """Describe a result as JSON data. Exceptions stay in it as they are, under "error"."""
    if value is None:
        return None
    if isinstance(value, md.Dataset):
        return drain(value, md)
    if isinstance(value, md.TensorSpec):
        unknown = value.shape is None or getattr(value.shape, "rank", 0) is None
        dims = None if unknown else [None if d is None else int(d) for d in value.shape]
        return {"spec": dtype_name(value.dtype), "shape": dims}
    if hasattr(value, "dense_shape"):
        parts = ("indices", "values", "dense_shape")
        return {"sparse": {part: normalise(getattr(value, part), md) for part in parts}}
    if isinstance(value, dict):
        return {"dict": {key: normalise(value[key], md) for key in sorted(value)}}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return {"namedtuple": [[key, normalise(v, md)] for key, v in value._asdict().items()]}
    if isinstance(value, (tuple, list)):
        return {"tuple" if isinstance(value, tuple) else "list": [normalise(v, md) for v in value]}
    if hasattr(value, "numpy"):
        value = value.numpy()
    array = np.asarray(value, dtype=object if isinstance(value, bytes) else None)
    values = [encode_scalar(v) for v in array.flat]
    return {"dtype": dtype_name(array.dtype), "shape": list(array.shape), "values": values}


def drain(dataset: Any, md: Any) -> dict[str, Any]:
    """List a dataset's elements, and the error that cut it short if there was one."""
    elements: list[Any] = []
    try:
        for element in dataset:
            if len(elements) == MAX_ELEMENTS:
                raise Abandoned(f"more than {MAX_ELEMENTS} elements")
            elements.append(normalise(element, md))
    except Exception as error:
        return {"dataset": elements, "error": error} if elements else {"error": error}
    return {"dataset": elements}


def attempt(function: Any, *args: Any, **kwargs: Any) -> Any:
    """Return a call's result, or the name of the error that it raises."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        return type(error).__name__.encode()


@contextmanager
def time_limit(seconds: float) -> Any:
    def on_alarm(*_: object) -> None:
        raise Abandoned(f"no result after {seconds:g} s")

    if not hasattr(signal, "SIGALRM"):  # Windows: no time limit.
        yield
        return
    previous = signal.signal(signal.SIGALRM, on_alarm)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def run_case(code: str, md: Any, seconds: float) -> Any:
    """Run one snippet in a fresh folder and return its normalised result."""
    with tempfile.TemporaryDirectory() as tmp, time_limit(seconds):
        scope = {"__name__": "case", "md": md, "np": np, "tmp": Path(tmp), "attempt": attempt}
        try:
            exec(code, scope)
            return normalise(scope["result"], md)
        except Exception as error:
            return {"error": error}
        finally:
            if "set_seed" in code:
                md.set_seed(None)


def to_json(value: Any) -> str:
    return json.dumps(value, allow_nan=False, default=lambda error: type(error).__name__)


def difference(expected: Any, actual: Any, path: str = "result") -> str | None:
    """Describe the first place where two normalised results differ, if there is one."""
    if isinstance(actual, Exception):
        if any(base.__name__ == expected for base in type(actual).__mro__):
            return None
        return f"{path}: expected {expected}, got {actual!r:.160}"
    if isinstance(expected, dict) and isinstance(actual, dict):
        if expected.keys() == actual.keys():
            found = (difference(expected[key], actual[key], f"{path}.{key}") for key in expected)
            return next(filter(None, found), None)
        if isinstance(actual.get("error"), Exception):
            return f"{path}: expected {to_json(expected):.100}, got {actual['error']!r:.160}"
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            return f"{path}: expected {len(expected)} items, got {len(actual)}"
        found = (difference(e, actual[i], f"{path}[{i}]") for i, e in enumerate(expected))
        return next(filter(None, found), None)
    elif expected == actual:
        return None
    return f"{path}: expected {to_json(expected):.100}, got {to_json(actual):.100}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--backend", required=True, choices=["minidata", "tensorflow", "tensorflow1"]
    )
    parser.add_argument("--record", action="store_true", help="rewrite the expected results")
    parser.add_argument("--group", nargs="+", metavar="NAME", help="run only these groups")
    parser.add_argument("--timeout", type=float, default=10, help="seconds per case (default 10)")
    parser.add_argument(
        "--cases",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="default: all the backend's files beside this script",
    )
    args = parser.parse_args()
    if args.record and args.backend == "minidata":
        parser.error("--record needs --backend tensorflow")

    try:
        paths = args.cases or case_files(args.backend)
        files = {path: json.loads(path.read_text(encoding="utf-8")) for path in paths}
    except (OSError, ValueError) as error:
        parser.error(f"cannot read the cases: {error}")
    cases = [case for listed in files.values() for case in listed]
    if not cases:
        parser.error("no cases found")
    groups = {case["group"] for case in cases}
    if not groups.issuperset(args.group or ()):
        parser.error(f"unknown group; choose from {', '.join(sorted(groups))}")
    cases = [case for case in cases if case["group"] in (args.group or groups)]

    try:
        md = load_backend(args.backend)
    except ImportError as error:
        print(f"cannot import {args.backend}: {error}\n0/{len(cases)} cases match")
        return 1

    good = 0
    for case in cases:
        try:
            actual = run_case(case["code"], md, args.timeout)
        except Abandoned as reason:
            print(f"{case['id']}: {reason}")
            continue
        if args.record:
            case["expected"] = actual
        problem = difference(json.loads(to_json(case["expected"])), actual)
        if problem:
            print(f"{case['id']}: {problem}")
            continue
        good += 1

    if args.record:
        for path, listed in files.items():
            path.write_text("[\n" + ",\n".join(map(to_json, listed)) + "\n]\n", encoding="utf-8")
    print(f"{good}/{len(cases)} cases {'recorded' if args.record else 'match'}")
    return 0 if good == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
