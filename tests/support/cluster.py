"""A real Dask scheduler and workers on loopback, started as a user would start them."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple


class Cluster(NamedTuple):
    address: str
    scheduler: "subprocess.Popen[bytes]"
    workers: list["subprocess.Popen[bytes]"]


@contextmanager
def running_cluster(folder: Path, workers: int = 2) -> Iterator[Cluster]:
    with ExitStack() as stack:

        def start(*arguments: str) -> "subprocess.Popen[bytes]":
            command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1"]
            command += ["--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        contact = folder / "scheduler.json"
        scheduler = start("scheduler", "--port=0", f"--scheduler-file={contact}")
        while not (contact.exists() and contact.read_bytes().endswith(b"}")):
            if scheduler.poll() is not None:
                raise RuntimeError("The Dask scheduler did not start.")
            time.sleep(0.1)
        address = json.loads(contact.read_bytes())["address"]
        options = ("--nthreads=1", "--no-nanny", f"--local-directory={folder}")
        started = [start("worker", address, *options) for _ in range(workers)]
        from distributed import Client

        with Client(address, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
        yield Cluster(address, scheduler, started)
