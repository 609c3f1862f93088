"""The `pybootnet` command.

Each module here is a subcommand with `add_parser(subparsers)`, which returns its parser, and `run(arguments)`, which
returns the exit status. It imports nothing heavy until it runs. Modules that start with an underscore serve them.
"""

import argparse
import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence

from pybootnet.errors import EstimationError, InputError

FAILED = 2
INTERRUPTED = 130


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version("pybootnet"))
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pybootnet",
        description="Estimate a psychological network, and bootstrap how far it can be trusted.",
        epilog="To try it on simulated data: pybootnet analyze --example --out results",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(__path__):
        if not found.name.startswith("_"):
            command = importlib.import_module(f"{__name__}.{found.name}")
            command.add_parser(subparsers).set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A label that the terminal cannot show must not cost the result.
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        return arguments.run(arguments)
    except (InputError, EstimationError, OSError, MemoryError) as error:
        print(f"Error: {str(error) or 'Out of memory.'}", *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt as interrupt:
        print("\nInterrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        return INTERRUPTED
