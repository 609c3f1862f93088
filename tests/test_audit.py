"""Audits. validation/audit_files.R wrote R's results, from simulated data and with seed 7."""

import functools
import json
import lzma
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import fisher_exact

import pybootnet as pb
from pybootnet.auditing.monte_carlo import share_p
from pybootnet.auditing.replay import longest_chain
from pybootnet.auditing.rerun import selected
from pybootnet.cli import main
from pybootnet.errors import InputError
from pybootnet.results.from_r import bootstrap_from_parts
from tests.support import factor_scores

FILES = Path(__file__).parent / "data" / "audit"
HONEST = FILES / "honest.rds"
pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.errors.PybootnetWarning")


@functools.cache
def findings(name, seed=None):
    return {finding.name: finding for finding in pb.audit(FILES / name, seed, verbose=False).findings}


def only(result, seed=None):
    (finding,) = pb.audit(result, seed, verbose=False).findings
    return finding


def failed(finding):
    return {check.name: check for check in finding.checks if not check.passed}


def as_from_r(boot, replicates=None):
    """A run of ours without its seed and versions, as R would have stored it."""
    sample = replace(boot.sample, versions={}, seed=None)
    return bootstrap_from_parts(sample, replicates or boot.replicates, boot.type, boot.statistics)


@pytest.fixture
def honest():
    return pb.read_r(HONEST)


@pytest.mark.parametrize(("seed", "manner"), [(None, "within Monte Carlo error"), (7, "replicate by replicate")])
def test_an_honest_run_is_reproduced(seed, manner):
    assert only(HONEST, seed).summary == f"Reproduced {manner}."


def test_rs_loose_solver_is_no_finding():
    (replicates,) = (check for check in only(HONEST, 7).checks if check.name == "Replicates")
    assert 10 in replicates.table["replicate"].tolist()
    assert replicates.passed
    (sample,) = only(FILES / "near_tie.rds").checks
    assert sample.passed
    assert "nearly tie" in sample.detail


@pytest.mark.parametrize("seed", [None, 7])
def test_every_kind_of_run_is_reproduced(seed):
    found = findings("kinds.rds", seed)
    assert {name: finding.verdict for name, finding in found.items()} == dict.fromkeys(found, "reproduced")
    assert not any(finding.seed_fits is False for finding in found.values())
    assert "replicate by replicate" in found["node"].summary


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("old_correlations", "Before bootnet 1.4"),
        ("old_size", "Before bootnet 1.6"),
        ("old_sampler", "before 3.6"),
        ("subsample", "replacement=FALSE"),
        ("ignored", "left out 'tunning'"),
        ("jackknife", "bias-corrected"),
    ],
)
def test_what_the_file_does_not_state_is_named(name, words):
    finding = findings("kinds.rds", 7)[name]
    assert words in " ".join(finding.causes + finding.notes)


def test_one_seed_serves_the_bootstraps_of_a_workspace_in_turn():
    found = findings("workspace.RData", 7)
    assert found["cases"].summary == found["edges"].summary == "Reproduced replicate by replicate."
    assert found["cases"].checks[-1].table["statistic"].tolist() == ["edge", "strength", "closeness", "bridgeStrength"]
    assert found["thresholded"].verdict == "skipped"


def test_a_seed_that_does_not_fit_is_reported():
    report = pb.audit(HONEST, 8, verbose=False)
    assert report.findings[0].seed_fits is False
    assert str(report).endswith("Verdict: reproduced, but not with the seed.")


@pytest.mark.parametrize(
    ("name", "words", "confirmed"),
    [
        ("npn", "gaps become the highest scores", True),
        ("eighth_level", "eighth category", True),
        ("numeric_threshold", "to mean TRUE", True),
        ("relimp", "always computes 'lmg'", True),
        ("unstated", "corMethod='spearman'", True),
        ("shifted", "neighbours' names", False),
        ("never_together", "'x1'", False),
        ("relabelled", "renames only the replicates", False),
        ("no_resampling", "All replicates are alike", False),
        ("parametric_gaps", "understates the spread", False),
    ],
)
def test_a_fault_of_rs_is_named(name, words, confirmed):
    finding = findings("faults.rds", 7)[name]
    (cause,) = finding.causes
    assert finding.verdict == "not reproduced"
    assert words in cause
    assert cause.endswith("gives the stored network.") == confirmed


