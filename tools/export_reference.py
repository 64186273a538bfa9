"""Export the solutions as the reference package: `python tools/export_reference.py`.

Run it after a change to their provided code, to the titles of their properties, or to the export.
"""

import shutil
import tempfile
from pathlib import Path

from minidata.school import shipped
from minidata.school.own_package.exporting import PROJECTS, export
from minidata.school.workspace import storage

REFERENCE = shipped.folder("solutions") / "project2_package" / "reference"


def solve(workspace: Path) -> None:
    """Put the solutions of the projects into a workspace."""
    for project in PROJECTS:
        solved = shipped.path(project, "solutions").read_bytes()
        storage.write(storage.notebook_path(workspace, project), solved)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        solve(Path(scratch, "workspace"))
        verdicts = export(Path(scratch, "workspace"), Path(scratch, "package")).verdicts
        if failures := [verdict.text for verdict in verdicts.values() if not verdict.passed]:
            raise SystemExit("\n".join(failures))
        shutil.rmtree(REFERENCE, ignore_errors=True)
        shutil.move(Path(scratch, "package"), REFERENCE)
