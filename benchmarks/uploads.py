"""Twenty clients each post 30 MB at once. Measures the service's peak memory against one, on Linux."""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from timing import report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.servers import started

CLIENTS = 20
MEGABYTES = 30
WORKERS = 2


def children(pid: int) -> list[int]:
    files = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for file in files for child in file.read_text().split()]


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def serve(clients: int) -> tuple[float, float]:
    """Returns the peak MB of a new server, and that of its largest worker."""
    body = json.dumps({"ticks": 1, "level": {}}).encode().ljust(MEGABYTES << 20)

    def post(_: int) -> None:
        httpx.post(f"{url}/v1/runs", content=body, timeout=120, trust_env=False).raise_for_status()

    with tempfile.TemporaryDirectory() as folder, started("serve", "--workers", WORKERS, cwd=folder) as url:
        with ThreadPoolExecutor(clients) as threads:
            list(threads.map(post, range(clients)))
        (server,) = children(os.getpid())
        return peak_megabytes(server), max(map(peak_megabytes, children(server)))


def main() -> None:
    peaks = {clients: serve(clients) for clients in (1, CLIENTS)}
    print(f"Uploads of {MEGABYTES} MB, {WORKERS} workers")
    for clients, (server, worker) in peaks.items():
        print(f"  {clients} at once: the server peaks at {server:.0f} MB, and a worker at {worker:.0f} MB")
    report(f"the server with {CLIENTS} / with 1", peaks[CLIENTS][0] / peaks[1][0], at_most=1.5)


if __name__ == "__main__":
    main()
