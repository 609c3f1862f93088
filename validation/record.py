"""Record R's answers for tests/: python -m validation.record [TOPIC ...]

Each script in answers/ simulates its own data and ends in a named list.
"""

import gzip
import sys
from pathlib import Path

from tests.support import RECORDED
from validation.r import r_json

VERSIONS = "sapply(sort(loadedNamespaces()), function(name) format(packageVersion(name)), simplify = FALSE)"


def main(topics):
    for script in sorted((Path(__file__).parent / "answers").glob("*.R")):
        if script.stem in topics or not topics:
            text = r_json(f"list(answers = {{\n{script.read_text()}\n}}, versions = {VERSIONS})")
            (RECORDED / f"{script.stem}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(sys.argv[1:])
