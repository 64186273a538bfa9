"""A Windows machine, made of Wine and conda-forge's Python. Wine's own faults are met here."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.docs.pages import copy_checkout

USER = "José Ángel"  # In UTF-8, Á has a byte that cp1252 lacks.
ENCODING = "cp1252"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Machine:
    """Everything is kept in `folder`, so a step can be run again without installing again."""

    def __init__(self, folder):
        self.folder, self.python = folder, folder / "python" / "python.exe"
        self.home = folder / "wine" / "drive_c" / "users" / USER
        self.clone = self.home / "my course"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "LC_"))}
        self.environment = inherited | {
            "USER": USER,
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(folder / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",  # Wine's ucrtbase fails NumPy.
            "WINEPATH": windows_path(self.python.parent / "Library" / "bin"),
            "PIP_COMPILE": "0",  # It takes most of an installation's time here.
        }
        for name in ("PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
            if name in inherited:
                self.environment[name] = windows_path(inherited[name])

    def set_up(self):
        for program in ("wine", "micromamba"):
            if not shutil.which(program):
                sys.exit(f"This needs {program} on PATH.")
        if not self.python.exists():  # Under Wine 8, Python 3.12 dies in `platform`.
            create = ["micromamba", "create", "--yes", "--quiet", "--prefix", self.python.parent]
            packages = ["--platform", "win-64", "--channel", "conda-forge", "python=3.11"]
            subprocess.run([*create, *packages], check=True)
        site = Path(__file__).with_name("wine_site.py")
        shutil.copy(site, self.python.parent / "Lib" / "sitecustomize.py")
        if not self.home.exists():
            subprocess.run(["wine", "winecfg", "-v", "win10"], env=self.environment, check=True)
        for name in "minidata", "course", "solutions":
            shutil.rmtree(self.clone / name, ignore_errors=True)
        copy_checkout(self.clone)

    def install(self, folder):
        """Let a folder's `run.py` install what it pins, and return the Python that it has made."""
        self.run("run.py", "inspect", "--help", folder=folder)
        ask = "import runpy, sys; print(runpy.run_path(sys.argv[1])['environment_folder']().name)"
        script = "set_up.py" if (folder / "set_up.py").exists() else "run.py"
        name = self.run("-c", ask, script, folder=folder).strip()
        python = self.home / ".minidata" / name / "Scripts" / "python.exe"
        if not list(python.parents[1].glob("Lib/site-packages/rpds_py-0.18.0.*")):
            # Later ones call a function that Wine 8 lacks.
            self.run("-m", "pip", "install", "-q", "--no-deps", "rpds-py==0.18.0", python=python)
        return python

    @contextlib.contextmanager
    def started(self, *arguments, folder=None, python=None):
        """Start Python with its output in a pipe, where Windows does not use UTF-8."""
        with subprocess.Popen(
            ["wine", python or self.python, *arguments],
            cwd=folder or self.clone,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding=ENCODING,
            errors="replace",
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:  # This ends the programs of this WINEPREFIX alone.
                    subprocess.run(["wineserver", "--kill"], env=self.environment)

    def run(self, *arguments, status=0, **where):
        """Return all that Python prints, which must have no warning and no escaped sign."""
        with self.started(*arguments, **where) as process:
            printed = process.communicate()[0]
        print(printed, flush=True)
        assert process.returncode == status, f"{arguments} ended with {process.returncode}"
        assert not re.search(r"\wWarning|Traceback|\\u[0-9a-f]{4}", printed)
        return printed
