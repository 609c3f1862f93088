"""Audits of fresh files that the real bootnet saves, with its functions inside. All data are simulated."""

from dataclasses import replace

import numpy as np
import pytest

import pybootnet as pb
from pybootnet.results.from_r import bootstrap_from_parts
from tests.support import factor_scores, likert
from validation.r import r

pytestmark = pytest.mark.filterwarnings("ignore::pybootnet.errors.PybootnetWarning")

SCORES = factor_scores(250, 6, seed=3)
ANSWERS = likert(250, 6, seed=4, levels=5, missing=0.02)
BINARY = (SCORES > 0) * 1.0
MIXED = SCORES.iloc[:, :5].assign(x4=BINARY["x4"], x5=BINARY["x5"])
BRIDGES = "communities = c(1, 2, 1, 2, 3, 3), statistics = c('edge', 'betweenness', 'bridgeExpectedInfluence')"
# The data, the arguments of estimateNetwork, and those of bootnet.
RUNS = {
    "EBICglasso": (ANSWERS, "'EBICglasso'", f"40, {BRIDGES}"),
    "case-drop": (ANSWERS, "'EBICglasso', corMethod = 'spearman'", "40, type = 'case', caseN = 4"),
    "node-drop": (SCORES, "'EBICglasso'", "20, type = 'node', memorysaver = FALSE"),
    "parametric": (SCORES, "'pcor', threshold = 'sig'", "20, type = 'parametric'"),
    "jackknife": (SCORES.head(20), "'cor'", "20, type = 'jackknife'"),
    "cor_auto": (ANSWERS, "'EBICglasso', corMethod = 'cor_auto'", "6"),
    "ggmModSelect": (SCORES, "'ggmModSelect'", "6"),
    "relimp": (SCORES.iloc[:, :4], "'relimp'", "6"),
    "IsingFit": (BINARY, "'IsingFit'", "15"),
    "mgm": (MIXED, "'mgm'", "6"),
    "mgm, cross-validated": (MIXED.iloc[:, 2:], "'mgm', criterion = 'CV', nFolds = 5", "4"),
    "graphicalVAR": (SCORES.iloc[:, :3], "'graphicalVAR', nLambda = 5", "6"),
}
MOST_FALSE_ALARMS = 2


def verdict(result, seed=None):
    return pb.audit(result, seed, nCores=1, verbose=False).verdict


@pytest.mark.r("bootnet", "relaimpo", "graphicalVAR")
@pytest.mark.parametrize("name", RUNS)
def test_a_fresh_file_is_reproduced(name, tmp_path):
    data, estimate, resample = RUNS[name]
    path = tmp_path / "boot.rds"
    code = f"""
        set.seed(1); net <- bootnet::estimateNetwork(data, {estimate}, verbose = FALSE)
        set.seed(2); saveRDS(bootnet::bootnet(net, {resample}, verbose = FALSE), path)"""
    r(code, data=data, path=str(path))
    assert verdict(path) == "reproduced"
    assert pb.audit(path, 2, verbose=False).findings[0].summary == "Reproduced replicate by replicate."


@pytest.mark.r("bootnet", "ggplot2")
def test_a_workspace_with_plots_and_models_in_it(tmp_path):
    code = """
        net <- bootnet::estimateNetwork(data, "pcor", verbose = FALSE)
        set.seed(2); boot <- bootnet::bootnet(net, 20, type = "case", verbose = FALSE)
        figure <- plot(boot); model <- lm(x1 ~ x2, data)
        save(figure, model, net, boot, file = path)"""
    r(code, data=SCORES, path=str(tmp_path / "all.RData"))
    findings = pb.audit(tmp_path / "all.RData", verbose=False).findings
    assert [(one.name, one.verdict) for one in findings] == [("net", "reproduced"), ("boot", "reproduced")]


@pytest.mark.r("bootnet")
def test_false_alarms_over_100_honest_runs_of_rs(tmp_path):
    """Each has its own data. They are short, since R is slow; the next test has long ones."""
    code = """
        set.seed(seed)
        boot <- bootnet::bootnet(data, 25, "EBICglasso", type, statistics = "edge", computeCentrality = FALSE,
                                 verbose = FALSE)
        saveRDS(boot, path)"""
    verdicts = []
    for seed in range(100):
        data, path = likert(150 + 3 * seed, 5 + seed % 4, seed=seed, missing=0.02 * (seed % 3)), tmp_path / "boot.rds"
        r(code, data=data, seed=seed, type=("nonparametric", "case")[seed % 5 == 0], path=str(path))
        verdicts.append((verdict(path), verdict(path, seed)))
    alarms = (np.array(verdicts) != "reproduced").sum(axis=0)
    print(f"False alarms without and with the seed: {alarms}")
    assert alarms.max() <= MOST_FALSE_ALARMS


def run_like_rs(seed, replicates, **other_setting):
    """A run of ours without its seed, whose replicates may come from another setting than it states."""
    data = likert(150 + 5 * seed, 6 + seed % 7, seed=seed, missing=0.02 * (seed % 3))
    kind = ("nonparametric", "case", "nonparametric", "parametric")[seed % 4]
    sample = replace(pb.estimateNetwork(data, "EBICglasso", verbose=False), versions={})
    boot = pb.bootnet(data, replicates, "EBICglasso", kind, seed=seed, nCores=1, verbose=False, **other_setting)
    return bootstrap_from_parts(sample, boot.replicates, kind, boot.statistics)


def test_false_alarms_over_100_long_honest_runs():
    alarms = sum(verdict(run_like_rs(seed, (250, 500, 1000)[seed % 3])) != "reproduced" for seed in range(100))
    print(f"False alarms: {alarms}")
    assert alarms <= MOST_FALSE_ALARMS


@pytest.mark.parametrize("setting", [{"tuning": 0}, {"corMethod": "spearman"}])
def test_replicates_from_another_setting_are_mostly_found_without_a_seed(setting):
    found = sum(verdict(run_like_rs(seed, 1000, **setting)) == "not reproduced" for seed in range(0, 20, 2))
    print(f"Found with {setting}: {found} of 10")
    assert found >= 8
