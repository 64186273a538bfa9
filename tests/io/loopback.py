"""An S3 server, and a proxy in front of it that cuts downloads. Both use 127.0.0.1 only."""

import json
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress

HOST = "127.0.0.1"
KEY, SECRET = "dummy-key", "dummy-secret"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


@contextmanager
def seaweed(weed, folder):
    """Run SeaweedFS with its data in `folder`, and give the port of its S3 gateway."""
    credentials = [{"accessKey": KEY, "secretKey": SECRET}]
    user = {"name": "test", "credentials": credentials, "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    parts = "master", "volume", "filer", "s3"
    names = [f"{part}.{port}" for part in parts for port in ("port", "port.grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = ports | {
        "ip": HOST,
        "ip.bind": HOST,
        "dir": folder,
        "master.telemetry": "false",
        "master.raftHashicorp": "true",  # It elects itself sooner.
        "master.volumeSizeLimitMB": 2000,
        "volume.max": 50,
        "volume.minFreeSpace": "100MiB",
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    command = [weed, "server", *(f"-{name}={value}" for name, value in options.items())]
    with (folder / "log").open("wb") as log:
        # A new master makes one volume at once, and then waits 15 s before each further one. Writes
        # time out in that wait, so a bucket gets one large volume in place of seven.
        environment = {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
        environment |= {"HOME": str(folder), "TMPDIR": str(folder)}
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not _listens(ports["s3.port"]):
            assert server.poll() is None, (folder / "log").read_text()
            assert time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.2)
        yield server, ports["s3.port"]
    finally:
        server.kill()
        server.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class CuttingProxy(socketserver.ThreadingTCPServer):
    """Passes HTTP through. Once armed, it hangs up part of the way through a large reply."""

    daemon_threads = True

    def __init__(self, target_port):
        super().__init__((HOST, 0), _Relay)
        self.target_port, self.port = target_port, self.server_address[1]
        self.arm(0)

    def arm(self, times, after=100_000, spare=0):
        """Cut `times` replies after that many bytes, having let `spare` large ones through."""
        self.times, self.after, self.spare, self.cuts = times, after, spare, 0

    def cuts_this_one(self):
        self.spare -= 1
        cut = self.spare < 0 and self.cuts < self.times
        self.cuts += cut
        return cut

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        self.replied = 0
        with socket.create_connection((HOST, self.server.target_port)) as target:
            threading.Thread(target=self.pass_requests, args=[target], daemon=True).start()
            with suppress(OSError):
                while data := target.recv(8192):
                    room = self.server.after - self.replied
                    self.replied += len(data)
                    if 0 <= room < len(data) and self.server.cuts_this_one():
                        self.request.sendall(data[:room])
                        break
                    self.request.sendall(data)
                self.request.shutdown(socket.SHUT_RDWR)

    def pass_requests(self, target):
        with suppress(OSError):
            while data := self.request.recv(65536):
                self.replied = 0
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)
