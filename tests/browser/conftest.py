"""Real JupyterLab under Chromium."""

import pytest

from tests import needs
from tests.browser.lab import chromium_page, serve


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A JupyterLab server on an empty folder, with one page open on it."""
    browser = needs.chromium()
    with chromium_page(browser) as page, serve(tmp_path_factory.mktemp("lab"), page) as server:
        yield server
