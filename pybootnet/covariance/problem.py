"""Single, group and fused graphical lassos, with or without latent variables, behind GGLasso's interface."""

import sys
import time
from typing import Any

import numpy as np

from pybootnet.covariance.criteria import padded
from pybootnet.covariance.formulation import Formulation, ties_of
from pybootnet.covariance.grid_search import Criterion, FirstStage, Grid, search_multiple, search_single
from pybootnet.covariance.groups import check_G
from pybootnet.covariance.inputs import pair_weights, penalty_grid, per_group
from pybootnet.covariance.problem_inputs import read_matrices, read_settings, shared_names
from pybootnet.covariance.solution import GGLassoEstimator, blocks_of
from pybootnet.errors import EstimationError, InputError, caution, check_choice, check_count, check_flag, check_number
from pybootnet.kernels.linalg import diagonals, eigenvalues_exceed, outer
from pybootnet.kernels.proximal import MAX_STEPS, ProximalFit
from pybootnet.kernels.reweighted import FINEST_TOLERANCE
from pybootnet.networks.precision_models import NO_MINIMUM, convergence_cautions
from pybootnet.resampling.runner import single_threaded_blas

PENALTIES = ("lambda1", "lambda2", "mu1")
SHAPE_KEYS = ("lambda1_mask", "off_diagonal_l1", "fix_latent_rank")
SOLVER_KEYS = ("max_iter", "n_samples", "measure", "verbose", "rho", "update_rho", "stopping_criterion")


