"""Open this student kit in JupyterLab:  python run.py

Your work stays in the folder where you first ran a kit of this course. A later kit, wherever
you unzip it, brings that folder up to date. This needs only Python 3.11 to 3.15.
On macOS and most Linux systems, the name is python3.
"""

import io
import json
import runpy
import shutil
import sys
from pathlib import Path


def about(folder: Path) -> "dict[str, str]":
    try:
        return dict(json.loads((folder / "kit.json").read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}


def home_folder(kit: Path, notes: Path) -> Path:
    """Return the folder that has the student's work, with the newer of the two kits in it."""
    new = about(kit)
    if not new:
        sys.exit("Unzip the whole kit first: run.py needs the files that came with it.")
    note = notes / f"kit-{new['course']}.txt"
    home = Path(note.read_text(encoding="utf-8")) if note.is_file() else kit
    if (kit / "workspace").exists() or about(home).get("course") != new["course"]:
        home = kit
    if home != kit:
        print(f"Your work is in {home / 'workspace'}", flush=True)
        if int(new["number"]) > int(about(home)["number"]):
            for name in (new["wheel"], "set_up.py", "requirements.txt", "README.txt", "kit.json"):
                shutil.copyfile(kit / name, home / name)
    for wheel in home.glob("minidata_course-*.whl"):
        if wheel.name != about(home)["wheel"]:
            wheel.unlink()
    try:
        notes.mkdir(exist_ok=True)
        note.write_text(str(home), encoding="utf-8")
    except OSError:
        print(f"Next time, unzip the new kit over {home}")
    return home


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a letter of a path.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        folder = home_folder(Path(__file__).resolve().parent, Path.home() / ".minidata")
    except OSError as error:
        sys.exit(f"Could not set this kit up: {error}")
    runpy.run_path(str(folder / "set_up.py"), run_name="__main__")
