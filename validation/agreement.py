"""One analysis run here and in R's bootnet with the same seed, and how far the two agree."""

import importlib
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pybootnet as pb
from validation.r import r

R_SPELLING = {"lambda_min_ratio": "lambda.min.ratio", "penalize_diagonal": "penalize.diagonal"}
IN_R = """
library(bootnet)
set.seed(seed)
net <- do.call(estimateNetwork, c(list(data), estimate))
set.seed(seed)
result <- do.call(bootnet, c(list(net, replicates), boot))
edges <- function(table) table$value[table$type == "edge"]
graphs <- unique(result$sampleTable$graph)
list(
  sample = edges(result$sampleTable),
  replicates = edges(result$bootTable),
  summary = do.call(rbind, lapply(graphs, function(graph) cbind(
    as.data.frame(summary(result, graph = graph, statistics = "edge")), graph = graph))),
  cs = if (result$type == "person") as.list(corStability(result, verbose = FALSE))
)
"""


def all_settings():
    """The entries of every settings_*.py, those of the main job first."""
    paths = sorted(Path(__file__).parent.glob("settings_*.py"), key=lambda path: (path.stem != "settings_core", path))
    return [setting for path in paths for setting in importlib.import_module(f"validation.{path.stem}").SETTINGS]


def run_in_r(data, estimate, replicates, boot, seed):
    quiet = {"verbose": False}
    estimate = {R_SPELLING.get(name, name): value for name, value in estimate.items()}
    return r(IN_R, data=data, estimate=estimate | quiet, boot=boot | quiet, replicates=replicates, seed=seed)


def run_here(data, estimate, replicates, boot, seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pb.PybootnetWarning)
        net = pb.estimateNetwork(data, verbose=False, seed=seed, **estimate)
        return pb.bootnet(net, replicates, seed=seed, verbose=False, **boot)


@dataclass(frozen=True)
class Agreement:
    """Largest absolute differences, and the share of replicates whose edges all agree within the tolerance."""

    weights: float
    share: float
    selection: float
    interval: float
    worst_replicate: float
    cs: float


def compare(setting, seed=1):
    """Selection and interval are NaN for a case-drop bootstrap, and cs for any other."""
    arguments = setting["data"](), setting["estimate"], setting["replicates"], setting.get("boot", {}), seed
    theirs, ours = run_in_r(*arguments), run_here(*arguments)
    sample, table = ours.table("edge", sample=True), ours.table("edge")
    errors = np.abs(table["value"].to_numpy() - theirs["replicates"]).reshape(ours.nBoots, -1).max(axis=1)
    selection = interval = cs = np.nan
    if ours.type == "person":
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pb.PybootnetWarning)
            cs = max(abs(value - theirs["cs"][name]) for name, value in pb.corStability(ours, verbose=False).items())
    else:
        columns, expected = ["prop0", "q2.5", "q97.5"], theirs["summary"].set_index(["graph", "id"])
        parts = [
            ours.summary(g, "edge").set_index("id")[columns] - expected.loc[g, columns] for g in ours.sample.weights
        ]
        selection, *ends = np.abs(np.concatenate(parts)).max(axis=0)
        interval = max(ends)
    weights = np.abs(sample["value"] - theirs["sample"]).max()
    return Agreement(weights, np.mean(errors <= setting["atol"]), selection, interval, errors.max(), cs)
