"""graphicalVAR and SVAR_lavaan bootstraps of simulated diaries."""

from functools import partial

from benchmarks.bootstraps import bootstrap_case
from tests.series import diary, layout


def diary_case(default, n, p, *, target, r_replicates, **options):
    name = f"{default}, {n} x {p}" + "".join(f", {key}={value}" for key, value in options.items())
    data, estimate = partial(diary, n, p, seed=p, missing=0.01), {"default": default, **layout(p), **options}
    return bootstrap_case(name, data, estimate, target=target, replicates=32, r_replicates=r_replicates, repeats=1)


CASES = [
    diary_case("graphicalVAR", 400, 5, target=50, r_replicates=1),
    diary_case("graphicalVAR", 150, 10, target=50, r_replicates=4, nLambda=15),
    diary_case("SVAR_lavaan", 300, 4, target=10, r_replicates=3),
]
