"""Set minidata up and run it. This needs only Python 3.11 to 3.15.

python run.py               open the course in JupyterLab (also: --no-browser, --port N)
python run.py test          test the course (further arguments go to pytest)
python run.py COMMAND ...   any `minidata` command, such as: check workspace

On macOS and most Linux systems, the name is python3.
"""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PINS = ROOT / "requirements.txt"
NEEDED = ("minidata", "numpy", "jupyterlab", "nbgrader", "ipykernel", "matplotlib", "ipywidgets")
PROBE = f"import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, {NEEDED})))"
OLDEST, NEWEST = (3, 11), (3, 15)
PACKAGES = "Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"
LINK = """\
# Written by run.py. Importing this imports the clone's package in its place.
import os
import sys

clone = {clone!a}
if not os.path.isfile(os.path.join(clone, "minidata", "__init__.py")):
    raise ImportError("The course is no longer in " + clone + ". Run run.py where it is now.")
packages = os.path.dirname(os.path.dirname(__file__))
sys.path.insert(sys.path.index(packages) if packages in sys.path else 0, clone)
del sys.modules["minidata"]
import minidata
"""


def refusal(version: tuple[int, int], platform: str) -> str:
    """Say why the packages cannot be installed for such a Python, if they cannot."""
    if not OLDEST <= version <= NEWEST:
        problem = "minidata needs Python {}.{} to {}.{}. This is {}.{}."
        problem = problem.format(*OLDEST, *NEWEST, *version)
    elif platform == "win32":
        problem = "minidata needs a 64-bit Python. This one has 32 bits."
    elif platform == "win-arm64" and version == (3, 11):
        problem = "Jupyter needs PyYAML, which is not built for Python 3.11 on Windows on Arm."
    else:
        return ""
    advice = "Install the 64-bit Python 3.13 from https://www.python.org/downloads/, and type:"
    command = "py -3.13" if platform.startswith("win") else "python3.13"
    return f"{problem}\n{advice}\n\n    {command} run.py"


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


def link_clone(folder: Path) -> None:
    """Let every process of the environment import the clone, without pip's `.pth` file.

    Python skips that file where iCloud has marked it as hidden. On Windows, Python 3.11 reads it
    in the wrong encoding, and for some accents in the path does not start at all.
    """
    for packages in folder.glob(PACKAGES):
        for file in packages.glob("*minidata_course*.pth"):
            if not file.read_bytes().isascii():
                file.unlink()
        (packages / "minidata").mkdir(exist_ok=True)
        (packages / "minidata/__init__.py").write_text(LINK.format(clone=str(ROOT)), "ascii")


def has_moved(folder: Path) -> bool:
    """Tell whether the environment was made for a clone elsewhere. Its programs name that place."""
    links = folder.glob(f"{PACKAGES}/minidata/__init__.py")
    return any(ascii(str(ROOT)) not in link.read_text(encoding="utf-8") for link in links)


def prepare(for_tests: bool) -> Path:
    """Make or mend the environment, and return its Python."""
    folder, project = environment_folder(), project_file()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / "minidata-installed"
    state = hashlib.sha256(os.fsencode(ROOT) + project.read_bytes() + PINS.read_bytes()).hexdigest()
    last = stamp.read_text(encoding="utf-8").split() if stamp.exists() else []
    is_clone = project.suffix != ".whl"
    sound = bool(last) and works(python, "-c", PROBE) and not (is_clone and has_moved(folder))
    if sound and state in last and ("tests" in last or not for_tests):
        return python

    if not sound and (problem := refusal(sys.version_info[:2], sysconfig.get_platform())):
        sys.exit(problem)
    pip = [str(python), "-m", "pip", "install", "--disable-pip-version-check"]
    pip += ["--only-binary", ":all:"]  # Few learners have a compiler.
    # After a failure, the user may be trying another Python.
    usable = sound or works(python, "-c", f"import sys; sys.exit(sys.version != {sys.version!a})")
    if not (usable and works(python, "-m", "pip", "--version")):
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
    if not is_clone:
        if sound:  # Every kit of a course has the same version number.
            step("Updating minidata", *pip, "--force-reinstall", "--no-deps", str(project))
        target = [str(project)]
    else:
        target = ["--editable", f"{ROOT}[test]" if for_tests else str(ROOT)]
    step(title, *pip, "--constraint", str(PINS), *target)
    if is_clone:
        link_clone(folder)
        # pip compiles all but an editable project, and every check starts a Python that imports it.
        works(python, "-m", "compileall", "-q", str(ROOT / "minidata"))
    stamp.write_text(f"{state} {'tests' if for_tests else ''}", encoding="utf-8")
    return python


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST:
        sys.exit(refusal(sys.version_info[:2], sysconfig.get_platform()))
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe's encoding may lack a letter of a path.
        sys.stdout.reconfigure(errors="backslashreplace")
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
