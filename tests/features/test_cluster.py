"""A real Dask scheduler and two worker processes, all on loopback."""

import socket
import subprocess
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

from boxaudit.errors import InputError
from boxaudit.features import building, workers
from boxaudit.features.index import Index
from boxaudit.workspace import Workspace
from tests.features.pictures import all_vectors, painted, scattered
from tests.servers import ROOT

LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """The scheduler's address, and the workers' processes."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    (tmp_path / "workers").mkdir()
    with LocalCluster(n_workers=0, host=LOOPBACK, dashboard_address=f"{LOOPBACK}:0") as scheduler:
        address = scheduler.scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
        command += ["--nthreads=1", f"--host={LOOPBACK}", f"--dashboard-address={LOOPBACK}:0"]
        processes = [subprocess.Popen(command, cwd=tmp_path / "workers") for _ in range(2)]
        try:
            with Client(address) as client:
                client.wait_for_workers(2, timeout=120)
            yield address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_the_index_equals_the_local_one_though_a_worker_is_killed(cluster, tmp_path, monkeypatch):
    monkeypatch.delenv("BOXAUDIT_BACKBONE")
    monkeypatch.setattr(building, "_FITTED_PHOTOS", 8)
    address, (doomed, _) = cluster
    scenes = scattered(80)
    detections = [(image, name, box, 0.5) for image, [(name, box)] in scenes.items()]
    dataset = painted(tmp_path / "data", scenes, detections, references=["red"])
    local, remote = (Index(dataset, Workspace(tmp_path / name)) for name in ("local", "remote"))
    local.build()

    def kill_midway(step, done, total):
        if step == building.STEP and done == 12:
            doomed.kill()

    monkeypatch.setattr("boxaudit.photos.decode", None)  # nothing is computed in this process
    remote.build(scheduler=address, progress=kill_midway)
    assert doomed.poll() is not None
    assert remote.require().backbone
    assert remote.require().key == local.require().key
    assert np.array_equal(all_vectors(remote.require()), all_vectors(local.require()))


def test_workers_that_cannot_see_the_photos_are_reported(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dataset = painted(tmp_path.relative_to(tmp_path), scattered(2))
    with pytest.raises(InputError, match="at the same path"):
        Index(dataset, Workspace(tmp_path / "workspace")).build(scheduler=cluster[0])


def test_no_scheduler_gives_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 1)
    index = Index(painted(tmp_path, scattered(1)), Workspace(tmp_path / "workspace"))
    with socket.socket() as silent:
        silent.bind((LOOPBACK, 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            index.build(scheduler=f"tcp://{LOOPBACK}:{silent.getsockname()[1]}")
