"""Starting a server, and putting it under load."""

import http.client
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from workbench import Command, Workbench

# Gives the command that listens at an address.
Server = Callable[[str], Command]
# JPEG, PNG and WebP.
PICTURE_SIGNATURES = (b"\xff\xd8", b"\x89PNG", b"RIFF")
# A smaller picture is blank.
MIN_PICTURE_BYTES = 2000
REPLY_TIMEOUT_SECONDS = 120
WARM_UP_SECONDS = 1


def terra(bench: Workbench, warehouse: Path, *options: str) -> Server:
    return lambda address: bench.command(warehouse, "serve", "--listen", address, *options)


@dataclass(frozen=True)
class Reply:
    body: bytes
    seconds: float


class Client:
    """One connection, on which every reply must be a success."""

    def __init__(self, address: str, server_pid: int) -> None:
        self.address = address
        self.server_pid = server_pid
        self.connection = http.client.HTTPConnection(address, timeout=REPLY_TIMEOUT_SECONDS)

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> Reply:
        start = time.perf_counter()
        self.connection.request("GET", path, headers=headers or {})
        reply = self.connection.getresponse()
        body = reply.read()
        seconds = time.perf_counter() - start
        if reply.status != 200:
            sys.exit(f"{path} gave {reply.status}: {body[:200]!r}")
        return Reply(body, seconds)

    def server_mb(self, figure: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.server_pid}/status").read_text()
        kibibytes = status.split(f"{figure}:")[1].split()[0]
        return int(kibibytes) * 1024 / 1e6

    def server_peak_mb(self) -> float:
        return self.server_mb("VmHWM")


@contextmanager
def started(server: Server, prefix: Command = ()) -> Iterator[Client]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with subprocess.Popen([*prefix, *server(address)], stdout=subprocess.DEVNULL) as process:
        client = Client(address, process.pid)
        try:
            while client.connection.sock is None:
                try:
                    client.connection.connect()
                except ConnectionRefusedError:
                    if process.poll() is not None:
                        sys.exit(f"{server(address)[0]} stopped")
                    time.sleep(0.002)
            yield client
        finally:
            client.connection.close()
            process.terminate()


def rate(bench: Workbench, server: Server, requests: list[str], connections: int) -> float:
    """Pictures a second, with the server on one core and wrk on another."""
    listing = bench.scratch / "paths.txt"
    listing.write_text("\n".join(requests) + "\n")
    with started(server, ["taskset", "-c", "0"]) as client:
        body = client.get(requests[0]).body
        if not body.startswith(PICTURE_SIGNATURES) or len(body) < MIN_PICTURE_BYTES:
            sys.exit(f"{requests[0]} gave no imagery: {body[:200]!r}")
        client.connection.close()
        script = bench.shared / "bench" / "paths.lua"
        wrk: Command = ["taskset", "-c", "1", "wrk", "-t1", f"-c{connections}", "-s", script]
        for seconds in (WARM_UP_SECONDS, bench.seconds):
            report = subprocess.check_output(
                [*wrk, f"-d{seconds}s", f"http://{client.address}", "--", listing], text=True
            )
    figure = re.search(r"Requests/sec:\s*([\d.]+)", report)
    if not figure or "Non-2xx" in report or "Socket errors" in report:
        sys.exit(f"some requests failed:\n{report}")
    return float(figure[1])


def percentile(values: list[float], fraction: float) -> float:
    return sorted(values)[min(int(len(values) * fraction), len(values) - 1)]
