"""The command, from its arguments to the files that it leaves."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import pybootnet as pb
from pybootnet.cli import main
from pybootnet.cli._request import parse_value
from pybootnet.networks.catalog import ESTIMATORS
from pybootnet.report import figures, folder
from pybootnet.report.methods import MODELS
from pybootnet.report.references import cited_in
from tests.support import factor_scores, likert

QUICK = ["--n-boots", "40", "--out", "out", "--cores", "1"]
UNFINISHED = Path("out", ".pybootnet-unfinished")


class Page(HTMLParser):
    def __init__(self, path="out/report.html"):
        super().__init__()
        self.tags, self.addresses, self.ids, self.text = [], [], set(), ""
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch, items):
    monkeypatch.chdir(tmp_path)
    items.to_csv("data.csv", index=False)


@pytest.fixture
def _undrawn(monkeypatch):
    """Figures take most of the time, and few tests look at them."""
    monkeypatch.setattr(figures, "_draw", lambda picture, plot: None)


undrawn = pytest.mark.usefixtures("_undrawn")


def analyze(*arguments, data="data.csv"):
    return main(["analyze", data, *QUICK, *arguments])


def files_in(path="out"):
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in Path(path).rglob("*") if file.is_file()}


def settings(path="out"):
    return json.loads(Path(path, "settings.json").read_bytes())


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "pybootnet", "analyze", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=Path(pb.__file__).parents[1])
    assert "--missing-codes" in done.stdout
    assert not [name for name in ("numpy", "pandas", "numba", "matplotlib", "jinja2") if name in done.stderr]


def test_the_example_gives_the_numbers_of_the_functions_and_a_whole_report(capsys):
    assert analyze("--seed", "7", data="--example") == 0
    assert "simulated" in capsys.readouterr().out
    net = pb.estimateNetwork(pb.example_data(), "EBICglasso", verbose=False)
    boot = pb.bootnet(net, 40, seed=7, verbose=False)
    expected = boot.summary(statistics="edge")
    assert_frame_equal(pd.read_csv("out/edges.csv"), expected, check_dtype=False, rtol=0, atol=1e-14)
    assert_frame_equal(pb.load("out/bootstrap.pbn").summary(statistics="edge"), expected)
    cases = pb.bootnet(net, 40, type="case", seed=7, verbose=False)
    assert_frame_equal(pb.load("out/case_drop.pbn").table("edge"), cases.table("edge"))
    with pytest.warns(pb.PybootnetWarning, match="rough"):
        cs = pb.corStability(cases, verbose=False)
    assert pd.read_csv("out/cs.csv", index_col=0)["CS"][cs.index].tolist() == pytest.approx(cs.tolist())

    written, page = files_in(), Page()
    assert set(written) == {*settings()["files"], "settings.json"}
    for kind in figures.KINDS:
        assert written[f"figures/{kind}.pdf"].startswith(b"%PDF")
        assert written[f"figures/{kind}.png"].startswith(b"\x89PNG")
    assert page.tags.count("img") == len(figures.KINDS)
    assert all(address.startswith("data:image/png") or address[1:] in page.ids for address in page.addresses)
    for words in ("are simulated", "CS-coefficient is rough", "Pearson", "pairwise deletion", "Biostatistics, 9(3)"):
        assert words in page.text


@undrawn
def test_the_recorded_command_repeats_the_analysis(items):
    items.mask(items.index.to_series() < 5, -99, axis=0).to_csv("my data.csv", index=False)
    options = ["--columns", "x[1-5]", "--missing-codes", "-99", "999", "--option", "corMethod=spearman", "tuning=0.25"]
    assert analyze(*options, "--boot-option", "caseN=2", data="my data.csv") == 0
    assert main(shlex.split(settings()["command"])[1:]) == 0
    first, second = files_in(), files_in("repeated")
    assert [name for name in first if first[name] != second[name] and not name.endswith(".pbn")] == []
    assert settings()["options"]["tuning"] == 0.25
    for words in ("Spearman", "= 0.25", "Columns left out: x6", "caseN = 2"):
        assert words in Page().text


def test_labels_stay_text(items):
    labels = ["<script>alert(1)</script>", "=1+1", "$\\frac$", "-x", "Größe\x1b[2J", "{{ 7 * 7 }}"]
    items.set_axis(labels, axis=1).to_csv("data.csv", index=False)
    assert analyze("--default", "pcor") == 0
    page = Page()
    assert "script" not in page.tags
    assert page.tags.count("img") == len(figures.KINDS)
    assert all(label in page.text for label in labels)
    for path in Path("out").glob("*.csv"):
        cells = pd.Series(pd.read_csv(path, header=None, dtype=str).to_numpy().ravel()).dropna()
        assert not cells[pd.to_numeric(cells, errors="coerce").isna()].str.match("[-=+@]").any()
    assert "'=1+1" in pd.read_csv("out/network.csv").columns


def test_an_empty_network_is_reported_as_such():
    pd.DataFrame(np.random.RandomState(0).standard_normal((200, 4)), columns=list("abcd")).to_csv(
        "data.csv", index=False
    )
    assert analyze("--seed", "1") == 0
    assert pd.read_csv("out/cs.csv")["CS"].isna().all()
    for words in ("The network is empty", "none to compare", "no order to be stable"):
        assert words in Page().text


def test_a_time_series_has_two_graphs(capsys):
    series = factor_scores(160, 3).rolling(3, min_periods=1).mean().assign(day=np.arange(160) // 8)
    series.to_csv("data.csv", index=False)
    options = ["--default", "graphicalVAR", "--case-boots", "0", "--option", "nLambda=4"]
    assert analyze(*options) == 2
    assert "'day' never falls" in capsys.readouterr().err
    assert analyze(*options, "dayvar=day", "--columns", "x*") == 0
    edges = pd.read_csv("out/edges.csv")
    assert edges["graph"].value_counts().to_dict() == {"temporal": 9, "contemporaneous": 3}
    assert {"figures/network_temporal.pdf", "figures/centrality_contemporaneous.png"} <= set(files_in())
    for words in ("Temporal network", "Out strength", "Abegaz, F.", "not asked for"):
        assert words in Page().text


@undrawn
def test_only_a_time_series_keeps_its_blank_rows(items):
    items.iloc[:, :3].mask(items.index.to_series() == 80, axis=0).to_csv("data.csv", index=False)
    assert analyze("--case-boots", "0") == 0
    assert analyze("--case-boots", "0", "--default", "graphicalVAR", "--option", "nLambda=2", "--out", "series") == 0
    assert (settings()["rows"], settings("series")["rows"]) == (299, 300)


@undrawn
def test_a_failed_case_drop_bootstrap_leaves_the_rest(capsys):
    assert analyze("--default", "pcor", "--boot-option", "subCases=4") == 0
    assert "case-drop bootstrap could not be run" in capsys.readouterr().err
    assert "case-drop bootstrap could not be run" in Page().text
    assert "cs.csv" not in files_in()


@undrawn
@pytest.mark.parametrize(
    ("arguments", "said", "unsaid"),
    [
        ("--option refit=TRUE nlambda=20", ["refitted", "We set nlambda = 20.", "Foygel, R."], "deletion"),
        ("--default cor --option threshold=holm alpha=0.01", ["at 0.01 after the holm correction"], "lasso"),
        ("--default ncvRegularize --option penalty=scad", ["the scad penalty", "by the Bayesian"], "extended"),
        ("--default TMFG", ["Massara, G. P."], "partial correlations"),
    ],
)
def test_the_methods_paragraph_fits_what_was_run(arguments, said, unsaid):
    assert analyze(*arguments.split(), "--case-boots", "0") == 0
    methods = Page().text.partition("From 300 observations")[2].partition("Repeating it")[0]
    assert [words for words in said if words not in methods] == []
    assert unsaid not in methods
    assert "case-drop" not in methods


def test_every_estimator_has_its_sentence_and_references():
    assert set(MODELS) == set(ESTIMATORS)
    for model in MODELS.values():
        assert len(cited_in(model)) == model.count(", 20")


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_lists_its_options(name, capsys):
    assert main(["estimators", name]) == 0
    assert capsys.readouterr().out.count("=") > 1


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.25", 0.25), ("TRUE", True), ("false", False), ("NULL", None), ("none", "none"), ("aic.ll", "aic.ll"),
        ("g,c,p", ["g", "c", "p"]), ("1,2", [1, 2]), ('{"method": "spearman"}', {"method": "spearman"}),
        ("{'a': ['x1']}", {"a": ["x1"]}), ("__import__('os')", "__import__('os')"),
    ],
)  # fmt: skip
def test_option_values(text, value):
    assert parse_value(text) == value


@undrawn
def test_a_matrix_is_given_as_a_file(items):
    allowed = pd.DataFrame(1 - np.eye(6), items.columns, items.columns)
    allowed.loc["x1", "x2"] = allowed.loc["x2", "x1"] = 0
    allowed.iloc[::-1, ::-1].to_csv("allowed.csv")
    assert analyze("--default", "pcor", "--option", "adjacency=@allowed.csv", "--case-boots", "0") == 0
    assert pd.read_csv("out/edges.csv").query("sample == 0")["id"].tolist() == ["x1--x2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--default EBICglaso", "Did you mean 'EBICglasso'"),
        ("--option tunning=1", "Did you mean 'tuning'"),
        ("--option tuning", "NAME=VALUE"),
        ("--option tuning=1 tuning=0", "twice"),
        ("--boot-option caseMax=2", "caseMax"),
        ("--boot-option type=node", "not available"),
        ("--boot-option caseN=3 --case-boots 0", "no effect"),
        ("--centralities edge", "not a centrality"),
        ("--n-boots 0", "--n-boots"),
        ("--columns x1 y", "No column matches 'y'"),
        ("--out data.csv", "there is a file"),
    ],
)
def test_bad_arguments_are_refused_before_any_file_is_written(arguments, message, capsys):
    assert analyze(*arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not Path("out").exists()


@undrawn
def test_identifiers_text_and_missing_codes_stop_it_until_they_are_settled(items, capsys):
    items.loc[:3, "x2"] = -99
    items.assign(id=np.arange(300), town="Gent").to_csv("data.csv", index=False)
    assert analyze() == 2
    message = capsys.readouterr().err
    for words in (
        "--exclude id",
        "--keep-columns id",
        "'town', such as 'Gent'",
        "--missing-codes -99",
        "--keep-values",
    ):
        assert words in message
    assert analyze("--columns", "x1:x6", "--missing-codes", "x1=-99") == 2
    assert analyze("--exclude", "id,town", "--missing-codes", "-99") == 0
    assert pb.load("out/bootstrap.pbn").sample.data["x2"].isna().sum() == 4
    assert analyze("--exclude", "town", "--keep-columns", "id", "--keep-values", "-99", "--overwrite") == 0
    assert pb.load("out/bootstrap.pbn").sample.data[["id", "x2"]].min().tolist() == [0, -99]


@undrawn
def test_earlier_results_are_replaced_only_on_request_and_only_by_whole_ones(monkeypatch, capsys):
    assert analyze("--seed", "1") == 0
    Path("out/figures/network_mine.pdf").write_text("mine")
    before = files_in()
    assert analyze("--seed", "2") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert files_in() == before

    def fill_the_disk(path, content):
        if "settings" in path.name:
            raise OSError(28, "No space left on device")
        with path.open("wb") as file:
            file.write(content)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "write_bytes", fill_the_disk)
        assert analyze("--seed", "2", "--overwrite", "--no-checkpoint") == 2
    assert "No space left" in capsys.readouterr().err
    assert files_in() == before

    assert analyze("--seed", "2", "--overwrite", "--case-boots", "0") == 0
    assert set(before) - set(files_in()) == {"cs.csv", "stability.csv", "case_drop.pbn"}
    assert files_in()["edges.csv"] != before["edges.csv"]


def test_the_data_file_is_never_replaced(items, capsys):
    items.to_csv("network.csv", index=False)
    assert analyze("--out", ".", "--overwrite", data="network.csv") == 2
    assert "replace the data file" in capsys.readouterr().err


@undrawn
def test_an_unfinished_run_keeps_its_seed_and_refuses_other_settings(monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(folder, "_contents", interrupt)
        assert analyze() == 130
    seed = json.loads((UNFINISHED / "run.json").read_bytes())["seed"]
    assert analyze("--option", "tuning=0") == 2
    assert "unfinished run with other data or settings" in capsys.readouterr().err
    assert analyze() == 0
    assert settings()["seed"] == seed
    assert not UNFINISHED.exists()


@undrawn
@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_same_result(stop, capsys):
    likert(300, 20).to_csv("data.csv", index=False)
    arguments = ["--n-boots", "4000", "--case-boots", "0", "--seed", "3"]
    environment = os.environ | {"PYTHONPATH": str(Path(pb.__file__).parents[1])}
    command = [sys.executable, "-m", "pybootnet", "analyze", "data.csv", *QUICK, *arguments]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:  # fmt: skip
        while process.poll() is None and not (UNFINISHED / "edges.checkpoint").exists():
            time.sleep(0.01)
        process.send_signal(signal.Signals[stop])
        message = process.stderr.read()
    assert process.returncode == {"SIGINT": 130, "SIGKILL": -signal.SIGKILL}[stop]
    assert ("Repeat the command" in message) == (stop == "SIGINT")
    assert "Traceback" not in message
    assert analyze(*arguments) == analyze(*arguments, "--out", "whole") == 0
    assert "Going on with the unfinished run" in capsys.readouterr().err
    assert files_in().keys() == files_in("whole").keys()
    assert files_in()["edges.csv"] == files_in("whole")["edges.csv"]


@undrawn
def test_a_dask_cluster_gives_the_local_result():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        arguments = ["analyze", "data.csv", "--n-boots", "200", "--seed", "1"]
        assert main([*arguments, "--out", "cluster", "--scheduler", cluster.scheduler_address]) == 0
        assert cluster.scheduler.n_tasks > 0
    assert main([*arguments, "--out", "out"]) == 0
    assert files_in()["edges.csv"] == files_in("cluster")["edges.csv"]


def test_preview_shows_what_was_read(capsys):
    Path("data.csv").write_text("Title\na;b\n1,5;2\n2,5;NA\n")
    assert main(["preview", "data.csv"]) == 0
    shown = capsys.readouterr()
    assert shown.out.splitlines()[2].split()[:7] == ["a", "numbers", "0", "2", "1.5", "2.5", "2"]
    assert "title" in shown.err
