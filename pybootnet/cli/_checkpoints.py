"""What an unfinished run leaves in its folder, so that the same command goes on where it stopped."""

import argparse
import contextlib
import json
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pybootnet.cli._request import command_line
from pybootnet.cli._terminal import say
from pybootnet.errors import EstimationError, InputError
from pybootnet.resampling.stream import RStream

FOLDER = ".pybootnet-unfinished"
RECORD = "run.json"


@dataclass(frozen=True)
class Checkpoints:
    folder: Path | None
    seed: int | None
    """Kept here too, since the sample network may need it before any bootstrap has started."""

    @classmethod
    def open(cls, out: Path, arguments: argparse.Namespace, data_digest: str) -> "Checkpoints":
        """Take up the unfinished run in a folder, or start one. Another run's work is kept unless --overwrite."""
        seed, folder = RStream(arguments.seed).seed, out / FOLDER
        if arguments.no_checkpoint:
            return cls(None, seed)
        run = {"command": command_line(arguments), "data": data_digest, "seed": seed}
        if any(folder.glob("*.checkpoint")):
            earlier = _read_record(folder / RECORD)
            if arguments.seed is None:
                run["seed"] = earlier.get("seed")
            if earlier == run:
                if not arguments.quiet:
                    say("Going on with the unfinished run.", to_errors=True)
                return cls(folder, earlier["seed"])
            if not arguments.overwrite:
                raise InputError(
                    f"{out} holds an unfinished run with other data or settings: {earlier.get('command')} --seed "
                    f"{earlier.get('seed')}. Repeat that command, choose another --out, or discard it with --overwrite."
                )
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / RECORD).write_text(json.dumps(run | {"seed": seed}))
        return cls(folder, seed)

    def path(self, name: str) -> Path | None:
        return None if self.folder is None else self.folder / f"{name}.checkpoint"

    @contextlib.contextmanager
    def resumable(self) -> Iterator[None]:
        """Keep the finished replicates of a block that is cut short, and say so."""
        if self.folder is None:
            yield
            return
        try:
            yield
        except BaseException as error:
            # After an EstimationError, the same command would only fail again.
            if isinstance(error, EstimationError) or not any(self.folder.glob("*.checkpoint")):
                shutil.rmtree(self.folder, ignore_errors=True)
            elif not isinstance(error, InputError):
                error.add_note(f"Finished replicates are kept in {self.folder}. Repeat the command to go on.")
            raise
        shutil.rmtree(self.folder, ignore_errors=True)


def _read_record(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
