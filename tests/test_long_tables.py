"""Work on long tables is cut into pieces, which must not show in the result."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pybootnet as pb
from pybootnet.kernels import ranks
from pybootnet.resampling.stream import NORMALS_PER_PIECE, RStream
from tests.support import likert


@pytest.mark.parametrize("cells", [1, 5000])
def test_spearman_in_several_calls(cells, monkeypatch):
    monkeypatch.setattr(ranks, "CELLS_PER_CALL", cells)
    data = likert(200, 7, missing=0.1)
    net = pb.estimateNetwork(data, "cor", corMethod="spearman", verbose=False)
    assert_allclose(net.graph + np.eye(7), data.corr("spearman"), atol=1e-12)


def test_normals_continue_across_pieces():
    whole, parts, half = RStream(1), RStream(1), NORMALS_PER_PIECE // 2 + 1
    assert_array_equal(whole.normal(5 * half), np.concatenate([parts.normal(half) for _ in range(5)]))
    assert_array_equal(whole.state, parts.state)
