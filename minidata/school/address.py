"""The repository's public address, and every link that is made from it."""

REPOSITORY = ""  # As in "https://github.com/OWNER/NAME". While it is empty, there are no links.
BRANCH = "main"
HOSTED = "hosted"  # The repository's folder for the notebooks that `minidata hosted` writes.


def archive() -> str:
    """Return what pip installs the course from, or "" if it has no address."""
    return f"https://github.com/{_name()}/archive/refs/heads/{BRANCH}.zip" if REPOSITORY else ""


def page(path: str) -> str:
    """Return where a file of the repository can be read, or "" if it has no address."""
    return f"https://github.com/{_name()}/blob/{BRANCH}/{path}" if REPOSITORY else ""


def buttons(lesson: str) -> str:
    """Return Markdown links that open a lesson with no install, or "" if it has no address."""
    if not REPOSITORY:
        return ""
    colab = f"https://colab.research.google.com/github/{_name()}/blob/{BRANCH}/{HOSTED}"
    binder = f"https://mybinder.org/v2/gh/{_name()}/{BRANCH}?urlpath=lab/tree/workspace/{lesson}"
    return f"[Open in Colab]({colab}/{lesson}.ipynb) · [Open in Binder]({binder}/{lesson}.ipynb)"


def _name() -> str:
    return REPOSITORY.removeprefix("https://github.com/").rstrip("/").removesuffix(".git")