class glasso_problem:
    """A penalised Gaussian likelihood for one or several covariance matrices; see docs/glasso-problem.md.

    Parameters
    ----------
    S : array of shape (p, p) or (K, p, p), or a list or dict of K matrices
        Groups with different variables need a list or dict, and G.
    N : float, or K of them
        The sample sizes. They enter only the selection criteria.
    reg : {"GGL", "FGL"}
        The group or the fused penalty (Danaher, Wang and Witten 2014), for several groups.
    reg_params : dict, optional
        "lambda1", "lambda2", "mu1" and "lambda1_mask".
    latent : bool
        Model the precision as sparse minus low rank (Chandrasekaran, Parrilo and Willsky 2012).
    G : integer array of shape (2, pairs, K), optional
        The pairs that groups share; see `create_group_array`.
    do_scaling : bool
        Penalise and select on the scale of correlations. The solution is in the original units.

    Attributes
    ----------
    solution : GGLassoEstimator
    solver_info, modelselect_stats : dict
        Set by `solve` and by `model_selection`.

    Examples
    --------
    >>> import numpy as np, pybootnet as pb
    >>> S = np.array([[[1, 0.5], [0.5, 1]], [[1, 0.4], [0.4, 1]]])
    >>> problem = pb.glasso_problem(S, 200, reg="FGL", reg_params={"lambda1": 0.05, "lambda2": 0.2})
    >>> problem.solve()
    >>> problem.solution.precision_[:, 0, 1].round(3).tolist()
    [-0.476, -0.476]
    """

    def __init__(
        self,
        S: Any,
        N: Any,
        reg: str | None = "GGL",
        reg_params: dict[str, Any] | None = None,
        latent: bool = False,
        G: Any = None,
        do_scaling: bool = False,
    ) -> None:
        blocks, self.multiple = read_matrices("S", S)
        self.K, self.conforming = len(blocks), G is None
        self.latent, self.do_scaling = check_flag("latent", latent), check_flag("do_scaling", do_scaling)
        self.reg = check_choice("reg", reg, ["GGL", "FGL"]) if self.multiple else None
        self._sizes = np.array([len(block) for block in blocks])
        self.G = None if G is None else np.array(G)
        self._check_groups()
        self._names = shared_names(S) if self.conforming else None
        self.p = len(blocks[0]) if self.conforming else self._sizes.copy()
        sizes = per_group("N", N, self.K, positive=True)
        self.N = sizes if self.multiple else np.ravel(N)[0].item()
        self.solution = GGLassoEstimator(None, self.N, self.p, self.K, self.multiple, self.latent, self.conforming)
        self.solution.sample_covariance_ = self.solution.in_form(blocks)
        stack = padded(blocks)
        self._scale = outer(np.sqrt(diagonals(stack))) if self.do_scaling else np.ones_like(stack)
        self.S = self.solution.in_form(self._unpadded(stack))
        self.Omega_0: Any = None
        self.reg_params: dict[str, Any] = dict.fromkeys(PENALTIES if self.multiple else ("lambda1", "mu1"))
        self.set_reg_params(reg_params)
        self.modelselect_params: dict[str, Any] = {
            "lambda1_range": np.logspace(0, -3, 10),
            **({"lambda2_range": np.logspace(-1, -4, 5)} if self.multiple else {"lambda1_mask": None}),
            "mu1_range": np.logspace(2, -1, 10) if self.latent else None,
        }

    def __repr__(self) -> str:
        kind = {None: "SINGLE", "GGL": "GROUP", "FGL": "FUSED"}[self.reg]
        title = f"{kind} GRAPHICAL LASSO PROBLEM" + (" WITH LATENT VARIABLES" if self.latent else "")
        return f"{title}\nRegularization parameters:\n{self.reg_params}"

    def set_reg_params(self, reg_params: dict[str, Any] | None = None) -> None:
        """Merge "lambda1", "lambda2", "mu1" or "lambda1_mask" into `reg_params`."""
        given = self._settings("reg_params", reg_params, (*PENALTIES, "lambda1_mask"))
        for name in PENALTIES:
            if given.get(name) is not None:
                for_each_group = name == "mu1" or (name == "lambda1" and self.reg == "GGL")
                per_group(name, given[name], self.K if for_each_group else 1)
        self.reg_params.update(given)

    def set_modelselect_params(self, modelselect_params: dict[str, Any] | None = None) -> None:
        """Merge the ranges to search, such as "lambda1_range", or a "lambda1_mask" into `modelselect_params`."""
        ranges = [f"{name}_range" for name in PENALTIES]
        given = self._settings("modelselect_params", modelselect_params, (*ranges, *SHAPE_KEYS))
        for name in ranges:
            if given.get(name) is not None:
                given[name] = penalty_grid(name, np.atleast_1d(given[name]), positive=False)
        self.modelselect_params.update(given)

    def set_start_point(self, Omega_0: Any = None) -> None:
        """Store positive definite matrices, in the form of `self.S`, for `solve` to start from; identities for None."""
        blocks = [np.eye(p) for p in self._sizes] if Omega_0 is None else read_matrices("Omega_0", Omega_0)[0]
        if list(map(len, blocks)) != self._sizes.tolist() or not eigenvalues_exceed(padded(blocks), 0).all():
            raise InputError("Omega_0 must be positive definite, with a matrix of the size of S for each group.")
        self.Omega_0 = self.solution.in_form(blocks)

    def solve(
        self,
        Omega_0: Any = None,
        solver_params: dict[str, Any] | None = None,
        tol: float = 1e-8,
        rtol: float = 1e-7,
        solver: str = "admm",
        verbose: bool = False,
    ) -> None:
        """Solve at `reg_params`, and fill `solution` and `solver_info`.

        The optimality residual, on the scale of correlations, is brought below both tol and rtol.
        """
        check_choice("solver", solver, ["admm"])
        settings = self._settings("solver_params", solver_params, (*SHAPE_KEYS[1:], *SOLVER_KEYS))
        problem = self._formulate([self.modelselect_params, self.reg_params, settings], tol, rtol)
        lambda1, lambda2, mu1 = self._needed(self.reg_params, "", "set_reg_params")
        _check_ranks(problem, mu1)
        if Omega_0 is not None:
            self.set_start_point(Omega_0)
        start = None if self.Omega_0 is None else ProximalFit.of_sparse(padded(blocks_of(self.Omega_0)), 0.0)
        began = time.perf_counter()
        with single_threaded_blas():
            fit = problem.solve(lambda1, 0.0 if lambda2 is None else float(np.ravel(lambda2)[0]), mu1, start)
        if np.isinf(fit.residual):
            raise EstimationError(f"No positive definite solution in max_iter={problem.max_steps} steps. {NO_MINIMUM}")
        status = "optimal" if fit.residual <= problem.tol else "max iterations reached"
        self.solver_info: dict[str, Any] = {"status": status}
        if check_flag("measure", settings.get("measure", False)):
            self.solver_info |= {
                "runtime": np.array([time.perf_counter() - began]),
                "residual": np.array([fit.residual]),
            }
        if check_flag("verbose", verbose):
            print(f"Status: {status}. Optimality residual: {fit.residual:.2g}.", file=sys.stderr)
        self._store(fit, np.array([fit.residual]), problem.tol)

    def model_selection(
        self,
        modelselect_params: dict[str, Any] | None = None,
        method: str = "eBIC",
        gamma: float = 0.1,
        tol: float = 1e-7,
        rtol: float = 1e-7,
        store_all: bool = False,
    ) -> None:
        """Search the grid by "eBIC" or "AIC", and fill `reg_params`, `solution` and `modelselect_stats`.

        Several groups with latent variables take two stages: each group alone settles its mu1 for every lambda1,
        and then (lambda2, lambda1) is searched. Ties go to the first cell of the grid.
        """
        criterion = Criterion(check_choice("method", method, ["eBIC", "AIC"]), check_number("gamma", gamma, 0, 1))
        self.set_modelselect_params(modelselect_params)
        problem = self._formulate([self.reg_params, self.modelselect_params], tol, rtol)
        lambda1, lambda2, mu1 = self._needed(self.modelselect_params, "_range", "set_modelselect_params")
        _check_ranks(problem, mu1)
        if self.do_scaling and lambda1.max() > 1 and problem.mask is None:
            caution("With do_scaling, every lambda1 above 1 gives the empty graph. Search smaller values.")
        with single_threaded_blas():
            if self.multiple:
                grid = self._select_multiple(
                    problem, lambda1, lambda2, mu1, criterion, check_flag("store_all", store_all)
                )
            else:
                grid = self._select_single(problem, lambda1, mu1, criterion, check_flag("store_all", store_all))
        self.reg_params |= self.modelselect_stats["BEST"] | (
            {} if problem.mask is None else {"lambda1_mask": problem.mask}
        )
        self._store(grid.fits[grid.best], grid.residual, problem.tol)

    def _select_single(
        self, problem: Formulation, lambda1: np.ndarray, mu1: np.ndarray | None, criterion: Criterion, store_all: bool
    ) -> Grid:
        grid = search_single(problem, lambda1, mu1, criterion, store_all)
        by_lambda, by_mu = np.meshgrid(lambda1, [0.0] if mu1 is None else mu1, indexing="ij")
        self.modelselect_stats = grid.statistics(criterion.gamma) | {
            "RANK": grid.score.rank[..., 0],
            "LAMBDA": by_lambda,
            "MU": by_mu,
            "BEST": {"lambda1": by_lambda[grid.best].item(), "mu1": by_mu[grid.best].item()},
        }
        self._all_theta = self._all_lowrank = None
        if store_all:
            fits = [[grid.fits[row, column] for column in range(by_mu.shape[1])] for row in range(len(lambda1))]
            self._all_theta = np.array([[fit.sparse[0] for fit in row] for row in fits]) / self._scale
            self._all_lowrank = np.array([[fit.low_rank[0] for fit in row] for row in fits]) / self._scale
        return grid

    def _select_multiple(
        self,
        problem: Formulation,
        lambda1: np.ndarray,
        lambda2: np.ndarray,
        mu1: np.ndarray | None,
        criterion: Criterion,
        store_all: bool,
    ) -> Grid:
        chosen = None if mu1 is None else self._first_stage(problem, lambda1, mu1, criterion, store_all)
        grid = search_multiple(problem, lambda1, lambda2, chosen, criterion)
        row, column = grid.best
        self.modelselect_stats = grid.statistics(criterion.gamma) | {
            "RANK": np.moveaxis(grid.score.rank, -1, 0) + (0 if self.latent else np.nan),
            **dict(zip(("L1", "L2"), np.meshgrid(lambda1, lambda2), strict=True)),
            "BEST": {"lambda1": lambda1[column].item(), "lambda2": lambda2[row].item()},
        }
        if chosen is not None:
            self.reg_params["mu1"] = chosen[:, column]
        return grid

    def _first_stage(
        self, problem: Formulation, lambda1: np.ndarray, mu1: np.ndarray, criterion: Criterion, store_all: bool
    ) -> np.ndarray:
        """Each group's best mu1 for each lambda1."""
        stage = FirstStage.search(problem, lambda1, mu1, criterion)
        _caution_unconverged(np.array([grid.residual for grid in stage.grids]), problem.tol)
        chosen, shared = mu1[stage.best_mu], stage.best_shared_lambda
        self._stage1_stats = stage.statistics(lambda1, mu1, criterion.gamma)
        self._est_indv = self._gathered([grid.fits[grid.best] for grid in stage.grids])
        uniform = (problem.group(k).solve(lambda1[shared], 0, chosen[k, shared]) for k in range(self.K))
        self._est_uniform = self._gathered(list(uniform)) if store_all else None
        return chosen

    def _gathered(self, fits: list[ProximalFit]) -> dict[str, Any]:
        parts = {"Theta": [fit.sparse[0] for fit in fits], "L": [fit.low_rank[0] for fit in fits]}
        return {name: self.solution.in_form(self._unpadded(padded(blocks))) for name, blocks in parts.items()}

    def _check_groups(self) -> None:
        if self.G is None:
            if len(set(self._sizes)) > 1:
                raise InputError("Groups with different variables need G. Build it with create_group_array().")
            return
        if self.reg != "GGL":
            raise InputError("G applies only to several groups with reg='GGL'. Leave it out.")
        if self.G.shape[-1:] != (self.K,):
            raise InputError(f"G has the shape {self.G.shape}, and S has {self.K} groups. Give G a column for each.")
        check_G(self.G, self._sizes)

    def _settings(self, name: str, given: Any, known: tuple[str, ...]) -> dict[str, Any]:
        limits = [
            (("lambda2", "lambda2_range"), self.multiple, "several groups"),
            (("mu1", "mu1_range"), self.latent, "problems with latent=True"),
            (("lambda1_mask",), self.conforming, "groups with the same variables"),
            (("fix_latent_rank",), self.latent and not self.multiple, "a single problem with latent=True"),
        ]
        unusable = {key: where for keys, usable, where in limits if not usable for key in keys}
        settings = read_settings(name, given, known, unusable)
        if settings.get("lambda1_mask") is not None:
            mask = settings["lambda1_mask"]
            settings["lambda1_mask"] = pair_weights("lambda1_mask", mask, self._sizes.max(), self._names)
        return settings

    def _needed(self, settings: dict[str, Any], suffix: str, setter: str) -> list[Any]:
        """The three penalties or their ranges, with None for those that this problem does not have."""
        keys = [
            name + suffix if used else None
            for name, used in zip(PENALTIES, (True, self.multiple, self.latent), strict=True)
        ]
        for key in filter(None, keys):
            if settings.get(key) is None:
                raise InputError(f"{key} is not set. Give it to {setter}().")
        return [key and np.asarray(settings[key], float) for key in keys]

    def _formulate(self, sources: list[dict[str, Any]], tol: float, rtol: float) -> Formulation:
        """The problem with the settings of all sources, of which later ones take precedence."""
        settings = {key: value for source in sources for key, value in source.items() if value is not None}
        S = padded(blocks_of(self.S))
        return Formulation(
            S,
            np.full(self.K, self.N),
            self._sizes,
            ties=ties_of(self.G, self.K, S.shape[-1]),
            fused=self.reg == "FGL",
            mask=settings.get("lambda1_mask"),
            penalise_diagonal=not check_flag("off_diagonal_l1", settings.get("off_diagonal_l1", True)),
            fixed_rank=check_flag("fix_latent_rank", settings.get("fix_latent_rank", False)),
            weights=per_group("n_samples", settings.get("n_samples", 1), self.K, positive=True),
            tol=max(min(check_number("tol", tol, 0), check_number("rtol", rtol, 0)), FINEST_TOLERANCE),
            max_steps=check_count("max_iter", settings.get("max_iter", MAX_STEPS)),
        )

    def _unpadded(self, stack: np.ndarray) -> list[np.ndarray]:
        """Each group's own block, divided by the scale: S goes to correlations, and a precision comes back."""
        return [block[:p, :p] for block, p in zip(stack / self._scale, self._sizes, strict=True)]

    def _store(self, fit: ProximalFit, residuals: np.ndarray, tol: float) -> None:
        self.solution.store(self._unpadded(fit.sparse), self._unpadded(fit.low_rank))
        _caution_unconverged(residuals, tol)


def _check_ranks(problem: Formulation, ranks: Any) -> None:
    for rank in np.ravel(ranks).tolist() if problem.fixed_rank else ():
        check_count("With fix_latent_rank, mu1", rank, 0, problem.p[0] - 1)


def _caution_unconverged(residuals: np.ndarray, tol: float) -> None:
    for message in convergence_cautions(residuals <= tol, residuals):
        caution(message)
