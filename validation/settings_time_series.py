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
    # R breaks a tie with a random number, which shifts all later resamples. In these data 1 resample in 200 has one.
    {
        "name": "SVAR_lavaan",
        "packages": ("bootnet", "graphicalVAR", "lavaan"),
        "data": partial(diary, 150, 3),
        "estimate": {"default": "SVAR_lavaan", **layout(3)},
        "replicates": 20,
        "atol": 1e-4,
        "share": 0.9,
    },
]