@pytest.mark.parametrize(("name", "reason"), [("custom", "custom function"), ("no_data", "holds no data")])
def test_what_cannot_be_audited_says_why(name, reason):
    finding = findings("faults.rds", 7)[name]
    assert finding.verdict == "cannot be audited"
    assert reason in finding.summary


def test_tables_must_follow_from_the_stored_networks():
    found = findings("tables.rds")
    assert "edge x1--x3 of boot 2 in bootTable is 0.9, not" in failed(found["edited"])["Tables"].detail
    assert "edge x1--x3 of boot 2 in bootTable is absent" in failed(found["short"])["Tables"].detail
    assert found["sorted"].verdict == "reproduced"


@pytest.mark.parametrize(("cell", "change"), [((0, 2), 0.01), ((2, 0), 0.01), ((0, 2), np.nan)])
def test_an_edited_edge_is_named(honest, cell, change):
    honest.sample.weights["1"][cell] += change
    table = failed(only(honest.sample))["Sample network"].table
    assert table.loc[table["differs"], "edge"].tolist() == ["x1--x3"]


def test_an_edited_intercept_is_named():
    network = pb.read_r(FILES / "kinds.rds", "ising").sample
    network.intercept_values[1] += 0.2
    assert "x2 is stored as" in failed(only(network))["Sample network"].detail


def test_with_a_seed_one_edited_replicate_is_found(honest):
    honest.replicates.graphs["1"][41, 0, 2] += 0.02
    table = failed(only(honest, 7))["Replicates"].table
    assert table.loc[table["differs"], ["replicate", "edge"]].to_numpy().tolist() == [[42, "x1--x3"]]


def test_without_a_seed_a_narrowed_interval_is_found(honest):
    edge = honest.replicates.graphs["1"][:, 0, 2]
    edge[:] = edge.mean() + (edge - edge.mean()) / 3
    table = failed(only(honest))["Selection probabilities and intervals"].table
    assert table.loc[table["differs"], "edge"].tolist() == ["x1--x3"]


def test_copied_replicates_are_found(honest):
    padded = replace(honest, replicates=selected(honest.replicates, np.arange(100) % 80))
    assert "copy" in failed(only(padded))["Replicates as a whole"].detail


@pytest.mark.parametrize(
    ("setting", "seed"), [({"tuning": 0.25}, 7), ({"corMethod": "spearman"}, 7), ({"tuning": 0}, None)]
)
def test_replicates_from_another_setting_are_found(honest, setting, seed):
    other = pb.bootnet(honest.sample.data, 500, "EBICglasso", seed=7, verbose=False, **setting)
    assert only(replace(honest, replicates=other.replicates), seed).verdict == "not reproduced"


def test_a_flattering_cs_coefficient_is_found():
    boot = pb.bootnet(factor_scores(150, 6), 300, "pcor", "case", seed=1, verbose=False)
    mild = pb.bootnet(boot.sample, 300, type="case", caseMax=0.3, seed=2, verbose=False)
    assert only(as_from_r(boot)).verdict == "reproduced"
    forged = as_from_r(boot, replace(mild.replicates, n_rows=boot.replicates.n_rows))
    assert "CS-coefficients" in failed(only(forged))


def test_replicates_are_aligned_by_draw(honest):
    kept = np.delete(np.arange(100), [0, 3, 4, 50, *range(60, 80)])
    finding = only(replace(honest, replicates=selected(honest.replicates, kept)), 7)
    assert finding.summary == "Reproduced replicate by replicate."
    assert "passed over 24 resamples" in finding.checks[1].detail


def test_a_resample_that_only_r_could_fit_does_not_shift_the_rest():
    data = factor_scores(60, 4).assign(rare=np.arange(60) < 3)
    boot = pb.bootnet(data, 100, "pcor", seed=1, verbose=False)
    draw = boot.failed_draws[0].draw
    with_it = selected(boot.replicates, np.insert(np.arange(100), draw, 0))
    with_it.graphs["1"][draw] *= 0.5
    finding = only(as_from_r(boot, with_it), 1)
    assert finding.verdict == "reproduced"
    assert "100 of 101 equal" in finding.checks[1].detail


@pytest.mark.parametrize("levels", [{"caseN": 4}, {"subCases": [60, 90, 120]}])
def test_the_levels_of_a_case_drop_bootstrap_are_recovered(net, levels):
    boot = pb.bootnet(net, 40, type="case", seed=1, verbose=False, **levels)
    assert only(as_from_r(boot), 1).summary == "Reproduced replicate by replicate."


