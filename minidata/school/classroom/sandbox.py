"""Where a student's code runs: inside bubblewrap if there is one, and always under limits."""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from minidata.school import shipped

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
SYSTEM_SETTINGS = ("ld.so.cache", "alternatives", "fonts", "localtime")
INHERITED = ("SYSTEMROOT", "WINDIR", "COMSPEC", "LD_LIBRARY_PATH")
LIBRARY = "/minidata-library"
AS_USER = (
    'user=$1; chown -R -P "$user" "$2" && shift 2 && exec setpriv --no-new-privs --clear-groups '
    '--reuid="$user" --regid="$(id -g "$user")" "$@"'
)
JUDGE = "_saved"  # The name of today's `judge/saved.py` in a library of any release.


@dataclass(frozen=True)
class Sandbox:
    """With no `program` nothing is hidden, and `problem` says why."""

    program: str | None
    hidden: tuple[Path, ...] = ()
    problem: str = ""
    user: str = ""  # Where root grades with no bubblewrap, the user who runs students' code.

    def kernel(self, library: Path, scratch: Path) -> list[str]:
        """Return the command that starts a kernel."""
        return self.around(
            [*_limited("start_kernel()"), "-f", "{connection_file}"], library, scratch
        )

    def judge(self, lesson: str, library: Path, scratch: Path) -> list[str]:
        """Return the command that judges answers, as `saved.serve` says."""
        start = f"import minidata.{JUDGE} as saved, minidata.tutor as tutor"
        command = _limited(f"{start}\nfork_checks()\nsaved.serve(tutor.judge, {lesson!r})")
        return self.around(command, library, scratch)

    def connection(self, scratch: Path) -> dict[str, str]:
        """Return how to reach a kernel. A sandbox shares no network, not even loopback."""
        sockets = {"transport": "ipc", "ip": str(scratch / "ipc")} if self.program else {}
        return {"connection_file": str(scratch / "kernel.json"), **sockets}

    def environment(self, library: Path, scratch: Path) -> dict[str, str]:
        """Pass on none of the instructor's variables, among which may be keys."""
        paths = [LIBRARY if self.program else str(library), *map(str, _package_folders())]
        return {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **dict.fromkeys(("HOME", "USERPROFILE", "MPLCONFIGDIR"), str(scratch / "home")),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch / "tmp")),
            **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "PYTHONUTF8"), "1"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONPATH": os.pathsep.join(paths),
            "PYTHONHASHSEED": "0",
            "USER": "student",
        }

    def around(self, command: list[str], library: Path, scratch: Path) -> list[str]:
        """Make a command see Python, `library` and `scratch`, and nothing else."""
        for name in ("home", "tmp", "work"):
            (scratch / name).mkdir(exist_ok=True)
        if self.user:
            return ["sh", "-c", AS_USER, "sh", self.user, str(scratch), *command]
        if not self.program:
            return command
        pythons = {sys.prefix, sys.base_prefix, *map(str, _package_folders())}
        pythons |= {os.path.realpath(path) for path in pythons}
        shown = {*SYSTEM, *(f"/etc/{name}" for name in SYSTEM_SETTINGS), *pythons}
        mounts = [(Path(path), ["--ro-bind-try", path, path]) for path in shown]
        masks = sorted(_masks(self.hidden, shown))
        mounts += [(path, ["--tmpfs", str(path)]) for path in masks]
        mounts.sort(key=lambda mount: (len(mount[0].parts), mount[1]))  # Outer ones first.
        return [
            self.program,
            *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
            *("--unsetenv", "JPY_PARENT_PID", "--proc", "/proc", "--dev", "/dev"),
            *("--bind", str(scratch / "tmp"), "/tmp", "--bind", str(scratch / "tmp"), "/dev/shm"),
            *(word for _, words in mounts for word in words),
            *("--ro-bind", str(library), LIBRARY, "--bind", str(scratch), str(scratch)),
            *(word for path in (*masks, "/dev", "/") for word in ("--remount-ro", str(path))),
            *("--chdir", str(scratch / "work"), "--", *command),
        ]


def find_sandbox(private: list[Path]) -> Sandbox:
    """Try bubblewrap out. The `private` folders stay hidden even if they lie in `/usr`."""
    program = shutil.which("bwrap") or shutil.which("bwrap", path=Path(sys.executable).parent)
    if sys.platform != "linux":
        return Sandbox(None, problem="bubblewrap runs only on Linux")
    if not program:
        return Sandbox(None, problem="bubblewrap (bwrap) is not installed")
    copies = [folder / "minidata" for folder in _package_folders()]
    in_checkout = shipped.folder().parent == shipped.PACKAGE.parent
    own = shipped.PACKAGE.parent if in_checkout else shipped.PACKAGE
    sandbox = Sandbox(program, (*private, *copies, own))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        command = sandbox.around([sys.executable, "-c", ""], scratch / "work", scratch)
        trial = subprocess.run(
            command, env=sandbox.environment(scratch, scratch), capture_output=True, text=True
        )
    if trial.returncode:
        usual = "On Ubuntu 24.04 it needs an AppArmor profile; a container may forbid it"
        return Sandbox(
            None, problem=f"bubblewrap does not work here ({trial.stderr.strip()}). {usual}"
        )
    return sandbox


def _limited(program: str) -> list[str]:
    start = Path(__file__).with_name("kernel_start.py").read_text(encoding="utf-8")
    return [sys.executable, "-P", "-c", f"{start}\nlimit_resources()\n{program}"]


def _package_folders() -> list[Path]:
    folders = (Path(entry) for entry in sys.path if entry.endswith("-packages"))
    return [folder for folder in folders if folder.is_dir()]


def _masks(hidden: tuple[Path, ...], shown: set[str]) -> set[Path]:
    """Find each place where a hidden folder would show. A link such as /lib gives it two."""
    real = {folder.resolve() for folder in hidden if folder.is_dir()}
    tops = {top: Path(top).resolve() for top in shown}
    return {
        Path(top, folder.relative_to(place))
        for top, place in tops.items()
        for folder in real
        if folder.is_relative_to(place)
    }
