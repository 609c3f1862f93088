"""The examples on the help pages of the installed bootnet, run with our R package in its place."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "r_compat"
SCRIPT = """
library(pybootnet, lib.loc = Sys.getenv("OUR_LIBRARY"))
page <- Sys.getenv("PAGE")
tools::Rd2ex(tools::Rd_db("bootnet")[[paste0(page, ".Rd")]], "example.R", commentDontrun = FALSE)
source("example.R", print.eval = TRUE)
stopifnot(!"package:bootnet" %in% search(), environmentName(environment(get(page))) == "pybootnet")
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    subprocess.run(["R", "CMD", "INSTALL", "-l", folder, PACKAGE], check=True, capture_output=True)
    return folder


@pytest.mark.r("bootnet", "psychTools", "reticulate")
@pytest.mark.parametrize(
    "page", ["estimateNetwork", "bootnet", "corStability", "differenceTest", "bootThreshold", "bootInclude"]
)
def test_help_page_examples(page, library, tmp_path):
    settings = os.environ | {"RETICULATE_PYTHON": sys.executable, "OUR_LIBRARY": str(library), "PAGE": page}
    done = subprocess.run(["Rscript", "-"], input=SCRIPT, env=settings, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
