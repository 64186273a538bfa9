"""The one kernel that the course uses: this Python, whatever kernels the user has installed."""

import sys

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from traitlets import List, Unicode

COMMAND = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
KERNEL_SPEC = {"display_name": "Python 3 (ipykernel)", "language": "python"}


class ThisPython(KernelSpecManager):
    """Gives the same kernel under any name, so that a notebook from elsewhere opens too."""

    command = List(Unicode(), default_value=COMMAND)

    def find_kernel_specs(self) -> dict[str, str]:
        return {"python3": self.get_kernel_spec("python3").resource_dir}

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        # Slow, and the parent of a kernel needs no more.
        from ipykernel.kernelspec import RESOURCES

        return KernelSpec(argv=list(self.command), resource_dir=str(RESOURCES), **KERNEL_SPEC)
