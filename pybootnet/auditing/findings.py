"""What an audit finds, in words, as JSON and as a page."""

import json
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.archive import PathLike
from pybootnet.atomic import replacing
from pybootnet.errors import InputError
from pybootnet.results.network import software_versions

REPRODUCED, NOT_REPRODUCED, UNAUDITABLE, SKIPPED = "reproduced", "not reproduced", "cannot be audited", "skipped"
EXIT_STATUS = {REPRODUCED: 0, NOT_REPRODUCED: 1, UNAUDITABLE: 2}
JSON_FILE, HTML_FILE = "audit.json", "audit.html"
LINE_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Check:
    """One comparison of what is stored with what the rerun gives."""

    name: str
    passed: bool
    detail: str
    table: pd.DataFrame | None = None

    def to_dict(self) -> dict[str, Any]:
        rows = None if self.table is None else json.loads(self.table.to_json(orient="records", double_precision=15))
        return {"name": self.name, "passed": self.passed, "detail": self.detail, "table": rows}


@dataclass(eq=False)
class Finding:
    """The audit of one network or bootstrap."""

    name: str
    verdict: str
    summary: str
    analysis: dict[str, Any] = field(default_factory=dict)
    """The estimator, the arguments and the sizes that were recovered."""
    checks: list[Check] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    seed_fits: bool | None = None
    """Whether the seed gives the stored resamples; None if no seed was put to that test."""

    def lines(self) -> list[str]:
        facts = ", ".join(f"{name}={value}" for name, value in self.analysis.items())
        checks = [f"{'same   ' if one.passed else 'DIFFERS'}  {one.name}: {one.detail}" for one in self.checks]
        remarks = [*(f"Cause:   {cause}" for cause in self.causes), *(f"Note:    {note}" for note in self.notes)]
        entries = [_wrapped(facts, "  ", 2)] * bool(facts) + [_wrapped(one, "  ", 11) for one in checks + remarks]
        return [_wrapped(f"{self.name}: {self.summary}", "", 2), *entries]


def _wrapped(text: str, first: str, later: int) -> str:
    indents: Any = {"initial_indent": first, "subsequent_indent": " " * later}
    return textwrap.fill(text, LINE_WIDTH, break_on_hyphens=False, break_long_words=False, **indents)


@dataclass(repr=False, eq=False)
class Audit:
    """What `audit` returns. It prints as the verdict in plain words.

    Attributes
    ----------
    verdict : {"reproduced", "not reproduced", "cannot be audited"}
        A file is reproduced only if every result in it is.
    findings : list of Finding
        For each result: its `verdict`, `summary`, `checks` (each with a `table`), `causes` and `notes`.
    """

    source: str
    sha256: str | None
    seed: int | None
    findings: list[Finding]

    @property
    def verdict(self) -> str:
        verdicts = {finding.verdict for finding in self.findings}
        return next((one for one in (NOT_REPRODUCED, UNAUDITABLE, REPRODUCED) if one in verdicts), UNAUDITABLE)

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    @property
    def headline(self) -> str:
        misfit = self.verdict == REPRODUCED and any(finding.seed_fits is False for finding in self.findings)
        return f"Verdict: {self.verdict}{', but not with the seed' * misfit}."

    def __repr__(self) -> str:
        parts = ["\n".join(finding.lines()) for finding in self.findings]
        return "\n\n".join([*parts, self.headline])

    def to_json(self) -> str:
        """Everything that the audit found; docs/audit.md lists the fields."""
        findings = [vars(one) | {"checks": [check.to_dict() for check in one.checks]} for one in self.findings]
        head = {"verdict": self.verdict, "exit_status": self.exit_status, "versions": software_versions()}
        return json.dumps(head | vars(self) | {"findings": findings}, indent=2, allow_nan=False)

    def to_html(self) -> str:
        """A report that needs no other file."""
        from pybootnet.report.page import render

        return render("audit.html", audit=self, versions=software_versions()).decode()

    def save(self, folder: PathLike) -> None:
        """Write audit.json and audit.html, replacing those of an earlier audit."""
        check_folder(folder).mkdir(parents=True, exist_ok=True)
        for name, text in {JSON_FILE: self.to_json(), HTML_FILE: self.to_html()}.items():
            with replacing(Path(folder, name)) as temporary:
                temporary.write_text(text, "utf-8")


def check_folder(folder: PathLike) -> Path:
    """Return the path if a folder is there, or can be."""
    path = Path(folder)
    if any(part.exists() and not part.is_dir() for part in (path, *path.parents)):
        raise InputError(f"The report needs a folder at {path}, where there is a file. Choose another folder.")
    return path


def shown(value: Any) -> str:
    """An argument's value in a few characters."""
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return repr(np.asarray(value).tolist()) if value.size <= 8 else f"<{' x '.join(map(str, value.shape))} values>"
    return f"{value:g}" if isinstance(value, float) else repr(value)


def first_few(entries: list[str], most: int = 5) -> str:
    return "; ".join(entries[:most]) + (f"; and {len(entries) - most} more" if len(entries) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
