"""Running the replicates of a checked bootstrap: from the start, from a checkpoint, or after a finished run."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pybootnet.archive import PathLike, digest
from pybootnet.errors import InputError, caution, check_count, check_flag
from pybootnet.facade.estimate import fit_network
from pybootnet.facade.parametric import parametric_sampler
from pybootnet.memory import require_memory
from pybootnet.networks.estimator import ONLY_GRAPH, Estimator
from pybootnet.networks.replicates import Replicates, chunk_size, fit_draws, make_draw
from pybootnet.resampling.checkpoint import Checkpoint
from pybootnet.resampling.plan import Plan
from pybootnet.resampling.runner import Run, run
from pybootnet.resampling.schemes import Scheme
from pybootnet.resampling.stream import RStream
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.network import Network, software_versions
from pybootnet.statistics.graph_stack import Settings


@dataclass(frozen=True)
class Execution:
    """How a run is carried out. None of it changes the result."""

    workers: int | None = None
    verbose: bool = False
    checkpoint: PathLike | None = None


def estimator_of(network: Network) -> Estimator:
    """The estimator that repeats a network's fit on resamples of its data."""
    if network.thresholded or network.bootInclude:
        raise InputError("This network was derived from a bootstrap. Use the one that estimateNetwork() returned.")
    if network.bound_estimator is not None:
        return network.bound_estimator
    if network.dataset is None:
        raise InputError("This network does not hold its data. Use the one that estimateNetwork() returned.")
    return estimator_of(fit_network(network.dataset, network.recipe, RStream(network.seed or 0)))


def scheme_of(network: Network, estimator: Estimator, plan: Plan) -> Scheme:
    """What a plan draws from this network's data."""
    sampler = parametric_sampler(network, estimator, plan.model) if plan.type == "parametric" else None
    return plan.scheme(np.isnan(estimator.data.values), network.nNode, estimator.fewest_nodes, sampler)


def replicate(
    network: Network,
    plan: Plan,
    statistics: list[str],
    settings: Settings,
    stream: RStream,
    total: int,
    execution: Execution,
    earlier: Run | None = None,
) -> Bootstrap:
    """Bootstrap a network, and give the warnings that the run calls for."""
    estimator, first_state = estimator_of(network), stream.state.copy()
    scheme = scheme_of(network, estimator, plan)
    size = total * sum(weights.nbytes for weights in network.weights.values())
    require_memory(size, f"Keeping {total:,} networks of {network.nNode} nodes", "Lower nBoots, or use fewer nodes.")
    checkpoint = None
    if execution.checkpoint is not None:
        checkpoint = Checkpoint(execution.checkpoint, _identity(network, estimator, plan, stream), stream.seed)
        earlier = checkpoint.resume(total)
    if earlier is not None:
        stream.state[:] = earlier.state
    done = run(
        partial(make_draw, estimator, scheme, stream),
        partial(fit_draws, estimator),
        total,
        chunk_size=chunk_size(estimator),
        workers=execution.workers or estimator.default_workers,
        max_errors=None if plan.type == "jackknife" else plan.max_errors,
        progress="Bootstrapping" if execution.verbose else None,
        earlier=earlier,
        state=stream.state.copy,
        save=checkpoint.save if checkpoint else lambda run, urgent: None,
    )
    if estimator.unsigned is not None and network.signed:
        settings = replace(settings, unsigned=estimator.unsigned.tolist())
    result = Bootstrap(network, Replicates.from_arrays(done.arrays), plan, statistics, settings, stream.seed)
    result.sample_kind, result.first_state, result.last_state = stream.sample_kind, first_state, done.state
    result.failed_draws = done.failures
    result.cautions = _cautions(result, estimator)
    for message in result.cautions:
        caution(message)
    return result


def extend(result: Bootstrap, more: int, workers: int | None, verbose: bool) -> Bootstrap:
    """Continue a finished run's stream."""
    if result.type == "jackknife":
        raise InputError("A jackknife already has its one replicate for each row.")
    if result.first_state is None:
        raise InputError("This result does not hold its random stream. Run bootnet() again with more replicates.")
    stream = RStream.from_state(result.first_state, result.sample_kind)
    stream.seed = result.seed
    earlier = Run(result.replicates.to_arrays(), result.failed_draws, result.nBoots, result.last_state)
    execution = Execution(None if workers is None else check_count("nCores", workers), check_flag("verbose", verbose))
    total = result.nBoots + check_count("nBoots", more)
    return replicate(result.sample, result.plan, result.statistics, result.settings, stream, total, execution, earlier)


def _identity(network: Network, estimator: Estimator, plan: Plan, stream: RStream) -> dict[str, str]:
    recipe, data = network.recipe, estimator.data
    options = recipe.arguments if recipe.fun is not None else estimator.options.arguments()
    # A function cannot be compared, but the network that it gave can; and a model given by hand is its network.
    known_by_result = recipe.fun is not None or network.dataset is None
    weights = [one.round(6) + 0.0 for one in network.weights.values()] if known_by_result else None
    parts = {
        "data": [data.values, [(column.name, column.categories) for column in data.columns]],
        "estimator": [recipe.default, options, recipe.fun, weights, software_versions()["pybootnet"]],
        "resampling settings": plan.arguments(),
        "seed": [stream.state, stream.sample_kind],
    }
    return {name: digest(part) for name, part in parts.items()}


def _cautions(result: Bootstrap, estimator: Estimator) -> list[str]:
    messages = estimator.cautions_for(result.replicates.diagnostics)
    if result.failed_draws:
        cause = Counter(failure.cause for failure in result.failed_draws).most_common(1)[0][0]
        messages.append(
            f"{len(result.failed_draws)} resamples failed and were redrawn, so the results hold only for resamples "
            f"that can be fitted; .failures lists them. The commonest cause: {cause}"
        )
    if result.type == "jackknife" and estimator.selects_edges:
        messages.append("The jackknife is unreliable for an estimator that selects edges. Use type='nonparametric'.")
    if result.type == "parametric" and estimator.shrinks_edges:
        messages.append("A parametric bootstrap shrinks a regularised network twice. Prefer type='nonparametric'.")
    for graph in result.sample.weights:
        if "closeness" in result.statistics_of(graph) and not result.measures("closeness", graph)[0].values.any():
            which = "network" if graph == ONLY_GRAPH else f"{graph} graph"
            messages.append(f"The {which} is not connected, so every node's closeness is 0.")
        for name in sorted({"bridgeCloseness", "rspbc", "hybrid"} & set(result.statistics_of(graph))):
            resampled = result.measures(name, graph)[1]
            gaps = np.isnan(resampled.values) & (True if resampled.present is None else resampled.present)
            if count := np.count_nonzero(gaps.any(axis=1)):
                messages.append(f"{name} is NaN in {count} replicates, in which a node is cut off. They are skipped.")
    return messages
