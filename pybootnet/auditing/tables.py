"""R's summaries and plots read a bootstrap's tables, so these must follow from the networks stored beside them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pybootnet.auditing.findings import Check, counted, first_few
from pybootnet.results.bootstrap import Bootstrap

NAME = "Tables"
KEYS = ("name", "graph", "type", "node1", "node2", "id", "nNode", "nPerson")
ROUNDED = ("rspbc", "hybrid", "eigenvector")
"""R rounds or ranks these, so that a last bit can change a whole step."""
ROUNDING = 1e-6
MOST_ROWS = 1000


def check_tables(stored: Bootstrap, tables: Mapping[str, pd.DataFrame]) -> Check:
    """Compute every row again from the stored networks."""
    listed = list(dict.fromkeys(kind for table in tables.values() for kind in table["type"].unique()))
    statistics = [name for name in stored.statistics if name in listed and name not in ROUNDED]
    unchecked = [str(name) for name in listed if name not in statistics]
    remark = f" Not checked: {', '.join(unchecked)}." if unchecked else ""
    if not statistics:
        return Check(NAME, True, f"They hold nothing that can be computed again.{remark}")
    parts = []
    for name, table in tables.items():
        expected = stored.table(statistics, sample=name == "sampleTable")
        parts.append(_compared(table[table["type"].isin(statistics)], expected).assign(table=name))
    rows = pd.concat(parts, ignore_index=True)
    wrong = rows.loc[rows["differs"], ["table", "name", "type", "id", "stored", "recomputed"]]
    if wrong.empty:
        return Check(NAME, True, f"All {len(rows):,} rows follow from the stored networks.{remark}")
    entries = [
        f"{row.type} {row.id} of {row.name} in {row.table} is {_value(row.stored)}, not {_value(row.recomputed)}"
        for row in wrong.head(3).itertuples()
    ]
    verb = "The stored networks do not give " + counted(len(wrong), "row") + (", such as" if len(wrong) > 3 else "")
    return Check(NAME, False, f"{verb}: {first_few(entries)}.{remark}", wrong.head(MOST_ROWS))


def _value(number: float) -> str:
    return "absent" if np.isnan(number) else f"{number:.4g}"


def _compared(table: pd.DataFrame, expected: pd.DataFrame) -> pd.DataFrame:
    """The rows of both side by side. One that is in only one of them differs."""
    keys = [key for key in KEYS if key in table]
    table = table[[*keys, "value"]].astype({key: str for key in ("graph", "id") if key in keys})
    sides = [table.rename(columns={"value": "stored"}), expected.rename(columns={"value": "recomputed"})]
    if len(table) == len(expected) and all((table[key].to_numpy() == expected[key].to_numpy()).all() for key in keys):
        rows = sides[1].assign(stored=table["value"].to_numpy(), _merge="both")
    else:
        left, right = (side.assign(repeat=side.groupby(keys, dropna=False).cumcount()) for side in sides)
        rows = left.merge(right, "outer", [*keys, "repeat"], indicator=True)
    close = np.isclose(rows["stored"], rows["recomputed"], ROUNDING, ROUNDING, equal_nan=True)
    return rows.assign(differs=~close | (rows["_merge"] != "both")).drop(columns="_merge")
