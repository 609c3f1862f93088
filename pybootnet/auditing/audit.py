"""audit."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pybootnet.archive import PathLike
from pybootnet.auditing import causes
from pybootnet.auditing.causes import Cause
from pybootnet.auditing.findings import (
    NOT_REPRODUCED,
    REPRODUCED,
    SKIPPED,
    UNAUDITABLE,
    Audit,
    Check,
    Finding,
    check_folder,
    shown,
)
from pybootnet.auditing.reading import Saved, saved_in
from pybootnet.auditing.rerun import Rerun
from pybootnet.auditing.resamples import Comparison, compare_resamples
from pybootnet.auditing.sample import check_sample
from pybootnet.auditing.tables import check_tables
from pybootnet.data.dataset import Dataset
from pybootnet.errors import EstimationError, InputError, check_count, check_flag, listing
from pybootnet.kernels.compiler import announce_compilation
from pybootnet.networks.catalog import CUSTOM, ESTIMATORS
from pybootnet.resampling.stream import RStream
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.from_r import ShiftedLabels
from pybootnet.results.network import Network

WITHOUT_REPLACEMENT = "The rows were drawn with replacement=FALSE, which R does not store."


def audit(
    result: PathLike | Network | Bootstrap,
    seed: int | None = None,
    out: PathLike | None = None,
    *,
    nCores: int | None = None,
    verbose: bool = True,
) -> Audit:
    """Check a saved analysis by running it again from the data and settings inside. No code in the file is run.

    Parameters
    ----------
    result : path, Network or Bootstrap
        An .rds or .RData file with results of R's bootnet, or a file that `.save()` wrote.
    seed : int, optional
        The number given to R's `set.seed`. With it, replicates are compared one by one; without it, against Monte
        Carlo error. Our own results hold their seed.
    out : path, optional
        A folder for audit.json and audit.html.
    nCores : int, optional
        All cores by default. It never changes the result.
    verbose : bool
        Show a progress bar on long runs.

    Returns
    -------
    Audit
        Its `verdict` is "reproduced", "not reproduced" or "cannot be audited"; see docs/audit.md.

    Examples
    --------
    >>> import pybootnet as pb
    >>> pb.bootnet(pb.example_data(), nBoots=50, default="pcor", verbose=False).save("boot.pbn")
    >>> pb.audit("boot.pbn").verdict
    'reproduced'
    """
    workers = None if nCores is None else check_count("nCores", nCores)
    job = _Job(None if seed is None else RStream(seed).seed, workers, check_flag("verbose", verbose))
    if out is not None:
        check_folder(out)
    source, fingerprint, contents = _contents(result)
    with announce_compilation(verbose):
        report = Audit(source, fingerprint, job.seed, _examine_all(contents, job))
    if out is not None:
        report.save(out)
    return report


@dataclass(frozen=True, eq=False)
class _Job:
    seed: int | None
    workers: int | None
    verbose: bool
    ends: list[RStream] = field(default_factory=list)
    """Where the bootstraps that the seed gave so far left the stream."""


def _contents(result: Any) -> tuple[str, str | None, Mapping[str, Saved | InputError]]:
    if isinstance(result, Network | Bootstrap):
        return "result", None, {"result": Saved(result)}
    if not isinstance(result, str | os.PathLike):
        raise InputError(f"audit() takes the path of a saved result, not {type(result).__name__}.")
    path, fingerprint = Path(result), None
    if path.is_file():
        with path.open("rb") as file:
            fingerprint = hashlib.file_digest(file, "sha256").hexdigest()
    try:
        return path.name, fingerprint, saved_in(path)
    except InputError as error:
        return path.name, fingerprint, {path.name: error}


def _examine_all(contents: Mapping[str, Saved | InputError], job: _Job) -> list[Finding]:
    """One set.seed may serve several bootstraps in turn, and a file does not keep their order."""
    findings: dict[str, Finding] = {}
    pending = list(contents)
    while pending:
        known = len(job.ends)
        findings |= {name: _examine(name, contents[name], job) for name in pending}
        pending = [name for name in pending if findings[name].seed_fits is False and len(job.ends) > known]
    return list(findings.values())


def _examine(name: str, saved: Saved | InputError, job: _Job) -> Finding:
    if isinstance(saved, ShiftedLabels):
        return Finding(name, NOT_REPRODUCED, "Not reproduced.", causes=[str(saved)])
    if isinstance(saved, InputError):
        return Finding(name, UNAUDITABLE, f"Cannot be audited. {saved}")
    sample, analysis = saved.sample, _analysis(saved)
    if sample.thresholded or sample.bootInclude:
        return Finding(name, SKIPPED, "Skipped. It was derived from a bootstrap, which is what to audit.", analysis)
    try:
        return _Examination(saved, _data_of(sample), job).finding(name, analysis)
    except (InputError, EstimationError) as error:
        return Finding(name, UNAUDITABLE, f"Cannot be audited. {error}", analysis)


def _analysis(saved: Saved) -> dict[str, Any]:
    sample, boot = saved.sample, saved.result
    facts = {"default": str(sample.default), **{name: shown(value) for name, value in sample.arguments.items()}}
    sizes: dict[str, Any] = {"rows": sample.nPerson, "nodes": sample.nNode}
    if isinstance(boot, Bootstrap):
        sizes |= {"bootstrap": boot.type.replace("person", "case"), "nBoots": boot.nBoots}
    return facts | sizes


def _data_of(sample: Network) -> Dataset:
    if sample.default == CUSTOM:
        raise InputError("It was estimated by a custom function, and an audit never runs code from a file.")
    if sample.default not in ESTIMATORS:
        raise InputError(f"pybootnet has no estimator default={sample.default!r}.")
    if sample.dataset is None:
        raise InputError("It holds no data, as after memorysaver=TRUE or a bootstrap of a given graph.")
    return sample.dataset


def _is_subsample(result: Bootstrap) -> bool:
    return result.type == "nonparametric" and result.plan.share_drawn < 1


class _Examination:
    """The audit of one result that holds its data."""

    def __init__(self, saved: Saved, data: Dataset, job: _Job) -> None:
        self.saved, self.data, self.job, self.from_r = saved, data, job, not saved.sample.versions
        self.options = causes.option_names(saved.sample)
        self.stated = {self._completed(name): value for name, value in saved.sample.arguments.items()}
        self.arguments, self.refusal = self._usable_arguments()

    def finding(self, name: str, analysis: dict[str, Any]) -> Finding:
        if self.arguments is None:
            cause = f"R fitted data that give no valid network. {self.refusal}"
            return Finding(name, NOT_REPRODUCED, "Not reproduced.", analysis, causes=[cause])
        comparison, explanation = self._closest()
        self.job.ends.extend([comparison.end] if comparison.end else [])
        notes = comparison.notes + (list(causes.misleading_output(self.saved.result)) if self.from_r else [])
        if self.saved.tables and isinstance(self.saved.result, Bootstrap):
            comparison.checks.insert(1, check_tables(self.saved.result, self.saved.tables))
        if left_out := [key for key in self.stated if key not in self.arguments]:
            notes.append(f"The rerun left out {listing(left_out)}. {self.refusal}")
        found = [explanation] if explanation else []
        result = Finding(name, NOT_REPRODUCED, "Not reproduced.", analysis, comparison.checks, found, notes)
        result.seed_fits = comparison.seed_fits
        if comparison.passed:
            manner = ", ".join(filter(None, [comparison.manner, explanation and "with a setting that is not stored"]))
            return replace(result, verdict=REPRODUCED, summary=f"Reproduced {manner}".strip() + ".")
        result.causes += self._causes(comparison.checks[0].passed) if self.from_r else []
        if left_out and not result.causes and not comparison.checks[0].passed:
            raise InputError(self.refusal)
        return result

    def _completed(self, name: str) -> str:
        """R completes the start of an argument's name."""
        fitting = [option for option in self.options if option.startswith(name)]
        return fitting[0] if len(fitting) == 1 else name

    def _rerun(self, arguments: Mapping[str, Any], data: Dataset | None = None) -> Rerun:
        return Rerun.of(self.saved.sample, arguments, data, workers=self.job.workers, verbose=self.job.verbose)

    def _usable_arguments(self) -> tuple[dict[str, Any] | None, str]:
        """R ignores some arguments that we refuse. Gives the most that run, or None if the data are to blame."""
        known = {name: value for name, value in self.stated.items() if name in self.options}
        fewer = ({name: known[name] for name in known if name != dropped} for dropped in known)
        refusal = ""
        for arguments in (self.stated, known, *fewer, {}):
            try:
                self._rerun(arguments)
                return arguments, refusal
            except InputError as error:
                if not self.from_r:
                    raise
                refusal = refusal or str(error)
        return None, refusal

    def _tried(self, cause: Cause) -> tuple[Rerun, Check] | None:
        try:
            rerun = self._rerun({**(self.arguments or {}), **cause.arguments}, cause.data(self.data))
        except InputError:
            return None
        return rerun, check_sample(rerun)

    def _closest(self) -> tuple[Comparison, str]:
        """The comparison under the stated settings, unless one under settings that R does not store fares better."""
        rerun = self._rerun(self.arguments or {})
        sample, tried = check_sample(rerun), []
        for candidate, check, result, explanation in self._readings(rerun, sample):
            comparison = self._compare(candidate, check, result)
            tried.append((comparison, explanation))
            if comparison.passed and comparison.seed_fits is not False:
                break
        if not tried:
            return self._compare(rerun, sample, self.saved.result), ""
        return max(tried, key=lambda one: (one[0].seed_fits is True, one[0].passed))

    def _readings(self, rerun: Rerun, sample: Check) -> Iterator[tuple[Rerun, Check, Network | Bootstrap, str]]:
        """The settings that R may have used and that give the sample network."""
        result = self.saved.result
        if sample.passed:
            yield rerun, sample, result, ""
        if not self.from_r:
            return
        if sample.passed and isinstance(result, Bootstrap) and _is_subsample(result):
            yield rerun, sample, replace(result, plan=replace(result.plan, replace=False)), WITHOUT_REPLACEMENT
        for cause in causes.earlier_defaults(self.saved.sample, self.stated, self.data):
            if (tried := self._tried(cause)) and tried[1].passed:
                yield *tried, result, cause.text

    def _compare(self, rerun: Rerun, sample: Check, result: Network | Bootstrap) -> Comparison:
        if not isinstance(result, Bootstrap):
            return Comparison([sample])
        comparison = compare_resamples(rerun, result, self.job.seed, self.job.ends)
        return replace(comparison, checks=[sample, *comparison.checks])

    def _causes(self, sample_agrees: bool) -> list[str]:
        """Causes that a rerun confirms or, failing those, the faults that this input can trigger."""
        network = self.saved.sample
        faults = list(causes.faults_in_estimation(network, self.stated, self.data))
        if not sample_agrees:
            for cause in (*faults, *causes.other_settings(network, self.stated)):
                if cause.is_testable and (tried := self._tried(cause)) and tried[1].passed:
                    return [f"{cause.text} Doing the same gives the stored network."]
        texts = [fault.text for fault in faults if "corMethod" not in fault.arguments or "corMethod" in self.stated]
        texts += causes.faults_in_resampling(self.saved, self.stated, self.data)
        return [f"{text} This may be the reason." for text in texts]
