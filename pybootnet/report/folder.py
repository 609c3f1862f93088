"""Writing the results of an analysis into a folder without harming earlier ones."""

import json
from pathlib import Path
from typing import Any

from pybootnet.errors import InputError, listing
from pybootnet.report.analysis import Analysis
from pybootnet.report.tables import as_csv, tables_of

SETTINGS = "settings.json"
FILES = (SETTINGS, "network.csv", "edges.csv", "centrality.csv", "intercepts.csv", "stability.csv", "cs.csv")


def check_folder(folder: Path, overwrite: bool, data: str | None) -> None:
    """Refuse, before any work, a folder in which the results would replace something unasked."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out must be a folder, and {folder} is a file.")
    existing = [folder / name for name in FILES if (folder / name).exists()]
    if data is not None and Path(data).resolve() in {path.resolve() for path in existing}:
        raise InputError(f"The results would replace the data file {data}. Choose another --out.")
    if existing and not overwrite:
        raise InputError(
            f"{folder} already holds {listing((path.name for path in existing), 3)}. Choose another --out, or add "
            "--overwrite to replace them."
        )


def _plain(value: Any) -> Any:
    return value.to_numpy().tolist() if hasattr(value, "to_numpy") else value.tolist()


def write_results(analysis: Analysis, folder: Path) -> None:
    files = {name: as_csv(table) for name, table in tables_of(analysis).items()}
    files[SETTINGS] = json.dumps(analysis.settings(), indent=2, default=_plain).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
