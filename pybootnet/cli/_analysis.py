"""The steps of `pybootnet analyze`."""

import argparse
import contextlib
import hashlib
import json
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import joblib
import numpy as np

from pybootnet.cli._checkpoints import Checkpoints
from pybootnet.cli._reading import read
from pybootnet.cli._request import Request, command_line
from pybootnet.cli._screening import screen
from pybootnet.cli._terminal import say, warn
from pybootnet.data.dataset import Dataset, as_dataset
from pybootnet.errors import EstimationError, InputError, PybootnetWarning, caution
from pybootnet.facade.bootstrap import bootnet
from pybootnet.facade.estimate import estimateNetwork
from pybootnet.facade.stability import corStability
from pybootnet.networks.catalog import estimator_type
from pybootnet.options import as_list
from pybootnet.report.analysis import Analysis, Source
from pybootnet.report.figures import pictures_of
from pybootnet.report.folder import check_folder, write_results
from pybootnet.resampling.stream import RStream

SECONDS_TO_CONNECT = 10


def analyze(arguments: argparse.Namespace) -> None:
    request, folder = Request.of(arguments), Path(arguments.out)
    check_folder(folder, arguments.overwrite, arguments.data)
    with _collected_warnings() as caught:
        data, source = _load(arguments, request)
        checkpoints = Checkpoints.open(folder, arguments, source.data_sha256)
        with checkpoints.resumable(), _cluster(arguments.scheduler):
            analysis = _run(data, source, request, checkpoints, arguments)
            pictures = pictures_of(analysis)
            analysis.warnings = _messages(caught)
            # Results may have appeared there during a long run.
            check_folder(folder, arguments.overwrite, arguments.data)
            write_results(analysis, pictures, folder)
    if not arguments.quiet:
        say(*summary(analysis), f"\nThe results are in {folder}; start with {folder / 'report.html'}.")


@contextlib.contextmanager
def _collected_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Hold warnings back for the report, and print them when the run ends in whichever way."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", PybootnetWarning)
        try:
            yield caught
        finally:
            warn(_messages(caught))


def _messages(caught: list[warnings.WarningMessage]) -> list[str]:
    of_data = (one for one in caught if issubclass(one.category, PybootnetWarning | RuntimeWarning))
    return list(dict.fromkeys(str(one.message) for one in of_data))


def _load(arguments: argparse.Namespace, request: Request) -> tuple[Dataset, Source]:
    table = read(arguments, request.role_columns, keep_blank_rows=request.is_time_series)
    for message in table.cautions:
        caution(message)
    data, names = as_dataset(table.frame), list(table.frame.columns)
    wanted = as_list(request.options.get("vars") or names)
    nodes = data.select([j for j, name in enumerate(names) if name in wanted and name not in request.role_columns])
    screen(nodes, arguments, estimator_type(request.default).accepts_nominal, request.is_time_series)
    if arguments.example:
        return data, Source("a simulated questionnaire", True, None, _digest(data), table.left_out, table.notes)
    with open(arguments.data, "rb") as file:
        file_digest = hashlib.file_digest(file, "sha256").hexdigest()
    return data, Source(Path(arguments.data).name, False, file_digest, _digest(data), table.left_out, table.notes)


def _digest(data: Dataset) -> str:
    digest = hashlib.sha256(json.dumps([(column.name, column.categories) for column in data.columns]).encode())
    # R, SPSS and Python each write a gap with their own bits.
    digest.update(np.where(np.isnan(data.values), np.nan, data.values).astype("<f8").tobytes())
    return digest.hexdigest()


@contextlib.contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    try:
        from dask.distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        client = Client(address, timeout=SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address!r} ({error}). Check --scheduler.") from None
    with client, joblib.parallel_config(backend="dask"):
        yield


def _run(
    data: Dataset, source: Source, request: Request, checkpoints: Checkpoints, arguments: argparse.Namespace
) -> Analysis:
    seed, verbose = checkpoints.seed, not arguments.quiet
    stream = RStream(seed, request.boot_options.get("sample_kind", "Rejection"))
    network = estimateNetwork(data, request.default, seed=stream, verbose=verbose, **request.options)
    statistics = ["edge", *request.centralities]
    has_loops = any(np.diag(weights).any() for weights in network.weights.values())
    resample = partial(
        bootnet, network, statistics=statistics, seed=seed, nCores=arguments.cores, verbose=verbose,
        includeDiagonal=has_loops,
    )  # fmt: skip
    edges = resample(**request.edge_arguments, checkpoint=checkpoints.path("edges"))
    analysis = Analysis(source, command_line(arguments, seed), edges, request.centralities, request.boot_options)
    if not request.case_boots:
        analysis.why_no_cases = "The case-drop bootstrap was not asked for."
        return analysis
    try:
        analysis.cases = resample(**request.case_arguments, checkpoint=checkpoints.path("cases"))
    except (InputError, EstimationError) as error:
        # Small subsets can fail where full resamples do not, and the finished intervals are still worth having.
        analysis.why_no_cases = f"The case-drop bootstrap could not be run. {error}"
        caution(analysis.why_no_cases)
    else:
        analysis.cs = corStability(analysis.cases, statistics=statistics, verbose=False)
    return analysis


def summary(analysis: Analysis) -> Iterator[str]:
    """The few lines that the terminal shows."""
    network, source = analysis.network, analysis.source
    yield f"Data: {source.name}, {network.nPerson} rows, {network.nNode} nodes"
    if source.simulated:
        yield "  No real person is behind these simulated answers."
    yield from (f"  {note}" for note in source.notes)
    yield f"Estimator: {network.default}, {analysis.edges.nBoots} replicates, seed {analysis.edges.seed}"
    for row in network.summary().itertuples():
        title = "Network" if len(analysis.graphs) == 1 else f"The {row.graph} network"
        yield f"\n{title}: {row.nEdge} of {row.nPossible} edges, mean weight {row.meanWeight:.4g}"
        if row.nEdge:
            yield "  Strongest edges, with 95% bootstrap intervals:"
        strongest = analysis.strongest_edges(row.graph).head(5)
        width = max(map(len, strongest["id"]), default=0)
        for name, weight, lower, upper in strongest[["id", "sample", "q2.5", "q97.5"]].itertuples(index=False):
            yield f"    {name:<{width}}  {weight:5.2f}  [{lower:.2f}, {upper:.2f}]"
        if analysis.cases is not None:
            yield "  CS-coefficients:"
            for name, value, reading in analysis.stability(row.graph).itertuples(index=False):
                yield f"    {name:<20}  {'' if np.isnan(value) else format(value, '.2f'):4}  {reading}"
