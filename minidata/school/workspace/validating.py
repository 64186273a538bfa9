"""The Validate button. It gives the verdicts of `minidata check`, in nbgrader's form."""

import asyncio
import html
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler
from tornado import web

from minidata.errors import UsageError
from minidata.school.workspace import intake, progress, rebuilding

EMPTY = "This written answer is empty. Only a person can mark it, so the map does not count it."


def validate(path: Path) -> dict[str, Any]:
    try:
        standing = progress.grade(path)
        work = rebuilding.work_of(intake.read(path))
    except UsageError as error:
        return {"success": False, "value": str(error)}
    if standing.problem:
        return {"success": False, "value": standing.problem}
    texts = {f'lesson.check("{n}")': r.text for n, r in standing.required.items() if not r.passed}
    for slot in work.released.cells:
        if slot.kind == "markdown" and slot.flag("solution") and not work.answer(slot.id):
            texts[slot.id] = EMPTY
    failed = [{"source": source, "error": html.escape(text)} for source, text in texts.items()]
    return {"success": True, "value": {"failed": failed} if failed else {}}


class ValidateHandler(APIHandler):
    @web.authenticated
    async def post(self) -> None:
        name = self.get_argument("path", None) or intake.text_at(self.get_json_body(), "path")
        root = Path(self.settings["serverapp"].root_dir).resolve()
        if not (path := (root / name).resolve()).is_relative_to(root):
            raise web.HTTPError(403, "That notebook is outside the workspace.")
        await self.finish(await asyncio.to_thread(validate, path))


class VersionHandler(APIHandler):
    """The button asks first whether it fits the server."""

    @web.authenticated
    def get(self) -> None:
        self.finish({"success": True})


ROUTES = [("/assignments/validate", ValidateHandler), ("/nbgrader_version", VersionHandler)]
