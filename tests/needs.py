"""Things that some tests need and a fresh machine lacks. Each skips its test, with the reason."""

import os
import shutil
import subprocess

import pytest


def program(*names):
    """Return the path of the first of these programs that is installed."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"needs {names[0]} on PATH")


def chromium():
    return os.environ.get("MINIDATA_CHROMIUM") or program(
        "chromium", "chromium-browser", "google-chrome"
    )


def tensorflow(version=2):
    """Return the Python of an environment that has TensorFlow, and not minidata."""
    variable = f"MINIDATA_TF{version}_PYTHON"
    return os.environ.get(variable) or pytest.skip(
        f"needs TensorFlow {version}: set {variable} to a Python that has it"
    )


def torch():
    """Return the Python of an environment that has PyTorch and Keras, and not minidata."""
    return os.environ.get("MINIDATA_TORCH_PYTHON") or pytest.skip(
        "needs PyTorch: set MINIDATA_TORCH_PYTHON to a Python that has it, Keras and cloudpickle"
    )


def colab():
    """Return the Python of an environment that has Colab's packages, and not minidata."""
    return os.environ.get("MINIDATA_COLAB_PYTHON") or pytest.skip(
        "needs Colab's versions: set MINIDATA_COLAB_PYTHON to a Python with tests/hosted/colab.txt"
    )


def speed_peers():
    """Return the Python that has TensorFlow 2, if it has the speed benchmark's other peers too."""
    probe = "from importlib.metadata import version; version('grain'), version('tfrecord')"
    if subprocess.run([tensorflow(), "-c", probe], capture_output=True).returncode:
        pytest.skip("needs grain and tfrecord in the Python that MINIDATA_TF2_PYTHON names")
    return tensorflow()


def newest_python():
    return os.environ.get("MINIDATA_NEWEST_PYTHON") or pytest.skip(
        "needs the newest supported Python: set MINIDATA_NEWEST_PYTHON"
    )
