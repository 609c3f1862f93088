"""The layers of docs/architecture.md, and a light import."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import pybootnet as pb

PACKAGE = Path(pb.__file__).parent
LAYERS = (
    "errors", "options", "memory", "atomic", "archive", "kernels", "data", "resampling", "correlation", "networks",
    "statistics", "results", "covariance", "plots", "facade", "report", "auditing", "r_bridge", "cli", "__main__",
)  # fmt: skip
METHODS_THAT_REACH_UP = {"plot", "save", "extend"}


def imports(node):
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif getattr(node, "name", None) not in METHODS_THAT_REACH_UP:
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_layers_import_only_downwards():
    upward = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = LAYERS.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
        names = [name for name in imports(ast.parse(path.read_text("utf-8"))) if name.startswith("pybootnet.")]
        upward += [(path.name, name) for name in names if LAYERS.index(name.split(".")[1]) > own]
    assert upward == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("pass", ["numpy", "pandas", "numba"]),
        ("pb.bootnet(pb.example_data(), 5, 'EBICglasso').summary()", ["sklearn", "matplotlib", "scipy.stats", "rpy2"]),
    ],
)
def test_only_what_is_used_is_imported(code, unwanted):
    script = f"import sys, pybootnet as pb; {code}; print(*(set({unwanted}) & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"


def test_every_public_name_loads():
    assert all(callable(getattr(pb, name)) for name in pb.__all__)
