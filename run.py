"""Set minidata up and run it. This needs only Python 3.11 or later.

python run.py               open the course in JupyterLab (also: --no-browser, --port N)
python run.py test          test the course (further arguments go to pytest)
python run.py COMMAND ...   any `minidata` command, such as: check workspace
"""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PINS = ROOT / "requirements.txt"
NEEDED = ("minidata", "numpy", "jupyterlab", "nbgrader", "ipykernel", "matplotlib", "ipywidgets")
PROBE = f"import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, {NEEDED})))"


def environment_folder(windows: bool = os.name == "nt") -> Path:
    """Return `.venv`, or on Windows a short per-user folder.

    Windows limits a path to 260 characters, and one inside ipywidgets takes about 195.
    """
    if not windows:
        return ROOT / ".venv"
    return Path.home() / ".minidata" / hashlib.sha256(os.fsencode(ROOT)).hexdigest()[:6]


def project_file() -> Path:
    """Return what describes the project: `pyproject.toml`, or a student kit's newest wheel."""
    wheels = sorted(ROOT.glob("*.whl"), key=os.path.getmtime)
    found = ROOT / "pyproject.toml"
    if not (found.exists() or wheels) or not PINS.exists():
        sys.exit("run.py must stay in its folder, with the files that came with it.")
    return found if found.exists() else wheels[-1]


def works(python: Path, *arguments: str) -> bool:
    try:
        return subprocess.run([str(python), "-I", *arguments], capture_output=True).returncode == 0
    except OSError:
        return False


def step(title: str, *command: str) -> None:
    """Run one step of the set-up, showing its progress, and all its output only if it fails."""
    print(title, flush=True)
    start, lines, live = time.monotonic(), [], sys.stdout.isatty()
    width = shutil.get_terminal_size().columns - 1
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or ():
            lines.append(line)
            if line.startswith("Collecting"):
                news = f"  fetching {line.split()[1]}"
            elif line.startswith("Installing collected"):
                news = "  unpacking; this is the longest part"
            else:
                continue
            print(
                f"\r{news:{width}.{width}}" if live else news, end="" if live else "\n", flush=True
            )
    if process.returncode:
        advice = "That step failed, for the reason above. Mend that, and run this again."
        sys.exit("\n" + "".join(lines[-20:]) + advice)
    done = f"  done in {time.monotonic() - start:.0f} s"
    print(f"\r{done:{width}}" if live else done, flush=True)


def prepare(for_tests: bool) -> Path:
    """Make or mend the environment, and return its Python."""
    folder, project = environment_folder(), project_file()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "minidata-installed"
    state = hashlib.sha256(os.fsencode(ROOT) + project.read_bytes() + PINS.read_bytes()).hexdigest()
    last = stamp.read_text(encoding="utf-8").split() if stamp.exists() else []
    sound = bool(last) and works(python, "-c", PROBE)
    if sound and state in last and ("tests" in last or not for_tests):
        return python

    pip = [str(python), "-m", "pip", "install", "--disable-pip-version-check"]
    if not works(python, "-m", "pip", "--version"):
        step(
            f"Making an environment in {folder}",
            sys.executable,
            "-m",
            "venv",
            "--clear",
            str(folder),
        )
    elif not sound:
        pip.append("--force-reinstall")  # An interrupted install leaves half a package behind.
    stamp.unlink(missing_ok=True)
    title = "Installing minidata and JupyterLab. This happens once, and may take a few minutes."
    if project.suffix == ".whl":
        if sound:  # Every kit of a course has the same version number.
            step("Updating minidata", *pip, "--force-reinstall", "--no-deps", str(project))
        target = [str(project)]
    else:
        target = ["--editable", f"{ROOT}[test]" if for_tests else str(ROOT)]
    step(title, *pip, "--constraint", str(PINS), *target)
    # pip compiles all but an editable project, and every check starts a Python that imports it.
    works(python, "-m", "compileall", "-q", str(ROOT / "minidata"))
    stamp.write_text(f"{state} {'tests' if for_tests else ''}", encoding="utf-8")
    return python


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"minidata needs Python 3.11 or later. This is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    testing = arguments[:1] == ["test"]
    python = prepare(for_tests=testing)
    if testing:  # loadscope keeps a notebook's cells in one kernel.
        folder, command = ROOT, ["pytest", "-n", "auto", "--dist", "loadscope", *arguments[1:]]
    elif not arguments or arguments[0].startswith("-"):
        folder, command = ROOT, ["minidata", "start", *arguments]
    else:
        folder, command = Path.cwd(), ["minidata", *arguments]
    path = f"{python.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    process = subprocess.Popen(
        [str(python), "-P", "-m", *command], cwd=folder, env={**os.environ, "PATH": path}
    )
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:  # The command got the same Ctrl-C, and decides what it means.
            continue


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run this again to go on.")
    except OSError as error:
        sys.exit(f"Could not set minidata up: {error}")
