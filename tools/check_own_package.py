"""Have the reference package read real files: `python tools/check_own_package.py FOLDER`.

FOLDER/manifest.json is as for `check_inspect.py`. Under "expected", "records_sha256" is the digest
of a file's records, joined. Every Example must parse, to the kinds that TensorFlow found, and must
come back the same after it has been serialized again.
"""

import argparse
import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "solutions/project2_package/reference"))

from mydata import TFRecordDataset, parse_example, serialize_example

KINDS = {"object": "bytes_list", "float32": "float_list", "int64": "int64_list"}


def problems(path: Path, entry: dict[str, Any]) -> Iterator[str]:
    """Yield each way in which the package is wrong about one file."""
    records, expected = list(TFRecordDataset(path, entry["compression"])), entry["expected"]
    if len(records) != expected["record_count"]:
        yield f"{len(records)} records, not {expected['record_count']}"
    if hashlib.sha256(b"".join(records)).hexdigest() != expected["records_sha256"]:
        yield "other bytes than TensorFlow read"
    if entry["kind"] != "example":
        return
    kinds = defaultdict(set)
    for number, features in enumerate(map(parse_example, records)):
        for name, array in features.items():
            kinds[name].add(KINDS[array.dtype.name])
        if as_text(parse_example(serialize_example(features))) != as_text(features):
            yield f"record {number} changes on a round trip"
    due = {name: set(found) - {"none"} for name, found in expected["features"].items()}
    if kinds != {name: found for name, found in due.items() if found}:
        yield f"the features are {dict(kinds)}, not {due}"


def as_text(features: dict[str, Any]) -> dict[str, str]:
    """As text, NaN equals itself."""
    return {name: f"{array.dtype} {array.tolist()}" for name, array in features.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    entries = json.loads((folder / "manifest.json").read_bytes())["files"]
    wrong = 0
    for entry in entries:
        found = list(problems(folder / entry["file"], entry))
        print("FAIL" if found else "ok  ", entry["file"], *found, sep="\n    " if found else " ")
        wrong += bool(found)
    print(f"{len(entries) - wrong} of {len(entries)} files are read as TensorFlow reads them")
    return int(bool(wrong) or not entries)


if __name__ == "__main__":
    sys.exit(main())