def test_cross_validation_is_compared_with_its_own_variation():
    network = pb.estimateNetwork(factor_scores(120, 5), "adalasso", seed=3, verbose=False)
    stored = replace(network, versions={}, seed=None)
    assert only(stored).verdict == "reproduced"
    stored.weights["1"][0, 1] += 0.3
    assert only(stored).verdict == "not reproduced"


@pytest.mark.parametrize("kind", ["nonparametric", "parametric", "case", "node", "jackknife"])
def test_our_own_results_are_replayed_exactly(kind, tmp_path):
    boot = pb.bootnet(factor_scores(40, 5), 40, "EBICglasso", kind, verbose=False)
    boot.save(tmp_path / "boot.pbn")
    assert only(tmp_path / "boot.pbn").summary == "Reproduced replicate by replicate."
    boot.replicates.graphs["1"][5, 0, 1] += 1e-3
    assert only(boot).verdict == "not reproduced"


def test_our_own_run_may_not_leave_replicates_out(net):
    boot = pb.bootnet(net, 30, seed=1, verbose=False)
    assert only(replace(boot, replicates=selected(boot.replicates, np.arange(1, 30)))).verdict == "not reproduced"
    assert only(boot, 2).seed_fits is False


def test_the_longest_chain_increases_on_both_sides():
    assert longest_chain([[5], [0, 1], [], [1, 2], [2, 9], [3]]) == [(1, 0), (3, 1), (4, 2), (5, 3)]


def test_shares_are_compared_by_fishers_exact_test():
    stored, ours = np.arange(40)[:, None] < 12, np.arange(90)[:, None] < 9
    assert share_p(stored, ours)[0] == pytest.approx(2 * fisher_exact([[12, 28], [9, 81]], "greater").pvalue)


@pytest.mark.parametrize(("name", "status"), [("honest.rds", 0), ("tables.rds", 1), ("values.rds", 2), ("absent", 2)])
def test_the_command_gives_a_verdict_a_status_and_two_files(name, status, tmp_path, capsys):
    assert main(["audit", str(FILES / name), "--seed", "7", "--out", str(tmp_path / "report")]) == status
    written = json.loads((tmp_path / "report" / "audit.json").read_text())
    assert (written["exit_status"], written["seed"]) == (status, 7)
    assert f"Verdict: {written['verdict']}." in capsys.readouterr().out
    assert f"Verdict: {written['verdict']}." in (tmp_path / "report" / "audit.html").read_text("utf-8")


def test_the_command_can_print_json(capsys):
    main(["audit", str(HONEST), "--json"])
    rows = json.loads(capsys.readouterr().out)["findings"][0]["checks"][0]["table"]
    assert rows[0]["stored"] == pytest.approx(pb.read_r(HONEST).sample.graph.iloc[0, 1])


def test_labels_stay_text_in_the_report(items):
    network = pb.estimateNetwork(items.rename(columns={"x1": "<script>é"}), "pcor", verbose=False)
    page = pb.audit(network).to_html()
    assert "&lt;script&gt;é--x2" in page
    assert "<script>" not in page


def test_a_truncated_file_cannot_be_audited(tmp_path):
    packed = HONEST.read_bytes()
    content = lzma.decompress(packed)
    for cut in [b"", packed[:-100], *(content[:size] for size in range(3, len(content), len(content) // 12))]:
        (tmp_path / "cut.rds").write_bytes(cut)
        assert "cut short" in only(tmp_path / "cut.rds").summary


@pytest.mark.parametrize("field", [b"graph", b"nPerson", b"boots", b"value", b"sampleTable"])
def test_an_incomplete_object_cannot_be_audited(field, tmp_path):
    (tmp_path / "odd.rds").write_bytes(lzma.decompress(HONEST.read_bytes()).replace(field, field.upper()))
    assert only(tmp_path / "odd.rds").verdict == "cannot be audited"


def test_bad_arguments_are_refused_before_any_work():
    for arguments, words in [({"seed": 1.5}, "seed"), ({"out": HONEST}, "needs a folder"), ({"nCores": 0}, "nCores")]:
        with pytest.raises(InputError, match=words):
            pb.audit(HONEST, **arguments)
    with pytest.raises(InputError, match="takes the path"):
        pb.audit(3)
