"""JupyterLab as a learner needs it: on this machine only, on this Python, without clutter."""

import errno
import json
import os
import secrets
import socket
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from minidata import __version__
from minidata.errors import UsageError
from minidata.school.workspace import course_map, storage
from minidata.school.workspace.intake import at, text_at
from minidata.school.workspace.kernel import COMMAND, KERNEL_SPEC
from minidata.school.workspace.map_keeper import MapKeeper

HOST = "127.0.0.1"
PORTS = range(8888, 8988)
HIDDEN = [
    *(
        f"@jupyter/nbgrader:{name}"
        for name in ("assignment-list", "course-list", "create-assignment", "formgrader", "menu")
    ),
    "@jupyter-notebook/lab-extension",
    "@jupyterlab/apputils-extension:announcements",
    "@jupyterlab/extensionmanager-extension",
    "jupyterlab-jupytext",
]
SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {
        "defaultViewers": {"markdown": "Markdown Preview"},
        "autosaveInterval": 30,
    },
    "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineWrap": True}},
}
EXTENSIONS = ("jupyterlab", "jupyter_lsp", "jupyter_server_terminals")
KERNEL_OPTIONS = ("--log-level=ERROR", "--ext=minidata.tutor.kernel")
SCRIPT = Path(__file__).with_name("web") / "extension.js"


def free_port(wanted: int | None) -> int:
    """Return the port that was asked for, or else the first free one from 8888 on."""
    if wanted is not None and not 0 <= wanted < 2**16:
        raise UsageError(f"There is no port {wanted}. Try --port 8888.")
    for port in PORTS if wanted is None else [wanted]:
        try:
            with socket.create_server((HOST, port)) as probe:
                return int(probe.getsockname()[1])
        except OSError as error:
            state = "is in use" if error.errno == errno.EADDRINUSE else "may not be used"
    raise UsageError(f"Port {port} {state}. Name another with --port.")


def serve(root: Path, page: str, port: int, browser: bool) -> None:
    """Run JupyterLab in the workspace, open on `page`, until it is stopped."""
    root = root.resolve()
    os.environ.update(configure(root))
    os.chdir(root)

    from jupyterlab.labapp import LabApp  # Only now, since it reads the environment as it loads.

    from minidata.school.workspace.validating import ROUTES

    class CourseLab(LabApp):
        serverapp_config = {"jpserver_extensions": dict.fromkeys(EXTENSIONS, True)}  # noqa: RUF012

        @classmethod
        def get_extension_package(cls) -> str:
            return "jupyterlab"

    token = secrets.token_hex(24)
    options = {
        "ServerApp.ip": HOST,
        "ServerApp.port": port,
        "ServerApp.port_retries": 0,
        "ServerApp.base_url": "/",
        "ServerApp.root_dir": root,
        "ServerApp.allow_root": True,
        "ServerApp.answer_yes": True,
        "ServerApp.log_level": "ERROR",
        "ServerApp.open_browser": browser and has_screen(),
        "LabApp.open_browser": browser and has_screen(),
        "IdentityProvider.token": token,
        "KernelSpecManager.allowed_kernelspecs": "python3",
        "LabApp.default_url": f"/lab/tree/{quote(page)}",
        "LabApp.log_level": "ERROR",
        "LanguageServerManager.autodetect": False,
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
        "LabApp.expose_app_in_browser": True,
    }
    if os.name != "nt":  # Jupyter might start a login shell, which resets PATH.
        options["ServerApp.terminado_settings"] = {
            "shell_command": [os.environ.get("SHELL") or "sh"]
        }
    arguments = [f"--{key}={value}" for key, value in options.items()]
    server = CourseLab.initialize_server(arguments)  # type: ignore[no-untyped-call]
    server.web_app.add_handlers(".*$", ROUTES)
    keeper = MapKeeper(root)

    async def moved(data: dict[str, Any], **_: Any) -> None:
        if data["action"] in ("rename", "delete", "copy"):
            keeper.notice()

    events = server.contents_manager.event_schema_id
    server.event_logger.add_listener(schema_id=events, listener=moved)
    server.contents_manager.register_pre_save_hook(unmark_copies)
    server.contents_manager.register_post_save_hook(keeper.notice)
    keeper.start()
    address = f"http://{HOST}:{port}/lab/tree/{quote(page)}?token={token}"
    greeting = f"\nJupyterLab is at\n\n    {address}\n\nTo stop it: save, then press Ctrl-C here."
    server.io_loop.add_callback(print, greeting, flush=True)
    server.start()


def configure(root: Path) -> dict[str, str]:
    """Write Jupyter's settings into the workspace, and return the variables that lead to them.

    The user's own settings are left out, since they may open the server to the network.
    """
    folder = root / storage.PRIVATE / "jupyter"
    script = SCRIPT.read_text(encoding="utf-8")
    load = f"static/{storage.digest(script.encode())}.js"  # A browser keeps it for ever.
    storage.refresh(folder / "labextensions/minidata" / load, script)
    built = {"extension": True, "_build": {"load": load, "extension": "./extension"}}
    files = {
        "kernels/python3/kernel.json": {"argv": [*COMMAND, *KERNEL_OPTIONS], **KERNEL_SPEC},
        "labextensions/minidata/package.json": {
            "name": "minidata",
            "version": __version__,
            "jupyterlab": built,
        },
        "labconfig/page_config.json": {"disabledExtensions": dict.fromkeys(HIDDEN, True)},
        "labconfig/default_setting_overrides.json": SETTINGS,
    }
    for name, content in files.items():
        storage.refresh(folder / name, json.dumps(content, indent=1))
    _open_map_at_first(folder / "layouts")
    return {
        "JUPYTER_CONFIG_DIR": str(folder),
        "JUPYTER_PATH": str(folder),
        "JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(folder / "layouts"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
    }


def unmark_copies(model: dict[str, Any], **_: Any) -> None:
    """Leave nbgrader's name on only the last copy of a pasted cell, or nbgrader refuses it."""
    seen = set()
    cells = at(model, "content", "cells")
    for cell in reversed(cells) if isinstance(cells, list) else ():
        if name := text_at(cell, "metadata", "nbgrader", "grade_id"):
            if name in seen:
                del cell["metadata"]["nbgrader"]
            seen.add(name)


def has_screen() -> bool:
    """Tell whether a browser could show. Without a screen, a text one would take the terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(map(os.environ.get, signs))


def _open_map_at_first(folder: Path) -> None:
    """Give a new workspace a layout in which the course map is the first tab."""
    from jupyterlab_server.workspaces_handler import WORKSPACE_EXTENSION, slugify

    path = folder / f"{slugify('default')}{WORKSPACE_EXTENSION}"
    tab = f"markdownviewer-widget:{course_map.PAGE}"
    dock = {"type": "tab-area", "currentIndex": 0, "widgets": [tab]}
    data = {
        "layout-restorer:data": {"main": {"dock": dock, "current": tab}},
        tab: {"data": {"path": course_map.PAGE, "factory": "Markdown Preview"}},
    }
    if not path.exists():
        storage.refresh(path, json.dumps({"data": data, "metadata": {"id": "default"}}))
