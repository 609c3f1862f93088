"""The analysis that the command's arguments ask for, checked before the data are read."""

import argparse
import ast
import contextlib
import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pybootnet.cli.analyze import CENTRALITIES
from pybootnet.data.files import read_data
from pybootnet.errors import InputError, check_count, suggestion
from pybootnet.networks.catalog import canonical_default, estimator_type
from pybootnet.resampling.plan import Plan
from pybootnet.resampling.stream import RStream
from pybootnet.statistics.catalog import STATISTICS, canonical_names

R_WORDS = {"TRUE": True, "FALSE": False, "NULL": None}
OF_EDGE_BOOTSTRAP = ("propBoot", "replacement")
OF_CASE_DROP = ("caseMin", "caseMax", "caseN", "subCases")
OF_BOTH = ("maxErrors", "sample_kind", "alpha", "includeDiagonal", "communities", "useCommunities", "bridgeArgs")
# Options that name columns which order a time series and are no nodes.
ROLES = ("idvar", "dayvar", "beepvar")
# Arguments that change no result.
INCIDENTAL = ("run", "data", "example", "out", "overwrite", "seed", "cores", "scheduler", "no_checkpoint", "quiet")


@dataclass(frozen=True)
class Request:
    default: str
    options: dict[str, Any]
    boot_options: dict[str, Any]
    centralities: list[str]
    n_boots: int
    case_boots: int

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Request":
        request = cls(
            canonical_default(arguments.default),
            parse_options("--option", arguments.option or ()),
            parse_options("--boot-option", arguments.boot_option or ()),
            _centralities(arguments.centralities or CENTRALITIES),
            check_count("--n-boots", arguments.n_boots, 2),
            check_count("--case-boots", arguments.n_boots if arguments.case_boots is None else arguments.case_boots, 0),
        )
        request._check_options()
        RStream(arguments.seed)
        if arguments.cores is not None:
            check_count("--cores", arguments.cores)
        return request

    def _check_options(self) -> None:
        estimator_type(self.default).options_type.parse(self.options, f"--default {self.default}")
        known = (*OF_EDGE_BOOTSTRAP, *OF_CASE_DROP, *OF_BOTH)
        for name in self.boot_options:
            if name not in known:
                raise InputError(f"{name!r} is not available as --boot-option. {suggestion(name, known)}")
            if name in OF_CASE_DROP and not self.case_boots:
                raise InputError(f"{name} has no effect with --case-boots 0. Leave one of them out.")
        Plan.parse({"type": "case", **self._among(OF_CASE_DROP)}, "--boot-option")

    def _among(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.boot_options[name] for name in names if name in self.boot_options}

    @property
    def edge_arguments(self) -> dict[str, Any]:
        return {"nBoots": self.n_boots, **self._among(OF_EDGE_BOOTSTRAP + OF_BOTH)}

    @property
    def case_arguments(self) -> dict[str, Any]:
        return {"nBoots": self.case_boots, "type": "case", **self._among(OF_CASE_DROP + OF_BOTH)}

    @property
    def is_time_series(self) -> bool:
        return "dayvar" in estimator_type(self.default).options_type.fields_by_name()

    @property
    def role_columns(self) -> list[str]:
        return [str(self.options[role]) for role in ROLES if self.options.get(role) is not None]


def _centralities(names: Iterable[str]) -> list[str]:
    of_nodes = [name for name, one in STATISTICS.items() if one.is_centrality and not one.of_pairs]
    found = canonical_names([part for name in names for part in name.split(",")], "--centralities")
    for name in found:
        if name not in of_nodes:
            raise InputError(f"{name!r} is not a centrality of nodes. Choose from {', '.join(of_nodes)}.")
    return found


def parse_options(flag: str, terms: Iterable[str]) -> dict[str, Any]:
    """NAME=VALUE terms as arguments. A dot in a name is an underscore, as everywhere in pybootnet."""
    options = {}
    for term in terms:
        name, _, text = term.partition("=")
        if not name or not text:
            raise InputError(f"{flag} takes NAME=VALUE, without spaces, not {term!r}.")
        if (name := name.replace(".", "_")) in options:
            raise InputError(f"{flag} sets {name} twice. Give it once.")
        options[name] = parse_value(text)
    return options


def parse_value(text: str) -> Any:
    """A number, a truth value, JSON, a Python literal, a list with commas, a table as @FILE, or else the text."""
    if text in R_WORDS:
        return R_WORDS[text]
    if text.startswith("@"):
        return read_data(Path(text[1:]))
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError):
            value = parse(text)
            return list(value) if isinstance(value, tuple) else value
    return [parse_value(part) for part in text.split(",")] if "," in text else text


def command_line(arguments: argparse.Namespace, seed: int | None = None) -> str:
    """The command that repeats the analysis from the folder that holds the data."""
    words = ["pybootnet", "analyze", "--example" if arguments.example else Path(arguments.data).name]
    for name, value in (vars(arguments) | {"seed": None}).items():
        if name not in INCIDENTAL and value is not None:
            flag = "--" + name.replace("_", "-")
            parts = [str(part) for part in (value if isinstance(value, list) else [value])]
            # Written apart from its flag, a value that starts with a dash may be taken for another flag.
            dashed = any(part.startswith("-") for part in parts)
            words += [f"{flag}={part}" for part in parts] if dashed else [flag, *parts]
    return shlex.join(words if seed is None else [*words, "--seed", str(seed), "--out", "repeated"])
