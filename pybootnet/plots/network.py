"""The network plot, with the arguments of R's qgraph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pybootnet.errors import InputError
from pybootnet.options import flag, number, option
from pybootnet.plots.arguments import PlotOptions, automatic, refuse
from pybootnet.plots.edges import EdgeOptions, Edges
from pybootnet.plots.key import draw_key
from pybootnet.plots.layouts import flow_layout, place_nodes
from pybootnet.plots.nodes import NO_GROUP, NodeOptions, Nodes
from pybootnet.plots.scene import Scene
from pybootnet.plots.sheet import Figure, Sheet
from pybootnet.plots.text import FONT, text_width
from pybootnet.results.network import Network
from pybootnet.statistics.communities import node_position

FLOW_BEND = 0.8


@dataclass(frozen=True, eq=False)
class GraphOptions(PlotOptions, NodeOptions, EdgeOptions):
    directed: bool | None = automatic("directed")
    weighted: bool = flag("weighted", True)
    signed: bool = flag("signed", True)
    legend: bool | None = automatic("legend")
    legend_scale: float = number("legend_cex", 1, 0, exclusive=True)
    details: bool = flag("details")


@dataclass(frozen=True, eq=False)
class NetworkOptions(GraphOptions):
    layout: Any = option("layout", "spring")
    repulsion: float = number("repulsion", 1, 0, 3)
    keep_aspect: bool = flag("aspect")


@dataclass(frozen=True, eq=False)
class FlowOptions(GraphOptions):
    horizontal: bool = flag("horizontal", True)


class Graph(NamedTuple):
    """What is drawn, with the defaults and the edges without a sign that its source brings along."""

    weights: np.ndarray
    labels: Sequence[str]
    directed: bool
    unsigned: np.ndarray | None = None
    defaults: Mapping[str, Any] = {}

    @classmethod
    def of(cls, network: Network, graph: str | None) -> "Graph":
        name, unsigned = network.graph_name(graph), network.results.get("unsigned")
        defaults: dict[str, Any] = {"weighted": network.weighted, "signed": network.signed}
        if network.bootInclude:
            defaults = {"posCol": "black", "maximum": 1, "esize": 7}
        return cls(network.weights[name], network.labels, network.is_directed[name], unsigned, defaults)


def plot_network(network: Network, graph: str | None = None, **arguments: Any) -> Figure:
    return plot_graph(Graph.of(network, graph), arguments)


def plot_graph(graph: Graph, arguments: Mapping[str, Any]) -> Figure:
    options = NetworkOptions.parse({**graph.defaults, **arguments}, "the network plot")
    if not (isinstance(options.layout, str) and options.layout == "spring"):
        refuse(arguments, ["repulsion"], "without layout='spring'")
    weights, nodes, edges = _parts(graph, options, arguments)
    groups = nodes.groups.of_node if nodes.groups.names else None
    positions = place_nodes(options.layout, weights, graph.labels, groups, options.repulsion, options.keep_aspect)
    return _draw(graph.labels, positions, nodes, edges, options)


def plot_flow(graph: Graph, source: Any, arguments: Mapping[str, Any]) -> Figure:
    options = FlowOptions.parse({**graph.defaults, **arguments}, "flow")
    weights, nodes, edges = _parts(graph, options, arguments)
    visible = np.where(np.abs(weights) > options.minimum, weights, 0)
    positions, layers = flow_layout(visible, node_position(source, graph.labels, "from_"))
    # An edge within a column bows away from the source, to clear the nodes between its ends.
    within = layers[edges.first] == layers[edges.second]
    bows = np.sign((positions[edges.first] - positions[edges.second]).imag) * FLOW_BEND
    edges.bends = np.where(within, bows + edges.bends / 2, edges.bends)
    return _draw(graph.labels, positions if options.horizontal else -1j * positions, nodes, edges, options)


def _parts(graph: Graph, options: GraphOptions, arguments: Mapping[str, Any]) -> tuple[np.ndarray, Nodes, Edges]:
    weights = graph.weights if options.weighted else np.sign(graph.weights)
    weights = weights if options.signed else np.abs(weights)
    directed = graph.directed if options.directed is None else options.directed
    if options.directed is False and not np.allclose(weights, weights.T):
        raise InputError("directed=False needs symmetric weights, and these are not. Leave it out.")
    idle = [
        (not directed, ["asize"], "on an undirected network"),
        (options.pie is None, ["pieColor"], "without pie"),
        (not options.edge_labels, ["edge_label_cex"], "without edge_labels=True"),
        (options.single_colour is not None, ["posCol", "negCol"], "beside edge_color"),
        (options.legend is False, ["legend_cex"], "with legend=False"),
    ]
    for applies, names, reason in idle:
        if applies:
            refuse(arguments, names, reason)
    unsigned = np.zeros(weights.shape, bool) if graph.unsigned is None else np.asarray(graph.unsigned, bool)
    return weights, Nodes(graph.labels, options), Edges(weights, directed, unsigned, options)


def _draw(labels: Sequence[str], positions: np.ndarray, nodes: Nodes, edges: Edges, options: GraphOptions) -> Figure:
    nodes.fit(positions, may_number=options.legend is not False)
    if options.legend and not (nodes.long_names or nodes.groups.names):
        raise InputError("legend=True needs groups or nodeNames to list. Give either, or leave it out.")
    scene = Scene()
    edges.draw(scene, nodes.centres, nodes.radii)
    nodes.draw(scene)
    if options.details:
        _draw_details(scene, f"Minimum {options.minimum:.2g}    Cut {options.cut:.2g}    Maximum {edges.maximum:.2g}")
    if options.legend is not False:
        draw_key(scene, nodes, FONT * options.legend_scale)
    sheet = Sheet(options, scene.size, margin=(0, 0))
    scene.put_in(sheet.axes[0])
    figure: Any = sheet.finish(edges.table(list(labels)))
    groups = [None if k == NO_GROUP else nodes.groups.names[k] for k in nodes.groups.of_node]
    columns = {"x": positions.real, "y": positions.imag, "label": nodes.texts, "group": groups, "color": nodes.colours}
    figure.nodes = pd.DataFrame(columns, index=list(labels))
    return figure


def _draw_details(scene: Scene, text: str) -> None:
    corner = complex(scene.low[0], scene.low[1] - 1.5 * FONT)
    scene.text(corner, text, FONT, ha="left")
    scene.include(corner + np.array([FONT, text_width(text) - FONT]), FONT)
