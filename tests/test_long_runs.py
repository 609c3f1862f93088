"""Checkpoints, interrupts and the compiled-code cache."""

import os
import signal
import subprocess
import sys
import time

import pytest
from numpy.testing import assert_array_equal

import pybootnet as pb
from pybootnet.archive import read_archive

pytestmark = pytest.mark.filterwarnings("ignore:.*redrawn:pybootnet.PybootnetWarning")

ENDLESS = """
import sys, pybootnet as pb
from pybootnet.resampling import checkpoint
checkpoint.SECONDS_BETWEEN_SAVES = 0.05
pb.bootnet(pb.example_data(), 500_000, "EBICglasso", checkpoint=sys.argv[1], verbose=False)
"""


def assert_same_run(result, expected):
    assert_array_equal(result.replicates.graphs["1"], expected.replicates.graphs["1"])
    assert_array_equal(result.last_state, expected.last_state)
    assert result.failures.equals(expected.failures)


def test_an_interrupted_run_with_redraws_resumes_to_the_same_result(items, tmp_path, monkeypatch):
    net = pb.estimateNetwork(items.assign(x6=[1, 1] + [0] * 298), "pcor")
    arguments = {"nBoots": 500, "seed": 3, "nCores": 1, "verbose": False}
    expected = pb.bootnet(net, **arguments)
    fit, fitted = net.bound_estimator.fit, []

    def interrupted_once(batch):
        fitted.append(len(batch))
        if len(fitted) == 3:
            raise KeyboardInterrupt
        return fit(batch)

    monkeypatch.setattr(net.bound_estimator, "fit", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        pb.bootnet(net, checkpoint=tmp_path / "run", **arguments)
    assert_same_run(pb.bootnet(net, checkpoint=tmp_path / "run", **arguments), expected)
    assert sum(fitted) - fitted[2] == 500 + len(expected.failures)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_process_resumes_to_the_same_result(tmp_path, stop):
    path = tmp_path / "run"
    command = [sys.executable, "-c", "import signal; signal.signal(2, signal.default_int_handler)" + ENDLESS, path]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (path.exists() and read_archive(path)[1]["n_done"]):
            time.sleep(0.05)
        process.send_signal(getattr(signal, stop))
    total = read_archive(path)[1]["n_done"] + 50
    assert 50 < total < 500_000
    resumed = pb.bootnet(pb.example_data(), total, "EBICglasso", checkpoint=path, verbose=False)
    assert_same_run(resumed, pb.bootnet(resumed.sample, total, seed=resumed.seed, verbose=False))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": pb.example_data()}, "differs in its data"),
        ({"corMethod": "spearman"}, "differs in its estimator"),
        ({"type": "case"}, "differs in its resampling settings"),
        ({"seed": 2}, "differs in its seed"),
        ({"nBoots": 5}, "holds 10 replicates"),
    ],
)
def test_a_checkpoint_of_another_analysis_is_refused(items, tmp_path, change, message):
    arguments = {"data": items, "nBoots": 10, "default": "pcor", "seed": 1, "checkpoint": tmp_path / "run"}
    pb.bootnet(**arguments)
    with pytest.raises(pb.InputError, match=message):
        pb.bootnet(**arguments | change)


def test_a_checkpoint_never_replaces_another_file(net, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(pb.InputError, match="not written by pybootnet"):
        pb.bootnet(net, 5, checkpoint=tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_two_processes_share_a_cold_cache_and_a_third_compiles_nothing(tmp_path):
    code = "import pybootnet as pb; print(pb.bootnet(pb.example_data(), 9, 'cor', seed=1).summary().sd.sum())"
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "text": True}
    options |= {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-c", code], **options) for _ in range(2)]
    (first, notice), (second, other_notice) = (racer.communicate() for racer in racers)
    later = subprocess.run([sys.executable, "-c", code], check=True, **options)
    assert first == second == later.stdout
    assert "Compiling" in notice + other_notice
    assert later.stderr == ""
