"""The `sitecustomize` of the Python under Wine. It makes up for a fault of Wine's.

Asked for another process's processor time, Wine gives the caller's. So each Python notes its own
in a file, and psutil reads that.
"""

import contextlib
import os
import sys
import threading
import time
from importlib.machinery import PathFinder

NOTES = os.path.join(sys.base_prefix, "processor-times")


def keep_noting():
    with open(os.path.join(NOTES, str(os.getpid())), "wb", buffering=0) as file:
        while True:
            file.seek(0)
            file.write(b"%12.3f" % time.process_time())
            time.sleep(0.1)


def noted_times(process):
    path = os.path.join(NOTES, str(process.pid))
    with contextlib.suppress(OSError, ValueError), open(path, "rb") as file:
        if os.path.getmtime(path) >= process.create_time():  # Numbers of processes are reused.
            return float(file.read()), 0.0
    return 0.0, 0.0


class MendPsutil:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name != "psutil" or not (spec := PathFinder.find_spec(name)):
            return None
        load = spec.loader.exec_module

        def load_and_mend(module):
            load(module)
            module.Process.cpu_times = noted_times

        spec.loader.exec_module = load_and_mend
        return spec


if __name__ == "sitecustomize":
    os.makedirs(NOTES, exist_ok=True)
    threading.Thread(target=keep_noting, daemon=True).start()
    sys.meta_path.insert(0, MendPsutil)
