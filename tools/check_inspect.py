"""Check `minidata inspect` against real files: `python tools/check_inspect.py FOLDER`.

FOLDER/manifest.json lists the files under "files". Each has a "file" name, a "compression", a
"kind" (example, sequence_example or other), and under "expected" a "record_count" and the kinds
of its "features", as TensorFlow found them. The printed spec must parse every record.
"""

import argparse
import contextlib
import io
import json
import sys
from pathlib import Path

from minidata.cli import main as minidata


def inspect(path, *options):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        minidata(["inspect", str(path), *options])
    return output.getvalue()


def problems(path, entry):
    """Yield each way in which the command is wrong about one file."""
    found, expected = json.loads(inspect(path, "--json")), entry["expected"]
    prefix = "context:" if found["kind"] == "sequence_example" else ""
    kinds = {prefix + name: feature["kinds"] for name, feature in found["features"].items()}
    kinds |= {f"list:{name}": steps["kinds"] for name, steps in found["feature_lists"].items()}
    for what, got, due in [
        ("compression", found["compression"], entry["compression"]),
        ("kind", found["kind"], entry["kind"]),
        ("record count", found["record_count"], expected["record_count"]),
        ("features", kinds, expected.get("features", {})),
        ("damage", found["damage"], None),
        ("has a spec", bool(found["spec"]), entry["kind"] != "other"),
    ]:
        if got != due:
            yield f"{what}: expected {due}, got {got}"
    if found["spec"]:
        scope = {}
        exec(inspect(path).partition("To parse it:")[2], scope)
        rows = [row if isinstance(row, tuple) else (row,) for row in scope["dataset"]]
        typed = sum(kind != ["none"] for kind in kinds.values())
        if [sum(map(len, row)) for row in rows] != [typed] * expected["record_count"]:
            yield f"the spec does not give {typed} features for each record"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    entries = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))["files"]
    right = 0
    for entry in entries:
        try:
            found = list(problems(folder / entry["file"], entry))
        except Exception as error:  # One failure must not hide the others.
            found = [f"{type(error).__name__}: {error}"]
        print("FAIL" if found else "ok  ", entry["file"], *(f"\n     {line}" for line in found))
        right += not found
    print(f"inspect is right on {right}/{len(entries)} files")
    return 0 if entries and right == len(entries) else 1


if __name__ == "__main__":
    sys.exit(main())
