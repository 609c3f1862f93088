"""The scikit-learn style estimators beside skein-glm, and glasso_problem beside GGLasso. All data are simulated.

Both sides run with their default settings. validation/test_covariance.py shows that ours are then the
more accurate.
"""

import contextlib
import importlib
import io
from functools import partial

import numpy as np

import pybootnet
from benchmarks.harness import Case, PeerMissing, cpu_seconds
from tests.graphical import chain_data, group_covariances

MODULES = {"skein-glm": "skein_glm", "GGLasso": "gglasso.problem"}


def _seconds(work, prepare, peer=None):
    try:
        library = pybootnet if peer is None else importlib.import_module(MODULES[peer])
    except ImportError:
        raise PeerMissing(f"{peer} is not installed") from None
    data = prepare()
    with contextlib.redirect_stdout(io.StringIO()):
        return cpu_seconds(lambda: work(library, data), repeats=3 if peer is None else 1)


def case(name, peer, prepare, work, target=None):
    """`work(library, data)` runs unchanged with either library."""
    return Case(name, peer, partial(_seconds, work, prepare), partial(_seconds, work, prepare, peer), target)


def stability(library, X):
    base = library.GraphicalMCP(gamma=3.0)
    library.GraphicalStabilitySelection(base, np.geomspace(0.5, 0.05, 8), random_state=0, n_jobs=1).fit(X)


def bootstrap(library, X):
    library.GraphicalBootstrap(library.GraphicalLasso(0.1), random_state=0, n_jobs=1).fit(X)


def joint_bootstrap(library, X):
    library.GraphicalBootstrap(library.JointGraphicalLasso(20.0), random_state=0, n_jobs=1).fit(np.split(X, 3))


def tuning(library, X):
    library.ebic_path(X, library.GraphicalLasso, np.geomspace(0.5, 0.02, 24))


def selection(library, S, **problem):
    library.glasso_problem(S, 200, **problem).model_selection()


def one_group(hidden=0):
    return group_covariances(1, 50, 200, hidden=hidden)[0]


three_groups = partial(group_covariances, 3, 50, 200)

CASES = [
    case("Stability selection with MCP, 200 x 15", "skein-glm", partial(chain_data, 200, 15), stability, 5),
    case("GraphicalBootstrap, 500 x 25", "skein-glm", partial(chain_data, 500, 25), bootstrap, 5),
    case("Joint GraphicalBootstrap, 3 x 150 x 15", "skein-glm", partial(chain_data, 450, 15), joint_bootstrap),
    case("ebic_path, 500 x 50", "skein-glm", partial(chain_data, 500, 50), tuning),
    case("Group model selection, 3 x 50", "GGLasso", three_groups, selection, 5),
    case("Fused model selection, 3 x 50", "GGLasso", three_groups, partial(selection, reg="FGL"), 5),
    case("Single model selection, 50", "GGLasso", one_group, selection, 2),
    case("Latent model selection, 50", "GGLasso", partial(one_group, 2), partial(selection, latent=True), 2),
]
