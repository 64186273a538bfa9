"""Write a kit's wheel. It is pure Python, so this needs neither a build tool nor the network."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

WHEEL = "Wheel-Version: 1.0\nGenerator: minidata\nRoot-Is-Purelib: true\nTag: py3-none-any"


def wheel(
    folder: Path, version: str, needs: Mapping[str, Any], licence: bytes
) -> tuple[str, bytes]:
    """Return the file name and the content of a wheel of all that is in `folder`."""
    name = f"minidata_course-{version}"
    files = files_in(folder)
    metadata = [
        "Metadata-Version: 2.1",
        "Name: minidata-course",
        f"Version: {version}",
        "Summary: A student kit of the minidata course",
        f"Requires-Python: {needs['python']}",
        *(f"Requires-Dist: {package}" for package in needs["packages"]),
    ]
    about = {
        "METADATA": "\n".join(metadata),
        "WHEEL": WHEEL,
        "entry_points.txt": "[console_scripts]\nminidata = minidata.cli:main",
    }
    files |= {f"{name}.dist-info/{file}": f"{text}\n".encode() for file, text in about.items()}
    files[f"{name}.dist-info/licenses/LICENSE"] = licence
    record = f"{name}.dist-info/RECORD"
    lines = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[record] = "".join([*lines, f"{record},,\n"]).encode()
    return f"{name}-py3-none-any.whl", zipped(files)


def files_in(folder: Path) -> dict[str, bytes]:
    """Read all that is in a folder, under the names that it would have in a zip."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def zipped(files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
