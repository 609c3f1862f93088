"""Time-series settings for the agreement table."""

from functools import partial

from tests.series import diary, layout

DIARY = partial(diary, 300, 4, people=2, missing=0.01)

SETTINGS = [
    # R's solvers stop at 1e-4, which now and then changes the pair of penalties that wins.
    {
        "name": "graphicalVAR",
        "packages": ("bootnet", "graphicalVAR"),
        "data": DIARY,
        "estimate": {"default": "graphicalVAR", "nLambda": 8, **layout(4)},
        "replicates": 100,
        "atol": 3e-4,
        "share": 0.9,
    },
]
