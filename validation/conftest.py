import pytest

from validation.r import version


def pytest_addoption(parser):
    parser.addoption(
        "--require-r",
        nargs="?",
        const="all",
        metavar="PACKAGES",
        help="fail, not skip, when an R package is missing: any, or one of a comma-separated list",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "r(*packages): needs R, rpy2 and these R packages")


def pytest_runtest_setup(item):
    required = (item.config.getoption("--require-r") or "").split(",")
    for marker in item.iter_markers("r"):
        for package in ("jsonlite", *marker.args):
            if version(package) is None:
                stop = pytest.fail if {"all", package} & set(required) else pytest.skip
                stop(f"the R package {package} is not available through rpy2")
