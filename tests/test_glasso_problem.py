"""The interface of glasso_problem: settings, scaling, model selection and the array G."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from tests.graphical import chain, group_covariances, violation

pytestmark = pytest.mark.filterwarnings("error::pybootnet.PybootnetWarning")
S = group_covariances(3, 7, 150, hidden=1)
BOTH = {"lambda1": 0.1, "lambda2": 0.05}
LEVELS = [0.05, 0.4, 0.15]


def solve(S, penalties, solver_params=None, **problem):
    problem = pb.glasso_problem(S, 150, reg_params=penalties, **problem)
    problem.solve(solver_params=solver_params)
    return problem.solution


def ebic(S, sparse, low_rank, n, gamma):
    p, rank = len(S), np.linalg.matrix_rank(low_rank, 1e-8)
    misfit = (S * (sparse - low_rank)).sum() - np.linalg.slogdet(sparse - low_rank)[1]
    edges = np.count_nonzero(np.triu(sparse, 1))
    return n * misfit + edges * np.log(n * p ** (4 * gamma)) + (p * rank - rank * (rank - 1) / 2) * np.log(n)


@pytest.mark.parametrize("reg", ["GGL", "FGL"])
def test_scaling_returns_to_the_original_units(reg):
    deviations = np.sqrt(np.einsum("kii->ki", S))
    scale = deviations[:, :, None] * deviations[:, None]
    scaled = solve(S, BOTH | {"mu1": 0.2}, reg=reg, latent=True, do_scaling=True)
    plain = solve(S / scale, BOTH | {"mu1": 0.2}, reg=reg, latent=True)
    assert_allclose([scaled.precision_ * scale, scaled.lowrank_ * scale], [plain.precision_, plain.lowrank_], atol=1e-6)
    assert_allclose(scaled.sample_covariance_, S)


@pytest.mark.parametrize("unit", [1e-4, 1e4, 1e10])
def test_units_only_scale_the_solution(unit):
    plain, scaled = solve(S, BOTH), solve(unit * S, {name: unit * level for name, level in BOTH.items()})
    assert_allclose(scaled.precision_ * unit, plain.precision_, atol=1e-7)
    assert_array_equal(scaled.adjacency_, plain.adjacency_)


def test_a_trivial_G_poses_the_group_problem_with_the_same_zeros():
    ragged = solve({k + 1: S[k] for k in range(3)}, BOTH, G=pb.construct_trivial_G(7, 3))
    plain = solve(S, BOTH | {"lambda2": 0.05 * 3**0.5})
    assert list(ragged.precision_) == [0, 1, 2]
    assert_allclose(list(ragged.precision_.values()), plain.precision_, atol=1e-6)
    assert_array_equal(list(ragged.adjacency_.values()), plain.adjacency_)


def test_groups_that_share_nothing_are_solved_and_scored_alone():
    blocks = [S[0], S[1][:4, :4]]
    G = pb.create_group_array(*pb.construct_indexer([pd.DataFrame(index=range(7)), pd.DataFrame(index=range(7, 11))]))
    together = solve(blocks, BOTH, {"off_diagonal_l1": False}, G=G)
    alone = [solve(block, {"lambda1": 0.1}, {"off_diagonal_l1": False}) for block in blocks]
    assert_allclose(together.precision_[1], alone[1].precision_, atol=1e-6)
    assert_allclose(alone[0].precision_, pb.GraphicalLasso(0.1).fit(S[0]).precision_, atol=1e-6)
    assert together.calc_ebic() == pytest.approx(sum(one.calc_ebic() for one in alone))


def test_weights_zero_penalties_and_plain_containers_work():
    weighted = solve(S, {"lambda1": [1, 2, 3], "lambda2": 0}, {"n_samples": [10, 10, 20], "rho": 5})
    for k, level in enumerate([0.1, 0.2, 0.15]):
        assert_allclose(weighted.precision_[k], solve(pd.DataFrame(S[k]), {"lambda1": level}).precision_, atol=1e-6)
    assert_allclose(solve(S[0].tolist(), {"lambda1": 0}).precision_, np.linalg.inv(S[0]), atol=1e-6)
    assert violation(S, solve(S, BOTH | {"lambda1": 0}, reg="FGL").precision_, tie=0.05, fused=True) < 1e-6


@pytest.mark.parametrize("rank", [0, 1, 3])
def test_a_fixed_rank(rank):
    found = solve(S[0], {"lambda1": 0.2, "mu1": rank}, {"fix_latent_rank": True}, latent=True)
    assert np.linalg.matrix_rank(found.lowrank_, 1e-7) == rank


def test_a_start_point_is_used_and_stopping_early_warns():
    problem = pb.glasso_problem(S, 150, reg_params=BOTH)
    with pytest.warns(pb.PybootnetWarning, match="did not converge"):
        problem.solve(solver_params={"max_iter": 3})
    assert problem.solver_info == {"status": "max iterations reached"}
    problem.set_start_point(solve(S, BOTH).precision_)
    problem.solve(solver_params={"max_iter": 3, "measure": True}, tol=1e-7)
    assert problem.solver_info["residual"][-1] <= 1e-7


def test_printing(capsys):
    problem = pb.glasso_problem(S, 150, "FGL", BOTH | {"mu1": 1}, latent=True)
    problem.solve()
    assert capsys.readouterr() == ("", "")
    assert str(problem).startswith("FUSED GRAPHICAL LASSO PROBLEM WITH LATENT VARIABLES")
    assert "'lambda2': 0.05" in str(problem)


def test_every_cell_of_a_latent_grid_is_its_own_fit():
    problem, traces = pb.glasso_problem(S[0], 150, latent=True), [0.1, 5, 0.4]
    problem.model_selection({"lambda1_range": LEVELS, "mu1_range": traces}, gamma=0.25, store_all=True)
    fits = [[solve(S[0], {"lambda1": level, "mu1": trace}, latent=True) for trace in traces] for level in LEVELS]
    expected = np.array([[ebic(S[0], fit.precision_, fit.lowrank_, 150, 0.25) for fit in row] for row in fits])
    assert_allclose(problem.modelselect_stats["BIC"][0.25], expected, rtol=1e-6)
    assert problem.modelselect_stats["GAMMA"] == [0.1, 0.25, 0.3, 0.5, 0.7]
    assert_allclose(problem._all_lowrank, [[fit.lowrank_ for fit in row] for row in fits], atol=1e-5)
    assert problem.solution.calc_ebic(0.25) == pytest.approx(expected.min())


@pytest.mark.parametrize("reg", ["GGL", "FGL"])
def test_the_aic_of_several_groups_charges_two_for_each_edge(reg):
    problem, ties = pb.glasso_problem(S, [150] * 3, reg), [0.02, 0.1]
    problem.model_selection({"lambda1_range": LEVELS, "lambda2_range": ties}, method="AIC")
    fits = np.array([[solve(S, {"lambda1": a, "lambda2": b}, reg=reg).precision_ for a in LEVELS] for b in ties])
    misfit = (S * fits).sum(axis=(-1, -2)) - np.linalg.slogdet(fits)[1]
    expected = (150 * misfit + 2 * (np.triu(fits, 1) != 0).sum(axis=(-1, -2))).sum(axis=-1)
    assert_allclose(problem.modelselect_stats["AIC"], expected, rtol=1e-6)
    row, column = divmod(expected.argmin(), 3)
    assert problem.reg_params == {"lambda1": LEVELS[column], "lambda2": ties[row], "mu1": None}
    assert_allclose(problem.solution.precision_, fits[row, column], atol=1e-5)


def test_two_stage_selection_finds_the_hidden_variable():
    truth = np.linalg.inv(chain(15, -0.3) - 0.025)
    problem = pb.glasso_problem(np.array([truth, truth]), 5000, latent=True)
    grid = {"lambda1_range": [0.05, 0.02], "lambda2_range": [0.002], "mu1_range": [9, 0.1, 0.05]}
    problem.model_selection(grid, store_all=True)
    assert np.linalg.matrix_rank(problem.solution.lowrank_, 1e-8).tolist() == [1, 1]
    assert_array_equal(problem.solution.adjacency_[0], chain(15) < 0)
    assert problem.modelselect_stats["RANK"].shape == (2, 1, 2)
    assert_allclose(problem._est_uniform["L"], problem._est_indv["L"], atol=1e-5)
    selected = problem.solution.precision_
    problem.solve()
    assert_allclose(problem.solution.precision_, selected, atol=1e-5)


def test_ties_go_to_the_first_value():
    problem = pb.glasso_problem(S[0], 150, latent=True)
    problem.model_selection({"lambda1_range": [0.1], "mu1_range": [50, 90, 20]})
    assert problem.reg_params["mu1"] == 50


def test_a_mask_is_never_dropped():
    mask = np.where(chain(7) == 0, 100.0, 1.0)
    from_penalties = pb.glasso_problem(S[0], 150, reg_params={"lambda1_mask": mask})
    from_penalties.model_selection({"lambda1_range": [0.02]})
    from_grid = pb.glasso_problem(S[0], 150, reg_params={"lambda1": 0.02})
    from_grid.set_modelselect_params({"lambda1_mask": mask})
    from_grid.solve()
    for found in (
        from_penalties.solution,
        from_grid.solution,
        solve(S, {"lambda1": 0.02, "lambda2": 0, "lambda1_mask": mask}),
    ):
        assert found.adjacency_.any()
        assert not found.adjacency_[..., mask > 1].any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"S": S[0][:3]}, "square"),
        ({"S": np.diag([1.0, 0])}, "diagonal entry for variable '1'"),
        ({"S": [S[0], S[1][:3, :3]]}, "need G"),
        ({"S": {2: S[0], 3: S[1]}}, "keys"),
        ({"N": [1, 2]}, "each of 3"),
        ({"N": 0}, "above 0"),
        ({"reg": "FGL", "G": pb.construct_trivial_G(7, 3)}, "reg='GGL'"),
        ({"G": pb.construct_trivial_G(8, 3)}, "beyond"),
        ({"reg_params": {"lambda_1": 1}}, "'lambda1'"),
        ({"reg_params": {"lambda1": -1}}, "at least 0"),
        ({"reg_params": {"lambda1": 1}}, "lambda2 is not set"),
        ({"reg_params": BOTH | {"mu1": 1}}, "latent=True"),
        ({"S": S[0], "reg_params": BOTH}, "several groups"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(pb.InputError, match=message):
        pb.glasso_problem(**{"S": S, "N": 150} | arguments).solve()


def test_the_array_G():
    variables = [[0, 1, 2, 3], [1, 2, 3], [0, 2, 3, 4]]
    indexer = pb.construct_indexer([pd.DataFrame(index=names) for names in variables])
    assert pb.create_group_array(*indexer).tolist() == [
        [[0, -1, 0], [0, -1, 0], [1, 0, -1], [1, 0, -1], [2, 1, 1]],
        [[2, -1, 1], [3, -1, 2], [2, 1, -1], [3, 2, -1], [3, 2, 2]],
    ]
    pb.check_G(every_pair := pb.create_group_array(*indexer, min_inst=1), [4, 3, 4])
    assert every_pair.shape == (2, 9, 3)


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ([[-1, -1], [-1, -1]], "no group"),
        ([[0, -1], [2, 1]], "negative"),
        ([[1, 1], [1, 2]], "not below"),
        ([[0, 0], [1, 2]], "repeats"),
    ],
)
def test_faults_in_G_are_named(pair, message):
    with pytest.raises(pb.InputError, match=f"Pair 1 .*{message}"):
        pb.check_G(np.stack([[[0, 0], [1, 1]], pair], axis=1), 3)


@pytest.mark.parametrize(("groups", "latent"), [(1, False), (1, True), (2, False)])
def test_an_indefinite_matrix_needs_a_penalty_that_can_repair_it(groups, latent):
    indefinite = np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
    problem = pb.glasso_problem(np.squeeze([indefinite] * groups), 100, latent=latent)
    problem.set_reg_params({"lambda1": 0.01, "lambda2": 0.01 * (groups > 1), "mu1": 5 * latent})
    with pytest.raises(pb.EstimationError, match="indefinite"):
        problem.solve()
    problem.set_reg_params({"lambda1": 0.6})
    problem.solve()
    assert np.linalg.eigvalsh(problem.solution.precision_).min() > 0


def test_labelled_matrices_are_never_matched_by_position():
    names = list("abcdefg")
    labelled, mask = pd.DataFrame(S[0], names, names), pd.DataFrame(1.0, names, names)
    mask.loc["a", "b"] = mask.loc["b", "a"] = 100
    problem = pb.glasso_problem(labelled, 150, reg_params={"lambda1": 0.02, "lambda1_mask": mask.iloc[::-1, ::-1]})
    problem.solve()
    assert problem.solution.precision_[0, 1] == 0
    assert problem.solution.precision_[5, 6] != 0
    with pytest.raises(pb.InputError, match="their order"):
        pb.glasso_problem([labelled, labelled.iloc[::-1, ::-1]], 150)
