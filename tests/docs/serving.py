"""Run a command that starts JupyterLab, and look at what it serves."""

import contextlib
import json
import socket
import time
import urllib.error
import urllib.parse
import urllib.request

import pytest

from tests.browser.lab import PATIENCE, running


def wait_until_listening(address):
    """Stock JupyterLab prints its address first."""
    place = urllib.parse.urlsplit(address)
    for _ in range(PATIENCE // 100):
        with contextlib.suppress(ConnectionRefusedError):
            return socket.create_connection((place.hostname, place.port)).close()
        time.sleep(0.1)


def files_served(command, folder, port=0):
    """Return the names in the server's folder, which it must show only to one who has the token.

    The port is any free one, whatever the command says: tests run side by side.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROWSER", "true")  # A program that opens nothing.
        with running([*command, "--port", str(port)], folder) as address:
            wait_until_listening(address)
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            api, token = address.split("/lab")[0] + "/api/contents", address.rpartition("?")[2]
            with pytest.raises(urllib.error.HTTPError, match="403"):
                direct.open(api)
            with direct.open(f"{api}?{token}") as reply:
                return [entry["name"] for entry in json.load(reply)["content"]]
