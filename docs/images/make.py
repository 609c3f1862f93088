"""Make the manual's pictures from the simulated example data: python docs/images/make.py"""

from pathlib import Path

from PIL import Image

import pybootnet as pb

DPI = 110
COLOURS = 128


def figures():
    data = pb.example_data()
    groups = {"Mood": data.columns[:4], "Anxiety": data.columns[4:8], "Body": data.columns[8:]}
    net = pb.estimateNetwork(data, default="EBICglasso")
    boot = pb.bootnet(net, nBoots=1000, seed=1)
    case = pb.bootnet(net, nBoots=1000, type="case", seed=1)
    return {
        "network": net.plot(groups=groups, pie=pb.predictability(net)),
        "centrality": pb.centralityPlot(net, include="all", orderBy="Strength"),
        "intervals": boot.plot(labels=False),
        "differences": boot.plot("edge", plot="difference", onlyNonZero=True),
        "stability": case.plot(["strength", "closeness", "betweenness"]),
    }


if __name__ == "__main__":
    for name, figure in figures().items():
        path = Path(__file__).with_name(f"{name}.png")
        figure.savefig(path, dpi=DPI)
        # A palette makes the files several times smaller.
        Image.open(path).convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
