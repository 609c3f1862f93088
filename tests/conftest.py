import pytest

import pybootnet as pb
from tests.support import likert


@pytest.fixture
def items():
    """300 simulated people, 6 six-point items, no gaps."""
    return likert(300, 6, seed=1)


@pytest.fixture
def net(items):
    return pb.estimateNetwork(items, "pcor", verbose=False)
