"""`python -m pybootnet` is the `pybootnet` command."""

import sys

from pybootnet.cli import main

if __name__ == "__main__":
    sys.exit(main())
