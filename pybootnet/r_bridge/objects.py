"""Our results as the R objects of bootnet and NetworkComparisonTest."""

import io
import json
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.r_bridge.serialize import Encoded, encode, matrix
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.comparison import Comparison
from pybootnet.results.network import Network
from pybootnet.results.simulation import Simulation

NETWORK_CLASS = encode(["bootnetResult", "list"])
NCT_FIELDS = {
    "glstrinv": ("real", "sep", "pval", "perm"),
    "nwinv": ("real", "pval", "perm"),
    "einv": ("real", "pvals", "perm"),
    "diffcen": ("real", "perm", "pval"),
}
PLOT_DPI = 200


def to_r(value: Any) -> Any:
    """Anything that a public function returns, in a form that `encode` takes."""
    if isinstance(value, Network):
        return _network(value)
    if isinstance(value, Bootstrap):
        return _bootstrap(value)
    if isinstance(value, Comparison):
        return _comparison(value)
    if isinstance(value, Simulation):
        return encode(value.table, {"class": [value.kind, "data.frame"]})
    if isinstance(value, dict):
        return {name: to_r(entry) for name, entry in value.items()}
    if isinstance(value, pd.DataFrame) and value.index.equals(value.columns):
        return matrix(value)
    if isinstance(value, pd.Series) and value.index.nlevels > 1:
        return value.set_axis([".".join(names) for names in value.index])
    if hasattr(value, "savefig"):
        image = io.BytesIO()
        value.savefig(image, format="png", dpi=PLOT_DPI)
        return image.getvalue()
    return value


def tibble(table: pd.DataFrame) -> Encoded:
    return encode(table, {"class": ["tbl_df", "tbl", "data.frame"]})


def _network(network: Network) -> Encoded:
    """R adds the estimator, the arguments and the data, which it holds already."""
    fields = {"graph": to_r(network.graph), "intercepts": network.intercepts, "results": to_r(network.results)}
    fields |= {"labels": network.labels, "nNode": network.nNode, "nPerson": network.nPerson}
    fields |= {"estimator": np.nan, "arguments": (), "data": np.nan, "datatype": "normal", "default": network.default}
    fields |= {"weighted": network.weighted, "signed": network.signed, "directed": network.directed}
    fields |= {".input": np.nan, "thresholded": network.thresholded, "edgeColors": _edge_colours(network)}
    return encode(fields | ({"bootInclude": True} if network.bootInclude else {}), {"class": NETWORK_CLASS})


def _edge_colours(network: Network) -> np.ndarray | None:
    """bootnet's plot draws the edges marked gray as having no sign."""
    unsigned = network.results.get("unsigned")
    return None if unsigned is None else np.array([None, "gray"])[np.asarray(unsigned, int)]


def _boots(result: Bootstrap) -> tuple[Encoded, ...]:
    """The fields that bootnet's replicates keep. What they share is encoded once."""
    sample, stack = result.sample, result.replicates
    shared = {name: encode(getattr(sample, name)) for name in ("default", "weighted", "signed", "directed")}
    names = encode(["graph", "intercepts", "labels", "nNode", "nPerson", *shared])

    @cache
    def labelling(nodes: tuple[int, ...]) -> tuple[Encoded, Encoded]:
        labels = encode([sample.labels[j] for j in nodes])
        return labels, encode((labels, labels))

    def replicate(b: int) -> Encoded:
        nodes = np.flatnonzero(stack.present[b])
        labels, dimnames = labelling(tuple(nodes))
        graphs = {
            name: encode(one[b][np.ix_(nodes, nodes)], {"dimnames": dimnames}) for name, one in stack.graphs.items()
        }
        graph = graphs if isinstance(sample.directed, dict) else next(iter(graphs.values()))
        intercepts = None if stack.intercepts is None else encode(stack.intercepts[b, nodes], {"names": labels})
        fields = graph, intercepts, labels, len(nodes), stack.n_rows[b], *shared.values()
        return encode(fields, {"names": names, "class": NETWORK_CLASS})

    return tuple(map(replicate, range(len(stack))))


def _text_as_factors(table: pd.DataFrame) -> pd.DataFrame:
    """Millions of strings cross slowly, so R writes them out itself."""
    return table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))


def _bootstrap(result: Bootstrap) -> Encoded:
    fields = {"sampleTable": tibble(result.sampleTable), "bootTable": tibble(_text_as_factors(result.bootTable))}
    fields |= {"sample": _network(result.sample), "boots": encode(_boots(result))}
    # What bootnet does not keep goes into an attribute, which leaves the fields exactly bootnet's.
    notes = {"settings": json.dumps(vars(result.settings)), "failures": result.failures}
    return encode(
        {**fields, "type": result.type, "sampleSize": result.sampleSize}, {"class": "bootnet", "pybootnet": notes}
    )


def _comparison(result: Comparison) -> Encoded:
    fields = {
        f"{test}.{part}": getattr(result, f"{test}_{part}") for test, parts in NCT_FIELDS.items() for part in parts
    }
    fields = {name: value for name, value in fields.items() if value is not None} | {
        "nw1": result.nw1,
        "nw2": result.nw2,
    }
    tables = [name for name, value in fields.items() if isinstance(value, pd.DataFrame) and name != "einv.pvals"]
    info = {"description": repr(result), "summary": result.summary()}
    return encode(fields | {name: matrix(fields[name]) for name in tables} | {"info": info}, {"class": "NCT"})
