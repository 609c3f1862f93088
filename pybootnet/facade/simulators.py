"""netSimulator and replicationSimulator."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.errors import EstimationError, InputError, caution, check_count, check_flag, listing
from pybootnet.facade.generators import IsingGenerator, ggmGenerator
from pybootnet.facade.study import Condition, Scoring, cross, run_study
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.networks.catalog import CUSTOM, Recipe, estimator_type
from pybootnet.resampling.stream import RStream
from pybootnet.results.simulation import Simulation
from pybootnet.statistics.recovery import recovery, replication

USUAL_CASES = (50, 100, 250, 500, 1000, 2500)
GAUSSIAN = ("EBICglasso", "pcor", "adalasso", "huge", "ggmModSelect", "LoGo", "ncvRegularize", "nodeRegresIC")
BINARY = ("IsingFit", "IsingSampler")

Generator = Callable[[int, Any], Any]


def netSimulator(
    input: Any = None,
    nCases: int | Iterable[int] = USUAL_CASES,
    nReps: int = 100,
    nCores: int | None = None,
    default: str | Iterable[str] | None = None,
    dataGenerator: Generator | None = None,
    *,
    moreArgs: Mapping[str, Any] | None = None,
    moreOutput: Mapping[str, Callable[..., Any]] | Iterable[Callable[..., Any]] = (),
    seed: int | RStream | None = None,
    verbose: bool = True,
    **conditions: Any,
) -> Simulation:
    """Find how well a true network is recovered at each sample size (Epskamp and Fried 2018), as R's function does.

    Parameters
    ----------
    input : matrix, Network, dict or callable, optional
        The true network: its weights, an estimated network, a dict with "graph" and "intercepts", or a function
        without arguments that makes a new one for each repetition. By default one `genGGM(10)`.
    nCases : int or list of int
        The sample sizes.
    nReps : int
        The number of repetitions of each condition.
    nCores : int, optional
        All cores by default, but one for your own `fun` or `moreOutput`. It never changes the result.
    default : str or list of str
        The estimators; "EBICglasso" unless you give `fun`.
    dataGenerator : callable, optional
        `dataGenerator(n, input)` returns a table. By default `ggmGenerator()` or `IsingGenerator()`.
    moreArgs : dict, optional
        Arguments of `estimateNetwork` that are the same in every condition.
    moreOutput : dict of callables
        Further columns: each function takes the estimated and the true matrix, and returns a number.
    seed : int, optional
        Draws the data of R's `set.seed(seed)` with `nCores = 1`. If absent, one is drawn and stored.
    verbose : bool
        Show a progress bar on long runs.
    **conditions
        Arguments of `estimateNetwork`. The values in a list are crossed with all other conditions.

    Examples
    --------
    >>> import pybootnet as pb
    >>> study = pb.netSimulator(pb.genGGM(6, seed=1), nCases=[100, 500], nReps=10, tuning=[0, 0.5], seed=1)
    >>> study.summary().shape
    (4, 9)
    """
    own = _named_functions(moreOutput)
    design = _conditions(nCases, default, dataGenerator, conditions, moreArgs)
    return _simulate("netSimulator", Scoring(recovery, 1, own), input, design, nReps, nCores, seed, verbose)


def replicationSimulator(
    input: Any = None,
    nCases: int | Iterable[int] = USUAL_CASES,
    nReps: int = 100,
    nCores: int | None = None,
    default: str | Iterable[str] | None = None,
    dataGenerator: Generator | None = None,
    *,
    moreArgs: Mapping[str, Any] | None = None,
    seed: int | RStream | None = None,
    verbose: bool = True,
    **conditions: Any,
) -> Simulation:
    """Find how well the networks of two samples from one model agree, as R's function does.

    The parameters are those of `netSimulator`.

    Examples
    --------
    >>> import pybootnet as pb
    >>> study = pb.replicationSimulator(pb.genGGM(6, seed=1), nCases=[100, 500], nReps=10, seed=1)
    >>> len(study.table["jaccard"])
    20
    """
    design = _conditions(nCases, default, dataGenerator, conditions, moreArgs)
    return _simulate("replicationSimulator", Scoring(replication, 2), input, design, nReps, nCores, seed, verbose)


def _simulate(
    kind: str,
    scoring: Scoring,
    model: Any,
    conditions: list[Condition],
    nReps: int,
    nCores: int | None,
    seed: int | RStream | None,
    verbose: bool,
) -> Simulation:
    repetitions, stream = check_count("nReps", nReps, 1, 10**7 // len(conditions)), RStream.of(seed)
    if taken := {*conditions[0].levels, "rep", "id", "error", "errorMessage"} & set(scoring.more_output):
        raise InputError(f"moreOutput uses the name {listing(taken)}, which the table has already. Choose another.")
    # A user's function may not be safe to call from several threads, so the user has to ask for them.
    calls_user = scoring.more_output or any(condition.recipe.fun for condition in conditions)
    workers = (1 if calls_user else None) if nCores is None else check_count("nCores", nCores)
    with announce_compilation(check_flag("verbose", verbose)):
        table = run_study(model, conditions, repetitions, scoring, stream, workers, "Simulating" if verbose else None)
    _report_failures(table)
    verdict = table.columns[table.columns.get_loc("id") + 1]
    table[verdict] = table[verdict].astype("boolean" if table["error"].any() else bool)
    return Simulation(table, kind, stream.seed, tuple(scoring.more_output))


def _report_failures(table: pd.DataFrame) -> None:
    causes = table["errorMessage"][table["error"]]
    if causes.empty:
        return
    commonest = f"The commonest cause: {Counter(causes).most_common(1)[0][0]}"
    if len(causes) == len(table):
        raise EstimationError(f"No simulated data could be fitted. {commonest}")
    caution(f"{len(causes)} of {len(table)} repetitions could not be fitted, and have no measures. {commonest}")


def _named_functions(given: Any) -> dict[str, Callable[..., Any]]:
    if not isinstance(given, Mapping):
        given = {f"moreOutput{k}": one for k, one in enumerate(given if np.iterable(given) else [given], 1)}
    if not all(map(callable, given.values())):
        raise InputError("moreOutput must hold functions that take the estimated and the true matrix.")
    return {str(name): function for name, function in given.items()}


def _levels(name: str, given: Any) -> list[Any]:
    is_list = np.iterable(given) and not isinstance(given, str | Mapping)
    levels = [level.item() if isinstance(level, np.generic) else level for level in (given if is_list else [given])]
    if not levels:
        raise InputError(f"{name} is empty. Give at least one value.")
    if isinstance(given, pd.DataFrame) or any(np.iterable(level) and not isinstance(level, str) for level in levels):
        raise InputError(f"{name} is not a list of single values to compare. Give it in moreArgs.")
    return levels


def _conditions(sizes: Any, default: Any, generator: Any, varied: dict[str, Any], fixed: Any) -> list[Condition]:
    """Every combination, with its options checked before any data are drawn."""
    fixed = {} if fixed is None else fixed
    if not isinstance(fixed, Mapping):
        raise InputError(f"moreArgs must be a dict, such as {{'tuning': 0.25}}, not {fixed!r}.")
    if twice := {"default", *varied} & set(fixed):
        raise InputError(f"moreArgs holds {listing(twice)}, which is a condition too. Give it once.")
    if generator is not None and not callable(generator):
        raise InputError("dataGenerator must be a function of the sample size and the input, such as ggmGenerator().")
    if default is None:
        default = CUSTOM if "fun" in {*varied, *fixed} else "EBICglasso"
    factors = {name: _levels(name, given) for name, given in {"nCases": sizes, "default": default, **varied}.items()}
    factors["nCases"] = [check_count("nCases", size, 3, 10**7) for size in factors["nCases"]]
    return [_condition(levels, fixed, generator) for levels in cross(factors)]


def _condition(levels: dict[str, Any], fixed: Mapping[str, Any], generator: Generator | None) -> Condition:
    arguments = {name: value for name, value in (levels | dict(fixed)).items() if name != "nCases"}
    default, fun, directed = (arguments.pop(name, None) for name in ("default", "fun", "directed"))
    recipe = Recipe.checked(default, arguments, fun, directed)
    if fun is None:
        estimator_type(recipe.default).options_type.parse(arguments, f"default={recipe.default!r}")
    if generator is None and recipe.default not in GAUSSIAN + BINARY:
        raise InputError(
            f"default={default!r} has no usual model to simulate. Give one, as in dataGenerator=ggmGenerator()."
        )
    usual = IsingGenerator() if recipe.default in BINARY else ggmGenerator()
    shown = {name: getattr(value, "__name__", value) for name, value in levels.items()}
    return Condition(shown, generator or usual, recipe)
