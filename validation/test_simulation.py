"""The generators and simulators beside R's."""

import numpy as np
import pytest

import pybootnet as pb
from validation.r import r

pytestmark = pytest.mark.r("bootnet")

# R's glasso stops at 1e-4, and correlations of centralities magnify that. It now and then changes the penalty.
SOLVER, AGREEING = 2e-3, 0.9


def share_agreeing(ours, theirs):
    assert list(ours.columns) == list(theirs.columns)
    columns = ours.select_dtypes(["number", "bool"]).columns
    return (
        np.isclose(ours[columns].astype(float), theirs[columns].astype(float), atol=SOLVER, equal_nan=True)
        .all(axis=1)
        .mean()
    )


@pytest.mark.parametrize("function", ["netSimulator", "replicationSimulator"])
@pytest.mark.parametrize(
    ("generator", "settings", "options"),
    [
        ("ggmGenerator", {}, {"default": "EBICglasso", "tuning": [0.25, 0.5]}),
        ("ggmGenerator", {"ordinal": True, "missing": 0.05}, {"default": "pcor", "threshold": "sig"}),
        ("ggmGenerator", {"ordinal": True, "nLevels": 5}, {"default": "EBICglasso", "corMethod": "cor_auto"}),
        ("IsingGenerator", {"beta": 4}, {"default": "IsingFit"}),
    ],
    ids=str,
)
def test_same_table_for_a_seed(function, generator, settings, options):
    model = {"graph": pb.genGGM(6, seed=1), "intercepts": np.zeros(6)}
    options = {"nCases": [150, 400], "nReps": 5, **options}
    code = f"""
        library(bootnet)
        generate <- do.call({generator}, settings)
        set.seed(1)
        as.data.frame(do.call({function}, c(list(model, dataGenerator = generate), options)))
    """
    theirs = r(code, model=model, settings=settings, options=options)
    ours = getattr(pb, function)(model, dataGenerator=getattr(pb, generator)(**settings), seed=1, **options)
    assert share_agreeing(ours.table, theirs) >= AGREEING


@pytest.mark.parametrize("options", [{"p": 0.25, "nei": 2}, {"p": 0.3, "graph": "random"}], ids=str)
def test_random_structures_have_rs_distribution(options):
    def features(graphs):
        linked = np.array(graphs) != 0
        near = np.abs(np.subtract.outer(range(10), range(10))) <= 2
        return np.array(
            [(linked & near).sum(axis=(1, 2)), linked.sum(axis=1).var(axis=1), np.abs(graphs).sum(axis=(1, 2))]
        )

    code = "set.seed(1); replicate(400, do.call(bootnet::genGGM, c(10, options)), simplify = FALSE)"
    ours, theirs = features([pb.genGGM(10, seed=k, **options) for k in range(400)]), features(r(code, options=options))
    standard_error = np.sqrt((ours.var(axis=1) + theirs.var(axis=1)) / 400)
    assert (np.abs(ours.mean(axis=1) - theirs.mean(axis=1)) < 4 * standard_error).all()
