"""Every estimator beside R's bootnet: replicate by replicate for one seed, and across seeds."""

import numpy as np
import pytest
from scipy import stats

from validation.agreement import all_settings, compare, run_here, run_in_r
from validation.settings_core import EBIC, ITEMS, bfi

# Shared among all edges: the chance that an honest comparison fails.
FALSE_ALARM = 0.001


@pytest.mark.parametrize(
    "setting", [pytest.param(one, id=one["name"], marks=pytest.mark.r(*one["packages"])) for one in all_settings()]
)
def test_same_seed(setting):
    found = compare(setting)
    assert found.weights <= setting["atol"]
    assert found.share >= setting["share"]
    if setting.get("boot", {}).get("type") == "case":
        assert found.cs < 1e-9
    else:
        # Beside replicates that disagree, an edge within the tolerance of zero may be selected on one side only.
        assert found.selection <= 1 - setting["share"] + (setting["atol"] > 1e-6) * 2 / setting["replicates"] + 1e-12
        assert found.interval <= found.worst_replicate + 1e-12


@pytest.mark.r("bootnet", "psychTools")
@pytest.mark.parametrize("data", [bfi, ITEMS], ids=["bfi", "simulated"])
def test_other_seeds_agree_within_monte_carlo_error(data):
    count, table = 200, data()
    theirs = run_in_r(table, EBIC, count, {}, seed=11)["replicates"].reshape(count, -1)
    ours = run_here(table, EBIC, 20_000, {}, seed=12).measures("edge", "1")[1].values
    lower, upper = np.quantile(ours, [0.025, 0.975], axis=0)
    events = [lambda values: values != 0, lambda values: values < lower, lambda values: values > upper]
    level = FALSE_ALARM / (2 * len(events) * ours.shape[1])
    for event in events:
        # Given both samples' total, R's share of it is hypergeometric.
        seen, total = event(theirs).sum(axis=0), event(theirs).sum(axis=0) + event(ours).sum(axis=0)
        law = stats.hypergeom(count + len(ours), total, count)
        assert np.minimum(law.cdf(seen), law.sf(seen - 1)).min() > level
