import os
import socket
import time

import dask
import pandas as pd
import pytest
from Orange.data import Table

from benchmark.loopback import HOST, loopback_cluster
from orangecontrib.anomaly.cli import job
from tests.cli.test_logs import saved, score
from tests.tables import assert_same_rows


@pytest.fixture(scope="module")
def cluster():
    # Left alone, the scheduler may try for half a minute to reach a worker that is lost.
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),
        loopback_cluster(2) as running,
    ):
        yield running


def test_an_error_on_a_worker_reaches_the_user(cluster, refusal, readings):
    readings.loc[99, "heat"] = "warm"
    message = refusal(readings, options=["--scheduler", cluster[0].scheduler.address])
    assert "in1.csv, row 100, column 'heat'" in message


def test_a_log_goes_to_one_worker_whole(cluster, tmp_path):
    model, address = saved(tmp_path), cluster[0].scheduler.address
    table, listed = Table(str(tmp_path / "new.csv")), tmp_path / "incidents.csv"
    assert score(tmp_path, "--scheduler", address, "--incidents", listed) == 0
    scores = pd.read_csv(tmp_path / "out.csv")["Outlier score"]
    assert list(scores) == pytest.approx(model.score(table))
    assert len(pd.read_csv(listed)) == len(model.incidents(table))


def test_every_row_comes_out_once_when_a_worker_is_lost(cluster, scored, readings, monkeypatch):
    client, workers = cluster
    frame = pd.concat([readings] * 8).assign(id=range(8 * len(readings)))
    expected = scored(frame)
    addresses = {pid: address for address, pid in client.run(os.getpid).items()}
    add, lost = job.RowCounts.__add__, []

    def add_and_kill(total, more):
        """Called for each partition written. Kills a worker that holds others not yet written."""
        if total.rows and not lost:
            time.sleep(0.1)
            held, busy = client.has_what(), client.processing()
            load = {pid: len(held[at]) + len(busy[at]) for pid, at in addresses.items()}
            victim = max(workers, key=lambda worker: load[worker.pid])
            victim.kill()
            lost.append(load[victim.pid])
        return add(total, more)

    monkeypatch.setattr(job.RowCounts, "__add__", add_and_kill)
    assert_same_rows(scored(frame, options=["--scheduler", client.scheduler.address]), expected)
    assert lost[0] > 1
    assert len(client.nthreads()) == 1


def test_no_scheduler_at_the_address(refusal, readings):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        silent.bind((HOST, 0))
        address = f"tcp://{HOST}:{silent.getsockname()[1]}"
        assert f"answers at {address}" in refusal(readings, options=["--scheduler", address])
