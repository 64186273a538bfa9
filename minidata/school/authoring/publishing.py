"""Write generated files into a user's folder, and replace only those that we wrote before."""

import json
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.workspace import storage

RECORD = ".minidata-book.json"  # The digest of each file that was written.
FORMAT = 1


def write(files: dict[str, str], folder: Path) -> None:
    """Write the files, or none of them if one would replace something that is not ours."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder.")
    digests = {name: storage.digest(text.encode()) for name, text in files.items()}
    recorded = _recorded(folder / RECORD)
    for name, digest in digests.items():
        path = folder / name
        found = storage.digest(path.read_bytes()) if path.is_file() else "no file"
        if path.exists() and found not in (digest, recorded.get(name)):
            raise _in_the_way(path)
    record = json.dumps({"format": FORMAT, "files": recorded | digests}, indent=1)
    for name, text in (files | {RECORD: record}).items():
        storage.refresh(folder / name, text)


def _recorded(path: Path) -> dict[str, str]:
    try:
        record = json.loads(path.read_bytes())
        if record["format"] == FORMAT:
            return dict(record["files"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        pass
    raise _in_the_way(path)


def _in_the_way(path: Path) -> UsageError:
    return UsageError(
        f"{path} is not as this command left it, so nothing was written. "
        "Move it away, or name another folder."
    )
