"""A newcomer's first minutes, from the command to Validate."""

import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import needs
from tests.browser.lab import Lab, chromium_page, running

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.chromium, pytest.mark.slow]


def validate(lab):
    lab.page.get_by_role("toolbar").get_by_text("Validate").click()
    dialog = lab.page.locator(".jp-Dialog")
    expect(dialog).to_contain_text("Validation Results")
    text = dialog.inner_text()
    dialog.get_by_role("button", name="Ok").click()
    return text


def answer(lab, stub, text, name):
    cell = lab.cell(stub)
    lab.type(cell, text)
    lab.run(lab.cell(stub))
    return lab.run(lab.cell(f'lesson.check("{name}")'))


def first_minutes(command, folder):
    command = [*command, "--no-browser", "--port", "0"]  # Other tests start servers too.
    with chromium_page(needs.chromium()) as page, running(command, folder) as address:
        page.set_viewport_size({"width": 1280, "height": 4000})  # Or far cells are not drawn.
        lab = Lab(page, folder, address)
        page.goto(address)
        lab.wait_until_idle()
        lab.stop_autosave()
        expect(page.locator(".jp-Notebook h1")).to_contain_text("00 · Start here")
        lab.run(lab.cell("tutor.open"))
        batches = "def list_batches(a, n):\n    return [a[i:i + n] for i in range(0, len(a), n)]"
        expect(answer(lab, "def list_batches", batches, "list_batches")).to_contain_text("passed")
        report = answer(lab, "batch_count = ", "batch_count = 16", "batch_count")
        expect(report).to_contain_text("right")

        wrong = "def first_images(images, count):\n    return images[count]"
        report = answer(lab, "def first_images", wrong, "first_images")
        expect(report).to_contain_text("picks one image")
        assert "picks one image" in validate(lab)

        endless = "def first_images(images, count):\n    while True: count += 1"
        report = answer(lab, "def first_images", endless, "first_images")
        expect(report).to_contain_text("did not finish")

        right = "def first_images(images, count):\n    return images[:count]"
        expect(answer(lab, "def first_images", right, "first_images")).to_contain_text("passed")
        assert "Success" in validate(lab)

        lab.type(lab.cell("def first_images"), wrong)
        expect(lab.run(lab.cell("def first_images"))).to_contain_text("You changed `first_images`")


def test_a_wrong_answer_then_a_right_one_from_a_clone_with_a_half_made_environment(tmp_path):
    needs.chromium()
    clone = tmp_path / "my clone é"
    subprocess.run([needs.program("git"), "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", clone / ".venv"], check=True)
    first_minutes([sys.executable, "run.py"], clone)

    again = subprocess.run(
        [sys.executable, "run.py", "check", "workspace/00_start"], cwd=clone, capture_output=True
    )
    assert b"first_images" in again.stdout
    assert b"Installing" not in again.stdout
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=clone) == b""
