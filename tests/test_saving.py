"""Saved results, of every format version."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_equal

import pybootnet as pb
from pybootnet import archive

SAVED = Path(__file__).parent / "data" / "saved"


@pytest.mark.filterwarnings("ignore::pybootnet.PybootnetWarning")
@pytest.mark.parametrize("kind", ["nonparametric", "case", "node", "parametric", "jackknife"])
def test_save_then_load_changes_nothing(items, tmp_path, kind):
    data = items[:80].assign(x1=pd.Categorical.from_codes(items.x1[:80].astype(int) - 1, list("abcdéf"), ordered=True))
    penalties = pd.DataFrame(1.0, data.columns, data.columns)
    net = pb.estimateNetwork(data, "EBICglasso", labels=list("αβγδεζ"), penalizeMatrix=penalties, verbose=False)
    result = pb.bootnet(net, 30, type=kind, statistics=["edge", "closeness"], alpha=0.5, verbose=False)
    result.save(tmp_path / "result.pbn")
    loaded = pb.load(tmp_path / "result.pbn")
    assert repr(loaded) == repr(result)
    for table in ("bootTable", "sampleTable", "diagnostics", "failures"):
        assert getattr(loaded, table).equals(getattr(result, table))
    assert loaded.sample.data.equals(net.data)
    assert loaded.sample.arguments["penalizeMatrix"].equals(penalties)
    assert_equal(loaded.sample.results, net.results)
    assert loaded.sample.versions["numpy"] == np.__version__


@pytest.mark.parametrize("version", range(1, archive.FORMAT_VERSION + 1))
def test_every_format_version_opens_whole(version):
    """The files hold pb.example_data(), EBICglasso with tuning=0.25, and 20 case-drop replicates with seed 7."""
    net, result = pb.load(SAVED / f"network-{version}.pbn"), pb.load(SAVED / f"bootstrap-{version}.pbn")
    assert net.data.equals(pb.example_data())
    assert (net.default, net.arguments, result.seed, result.type) == ("EBICglasso", {"tuning": 0.25}, 7, "person")
    again = pb.bootnet(net, 25, type="case", seed=7, verbose=False)
    assert_allclose(result.sample.graph, net.graph)
    assert_allclose(result.extend(5, verbose=False).bootTable["value"], again.bootTable["value"], atol=1e-5)


def test_code_is_never_stored(items, tmp_path):
    net = pb.estimateNetwork(items, fun=lambda data: {"graph": data.corr(), "results": {"model": object()}})
    with pytest.warns(pb.PybootnetWarning, match="only the names of 'object'"):
        net.save(tmp_path / "own.pbn")
    loaded = pb.load(tmp_path / "own.pbn")
    assert loaded.graph.equals(net.graph)
    with pytest.raises(pb.InputError, match="with fun="):
        pb.bootnet(loaded)


def test_newer_damaged_and_absent_files(net, tmp_path):
    path = tmp_path / "net.pbn"
    with pytest.raises(pb.InputError, match="no file"):
        pb.load(path)
    net.save(path)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], whole[:1500] + bytes(40) + whole[1540:], b"x1,x2\n1,2\n"):
        path.write_bytes(damaged)
        with pytest.raises(pb.InputError, match="damaged"):
            pb.load(path)
    with zipfile.ZipFile(path, "w") as file:
        file.writestr(archive.MANIFEST, json.dumps({"version": archive.FORMAT_VERSION + 1}))
    with pytest.raises(pb.InputError, match="Upgrade pybootnet"):
        pb.load(path)


def test_a_full_disk_leaves_the_earlier_file_whole(net, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    net.save(tmp_path / "net.pbn")
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OSError, match="No space"):
        net.save(tmp_path / "net.pbn")
    assert [path.name for path in tmp_path.iterdir()] == ["net.pbn"]
    assert pb.load(tmp_path / "net.pbn").graph.equals(net.graph)
