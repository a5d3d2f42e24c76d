"""Tables as CSV meant for spreadsheets, in which users' text must stay text."""

import pandas as pd

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r", "\n")


def spreadsheet_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gets a quote."""
    safe = table.copy()
    safe.columns = pd.Index([_as_text(name) for name in table.columns])
    for position, dtype in enumerate(safe.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(position, safe.iloc[:, position].map(_as_text).array)
    return safe.to_csv(index=False).encode("utf-8-sig")


def _as_text(cell: object) -> object:
    if isinstance(cell, list | tuple):
        cell = ", ".join(map(str, cell))
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_START):
        return f"'{cell}"
    return cell
