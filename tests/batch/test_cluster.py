import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from sptclass.batch import cluster
from sptclass.errors import SettingsError
from tests.batch.running import Recorder, contents, run

pytest.importorskip("distributed", reason="the cluster extra is not installed")
ON_LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


@pytest.fixture
def dask_cluster(tmp_path):
    """The address of a real scheduler, and the processes of its two workers."""
    from distributed import Client

    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK, "--scheduler-file=s"]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port=0")
        workers = [
            start("worker", "--nthreads=1", "--no-nanny", "--local-directory=.") for _ in "ab"
        ]
        while not (tmp_path / "s").exists() or not (tmp_path / "s").read_bytes().endswith(b"}"):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads((tmp_path / "s").read_bytes())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_gives_the_same_tables_although_a_worker_dies(finished, dask_cluster, tmp_path):
    address, workers = dask_cluster

    class Killer(Recorder):
        def finished(self, name, error):
            super().finished(name, error)
            workers[0].kill()

    _, heard = run(finished[0], tmp_path / "out", listener=Killer(), scheduler=address)
    assert list(heard.errors.values()) == [None] * 8
    assert contents(tmp_path / "out") == contents(finished[1])


def test_an_address_with_no_scheduler_is_one_message(finished, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_LIMIT_S", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(SettingsError, match="No Dask scheduler answers"):
            run(finished[0], None, scheduler=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
