"""Runs on a local cluster of worker processes."""

import os
import signal
import threading
import time

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal

import pybootnet as pb
from tests.support import likert

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")

DATA = likert(300, 8, missing=0.01)


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(silence_logs=50, **options) as cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def bootstrap(count=300):
    return pb.bootnet(DATA, count, "EBICglasso", seed=1, verbose=False).replicates.graphs["1"]


def stability_selection():
    selection = pb.GraphicalStabilitySelection(pb.GraphicalLasso(), [0.1, 0.3], random_state=0, n_jobs=-1)
    return selection.fit(DATA.dropna()).selection_probabilities_


def comparison():
    return pb.NCT(DATA.dropna()[:130], DATA.dropna()[130:], it=150, seed=1, verbose=False).glstrinv_perm


def simulation():
    chain = 0.3 * (np.eye(5, k=1) + np.eye(5, k=-1))
    table = pb.netSimulator(chain, nCases=[100], nReps=40, default="EBICglasso", seed=1, verbose=False).table
    return table["correlation"].to_numpy()


@pytest.mark.parametrize("work", [bootstrap, stability_selection, comparison, simulation])
def test_a_cluster_gives_the_local_result(client, work):
    before = tasks_run(client)
    with joblib.parallel_config(backend="dask", client=client):
        distributed = work()
    assert tasks_run(client) > before
    assert_array_equal(distributed, work())


class CountsItsJourneys:
    journeys = 0

    def __call__(self, data):
        return data.corr()

    def __reduce__(self):
        CountsItsJourneys.journeys += 1
        return type(self), ()


def test_the_estimator_and_its_data_are_sent_once(client):
    with joblib.parallel_config(backend="dask", client=client):
        pb.bootnet(DATA, 80, fun=CountsItsJourneys(), nCores=2, seed=1, verbose=False)
    assert CountsItsJourneys.journeys == 1


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_a_run_survives_a_killed_worker(client):
    before, pids, killed = tasks_run(client), client.run(os.getpid), threading.Event()

    def kill_the_holder_of_the_data():
        while tasks_run(client) < before + 3:
            time.sleep(0.01)
        holder = next(workers[0] for key, workers in client.who_has().items() if key.startswith("loads"))
        os.kill(pids[holder], signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_the_holder_of_the_data, daemon=True).start()
    with joblib.parallel_config(backend="dask", client=client):
        distributed = bootstrap(8000)
    assert killed.is_set()
    assert_array_equal(distributed, bootstrap(8000))
