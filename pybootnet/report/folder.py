"""Writing the results of an analysis into a folder without harming earlier ones."""

import contextlib
import json
from pathlib import Path
from typing import Any

from pybootnet.atomic import replacing
from pybootnet.errors import InputError, listing
from pybootnet.report.analysis import Analysis
from pybootnet.report.document import document_of
from pybootnet.report.figures import FORMATS, KINDS, Pictures
from pybootnet.report.tables import as_csv, stacked, tables_of
from pybootnet.results.bootstrap import Bootstrap

REPORT, SETTINGS, FIGURES = "report.html", "settings.json", "figures"
DIFFERENCES = ("edge_differences", "centrality_differences")
TABLES = ("network", "edges", "centrality", "intercepts", "stability", "cs", *DIFFERENCES)
FILES = (REPORT, SETTINGS, "bootstrap.pbn", "case_drop.pbn", *(f"{name}.csv" for name in TABLES))


def _in_the_way(folder: Path) -> list[Path]:
    """The files whose names an analysis may use."""
    figures = [path for kind in KINDS for suffix in FORMATS for path in folder.glob(f"{FIGURES}/{kind}*.{suffix}")]
    return [folder / name for name in FILES if (folder / name).exists()] + figures


def check_folder(folder: Path, overwrite: bool, data: str | None) -> None:
    """Refuse a folder in which the results would replace something unasked."""
    for path in (folder, folder / FIGURES):
        if path.exists() and not path.is_dir():
            raise InputError(f"The results need a folder at {path}, where there is a file. Choose another --out.")
    existing = _in_the_way(folder)
    if data is not None and any(path.samefile(data) for path in existing if Path(data).exists()):
        raise InputError(f"The results would replace the data file {data}. Choose another --out.")
    if existing and not overwrite:
        raise InputError(
            f"{folder} already holds {listing((path.name for path in existing), 3)}. Choose another --out, or add "
            "--overwrite to replace them."
        )


def write_results(analysis: Analysis, pictures: Pictures, folder: Path) -> None:
    """Write every file beside its place, and only then move them in. Results that are now out of date are removed."""
    contents = _contents(analysis, pictures)
    outdated = set(_written_earlier(folder)) - {folder / name for name in contents}
    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as moves:
        for name, content in contents.items():
            temporary = moves.enter_context(replacing(folder / name))
            if isinstance(content, Bootstrap):
                content.save(temporary)
            else:
                temporary.write_bytes(content)
    for path in outdated:
        path.unlink(missing_ok=True)


def _contents(analysis: Analysis, pictures: Pictures) -> dict[str, bytes | Bootstrap]:
    tables = tables_of(analysis)
    for kind in DIFFERENCES:
        if tests := {graph: own[kind].table for graph, own in pictures.items() if own[kind].files}:
            tables[f"{kind}.csv"] = stacked(tests, analysis)
    # Files are moved in reverse order, so a new report means that all the rest is there.
    contents: dict[str, bytes | Bootstrap] = {REPORT: document_of(analysis, pictures), "bootstrap.pbn": analysis.edges}
    if analysis.cases is not None:
        contents["case_drop.pbn"] = analysis.cases
    contents |= {name: as_csv(table) for name, table in tables.items()}
    for picture in (picture for own in pictures.values() for picture in own.values()):
        contents |= {f"{FIGURES}/{picture.name}.{suffix}": content for suffix, content in picture.files.items()}
    settings = analysis.settings() | {"files": list(contents)}
    return contents | {SETTINGS: json.dumps(settings, indent=2, default=_as_list).encode()}


def _as_list(value: Any) -> Any:
    return value.to_numpy().tolist() if hasattr(value, "to_numpy") else value.tolist()


def _written_earlier(folder: Path) -> list[Path]:
    """The files that an earlier analysis lists as its own. A user's figure with a similar name is not among them."""
    try:
        listed = {folder / name for name in json.loads((folder / SETTINGS).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [path for path in _in_the_way(folder) if path in listed]
