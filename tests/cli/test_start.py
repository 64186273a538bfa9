import json
import os
import socket
import sys
import urllib.error
import urllib.request

import pytest

from minidata.cli import main
from minidata.school import shipped
from minidata.school.workspace import server, storage
from tests.school.workspace.editing import LESSON, RIGHT, Draft


def refusal(capsys, *arguments):
    assert main(list(map(str, arguments))) == 2
    printed = capsys.readouterr().err
    assert printed.count("\n") == 1
    return printed


def test_a_mistake_gets_one_line(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "is in use" in refusal(capsys, "start", "--port", busy.getsockname()[1])
    assert "no port 70000" in refusal(capsys, "start", "--port", 70000)
    (tmp_path / "file").touch()
    assert "is a file" in refusal(capsys, "start", "file", "--port", 0)
    assert "Cannot write" in refusal(capsys, "start", "file/below", "--port", 0)
    assert "course's own" in refusal(capsys, "start", shipped.folder())
    assert "no workspace" in refusal(capsys, "reset", "07")
    assert f"Did you mean '{LESSON}'" in refusal(capsys, "reset", "07_shufle")
    assert "no such file" in refusal(capsys, "check", "nowhere")
    assert "holds no notebook" in refusal(capsys, "check", ".")
    assert os.listdir() == ["file"]


def test_start_opens_the_first_lesson_with_something_to_do(tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(server, "serve", lambda root, page, port, browser: opened.append(page))
    first, second = shipped.lessons()[:2]
    main(["start", str(tmp_path), "--port", "0"])
    solved = shipped.path(first, "solutions").read_bytes()
    storage.notebook_path(tmp_path, first).write_bytes(solved)
    main(["start", str(tmp_path), "--port", "0"])
    assert opened == [f"{first}/{first}.ipynb", f"{second}/{second}.ipynb"]
    assert storage.notebook_path(tmp_path, first).read_bytes() == solved


@pytest.mark.slow
def test_the_server_is_private_and_validates_on_this_python(tmp_path, monkeypatch):
    from tests.browser.lab import running

    settings = tmp_path / "settings"
    (settings / "kernels/python3").mkdir(parents=True)
    (settings / "kernels/python3/kernel.json").write_text('{"argv": ["no-such-python"]}')
    monkeypatch.setenv("JUPYTER_PATH", str(settings))
    monkeypatch.setenv("JUPYTER_TOKEN", "")
    command = [sys.executable, "-m", "minidata", "start", "--no-browser", "--port", "0"]
    with running(command, tmp_path) as address:
        base, token = address.split("/lab")[0], address.rpartition("=")[2]

        def ask(path, body=None, method=None, token=token):
            headers = {"Authorization": f"token {token}"}
            data = json.dumps(body).encode() if body else None
            request = urllib.request.Request(base + path, data, headers, method=method)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as reply:
                return json.load(reply)

        with pytest.raises(urllib.error.HTTPError, match="403"):
            ask("/api/contents", token="wrong")
        with pytest.raises(urllib.error.HTTPError, match="404"):
            ask("/formgrader/api/status")
        kernels = ask("/api/kernelspecs")["kernelspecs"].values()
        assert [kernel["spec"]["argv"][0] for kernel in kernels] == [sys.executable]

        name, page = f"{LESSON}/{LESSON}.ipynb", tmp_path / "workspace/course-map.md"
        draft = Draft.read(tmp_path / "workspace" / name).paste("shuffle", RIGHT)
        page.unlink()
        ask(f"/api/contents/{name}", {"type": "notebook", "content": draft.stored}, "PUT")
        assert f"({name})" in page.read_text(encoding="utf-8")
        failed = str(ask("/assignments/validate", {"path": name})["value"]["failed"])
        assert 'check("label_mix")' in failed and 'check("shuffle")' not in failed
