"""Reading R's objects. validation/audit_files.R wrote the files, from simulated data."""

import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

import pybootnet as pb
from pybootnet.archive import Unsaved
from pybootnet.data.r_files import parse_r_file, tagged
from pybootnet.data.r_stream import parse_serialised
from pybootnet.data.r_values import plain
from pybootnet.errors import InputError, PybootnetWarning

FILES = Path(__file__).parent / "data" / "audit"


def parsed(name):
    return parse_serialised(lzma.decompress((FILES / name).read_bytes()), rdata.parser.DEFAULT_ALTREP_MAP)


@pytest.fixture(scope="module", params=["ours", "rdata's"])
def values(request):
    if request.param == "ours":
        return plain(parsed("values.rds").object)
    return plain(rdata.parser.parse_file(FILES / "values.rds").object)


def test_scalars_and_vectors(values):
    expected = {"nothing": None, "number": 1.5, "flag": True, "blank": "", "texts": ["a", None], "latin": "é"}
    expected |= {"digits": ["1", "2"], "unnamed": [1.0, "a"]}
    assert {name: values[name] for name in expected} == expected
    assert values["flag"] is True
    np.testing.assert_array_equal(values["flags"], [1, np.nan])
    np.testing.assert_array_equal(values["sequence"], [1, 2, 3])
    assert values["named"].to_dict() == {"a": 1, "b": 2}


def test_arrays_run_down_their_columns(values):
    assert values["named_matrix"].to_dict() == {"a": {"r": 1, "s": 2}, "b": {"r": 3, "s": 4}}
    np.testing.assert_array_equal(values["array"], np.arange(1, 9).reshape(2, 2, 2, order="F"))


def test_columns_keep_their_kinds_and_gaps(values):
    expected = {
        "count": [1, np.nan],
        "group": pd.Categorical(["b", None], ["b", "a"]),
        "text": ["é", None],
        "rating": pd.Categorical(["low", "high"], ["low", "high"], ordered=True),
        "coded": [1, np.nan],
        "nested": [1.0, "a"],
    }
    pd.testing.assert_frame_equal(values["table"], pd.DataFrame(expected))


def test_a_list_keeps_its_class_and_every_entry(values):
    assert values["classed"] == {"a": 1, "2": 2, "3": 3}
    assert values["classed"].r_class == ("one", "two")


def test_code_is_only_named(values):
    assert values["code"] == Unsaved("R function")
    assert isinstance(values["call"], Unsaved)


def test_bytecode_promises_and_raw_vectors_are_passed_over():
    objects = tagged(parsed("workspace.RData").object)
    assert all(isinstance(plain(objects[name]), Unsaved) for name in ("bytes", "closure", "compiled"))
    assert plain(objects["network"])["nPerson"] == 100


def test_read_r_gives_the_numbers_of_rs_tables():
    boot, table = pb.read_r(FILES / "honest.rds"), plain(parse_r_file(FILES / "honest.rds").object)["bootTable"]
    assert (boot.type, boot.nBoots, boot.statistics) == ("nonparametric", 100, ["edge", "strength"])
    assert boot.sample.data.shape == (250, 6)
    pd.testing.assert_frame_equal(boot.bootTable, table, check_dtype=False)


def test_read_r_finds_results_in_a_workspace_and_its_lists():
    results = pb.read_r(FILES / "workspace.RData")
    assert list(results) == ["cases", "edges", "groups$first", "network", "thresholded"]
    assert pb.read_r(FILES / "workspace.RData", "groups$first").default == "cor"
    with pytest.raises(InputError, match="Did you mean 'network'"):
        pb.read_r(FILES / "workspace.RData", "netwrk")


def test_settings_that_r_does_not_store_are_recovered():
    cases, subsample = pb.read_r(FILES / "workspace.RData", "cases"), pb.read_r(FILES / "kinds.rds", "subsample")
    assert cases.settings.bridge["communities"] == ["1", "2", "1", "2"]
    assert cases.plan.levels(100, 4) == (95, 68, 40)
    assert (subsample.settings.alpha, subsample.plan.share_drawn) == (0.5, 0.7)


def test_an_old_run_can_be_plotted_saved_and_bootstrapped_again(tmp_path):
    boot = pb.read_r(FILES / "workspace.RData", "edges")
    assert boot.plot().axes
    boot.save(tmp_path / "old.pbn")
    again = pb.bootnet(pb.load(tmp_path / "old.pbn").sample, nBoots=12, seed=7, verbose=False)
    np.testing.assert_allclose(again.replicates.graphs["1"], boot.replicates.graphs["1"], atol=1e-12)


def test_read_r_names_what_it_cannot_load():
    with pytest.warns(PybootnetWarning, match="shifted is left out.*5 labels for 4 nodes"):
        assert "npn" in pb.read_r(FILES / "faults.rds")
    with pytest.raises(InputError, match="holds no result"):
        pb.read_r(FILES / "values.rds")
