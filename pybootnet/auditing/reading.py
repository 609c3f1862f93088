"""Finding the networks and bootstraps in a saved file. Nothing in it is run."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from rdata.parser import RObject, RObjectType

from pybootnet.archive import PathLike
from pybootnet.data.expansion import reading
from pybootnet.data.r_files import parse_r_file, tagged
from pybootnet.data.r_values import members, plain, r_class
from pybootnet.errors import InputError, caution, check_choice, listing
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.from_r import bootstrap_from_r, network_from_r
from pybootnet.results.network import Network
from pybootnet.results.storage import load
from pybootnet.statistics.communities import is_bridge

REPLICATE_FIELDS = ("graph", "intercepts", "labels", "nPerson")
TABLES = ("sampleTable", "bootTable")
DEEPEST_NESTING = 4


@dataclass(frozen=True, eq=False)
class Saved:
    """A result, with the tables that R keeps beside a bootstrap's networks."""

    result: Network | Bootstrap
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def sample(self) -> Network:
        return self.result.sample if isinstance(self.result, Bootstrap) else self.result


def read_r(path: PathLike, name: str | None = None) -> Any:
    """Load the networks and bootstraps that R's bootnet saved, with R's numbers. No code in the file is run.

    Parameters
    ----------
    path : path
        An .rds or .RData file.
    name : str, optional
        One of several results, such as "boot", or "fits$women" for one within a list.

    Returns
    -------
    Network, Bootstrap, or a dict of them
        A workspace or a list gives a dict by name, unless `name` picks one.

    Examples
    --------
    After R's ``saveRDS(bootnet(net), "boot.rds")``:

    >>> import pybootnet as pb
    >>> pb.read_r("boot.rds").summary(statistics="edge")  # doctest: +SKIP
    """
    path = Path(path)
    found = _r_results(path)
    if name is not None:
        return _result(found[check_choice("name", name, found)])
    if list(found) == [path.name]:
        return _result(found[path.name])
    for key, saved in found.items():
        if isinstance(saved, InputError):
            caution(f"{key} is left out. {saved}")
    return {key: _result(saved) for key, saved in found.items() if isinstance(saved, Saved)}


def _result(saved: Saved | InputError) -> Network | Bootstrap:
    if isinstance(saved, InputError):
        raise saved
    if isinstance(saved.result, Bootstrap) and not saved.result.settings.bridge:
        lost = [name for name in saved.tables["sampleTable"]["type"].unique() if is_bridge(name)]
        if lost:
            caution(f"R did not store the communities, and its tables do not reveal them. Left out: {listing(lost)}.")
    return saved.result


def saved_in(path: Path) -> dict[str, Saved | InputError]:
    """Each result in a file of R's or of ours by name, or what is wrong with it."""
    if path.suffix == ".pbn" or (path.is_file() and zipfile.is_zipfile(path)):
        return {path.name: Saved(load(path))}
    return _r_results(path)


def _r_results(path: Path) -> dict[str, Saved | InputError]:
    tree = parse_r_file(path)
    encoding = tree.extra.encoding
    with reading(path, "an R file"):
        objects = tagged(tree.object) or {"": tree.object}
        nodes = dict(found for name, node in objects.items() for found in _search(name, node, encoding))
    if not nodes:
        raise InputError(f"{path.name} holds no result of estimateNetwork() or bootnet(). Give the file that does.")
    return {name or path.name: _convert(node, encoding) for name, node in nodes.items()}


def _search(name: str, node: RObject, encoding: str | None, depth: int = 0) -> Iterator[tuple[str, RObject]]:
    if node.info.type is not RObjectType.VEC:
        return
    if {"bootnet", "bootnetResult"} & set(r_class(node)):
        yield name, node
    elif depth < DEEPEST_NESTING:
        for key, entry in members(node, encoding).items():
            yield from _search(f"{name}${key}" if name else key, entry, encoding, depth + 1)


def _checked_table(table: pd.DataFrame) -> pd.DataFrame:
    columns = dict.fromkeys(("name", "type", "node1", "node2"), str)
    return table.astype(columns | dict.fromkeys(("value", "nPerson", *table.columns.intersection(["nNode"])), float))


def _convert(node: RObject, encoding: str | None) -> Saved | InputError:
    try:
        if "bootnet" not in r_class(node):
            return Saved(network_from_r(plain(node, encoding)))
        parts = members(node, encoding)
        fields = {name: plain(parts[name], encoding) for name in ("sample", "type", *TABLES)}
        fields |= {name: _checked_table(fields[name]) for name in TABLES}
        boots = [members(boot, encoding) for boot in parts["boots"].value or ()] if "boots" in parts else []
        fields["boots"] = [{key: plain(one[key], encoding) for key in REPLICATE_FIELDS if key in one} for one in boots]
        return Saved(bootstrap_from_r(fields), {name: fields[name] for name in TABLES})
    except InputError as error:
        return error
    except (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        return InputError(f"This object is not as bootnet writes it ({cause}). Use the unchanged result.")
