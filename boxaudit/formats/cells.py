"""Columns of text as numbers and names, and back, without a loop over rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boxaudit.boxes import Floats, Ints, Mask

_NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
_GROUPED = r"^[-+]?[1-9][0-9]{0,2}(G[0-9]{3})+(D[0-9]*)?$"  # G groups thousands, D marks decimals
_BLANK = pa.array(["", "-", "na", "n/a", "null", "none"])


def numbers(column: pa.Array) -> Floats:
    """NaN for a cell that is no number. Decimal commas, thousands and percentages are read."""
    try:
        return _floats(column)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        text = pc.replace_substring(texts(column), "\N{MINUS SIGN}", "-")
    percent = _mask(pc.ends_with(text, "%"))
    text = pc.replace_substring_regex(pc.utf8_rtrim(text, "% "), r"(\d)[\p{Zs}'](\d{3})", r"\1\2")
    if _mask(pc.match_substring(text, ",")).any():
        text = _with_points(text)
    values = _floats(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None))
    return np.where(percent, values / 100, values)


def texts(column: pa.Array) -> pa.Array:
    """Trimmed text, "" for a cell that is empty."""
    if pa.types.is_nested(column.type):
        return pa.repeat("", len(column))
    return pc.utf8_trim_whitespace(column.cast(pa.large_string()).fill_null(""))


def blank(column: pa.Array) -> Mask:
    """Cells that say that there is no value."""
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return _mask(column.is_null(nan_is_null=True))
    return _mask(pc.is_in(pc.utf8_lower(texts(column)), _BLANK))


def flags(column: pa.Array) -> Mask:
    return _mask(pc.is_in(pc.utf8_lower(texts(column)), pa.array(["1", "1.0", "true", "yes"])))


def matching(column: pa.Array, pattern: str) -> Mask:
    return _mask(pc.match_substring_regex(column, pattern))


def coded(column: pa.Array) -> tuple[Ints, list[str]]:
    """Each cell's position among the distinct texts, and those."""
    encoded = texts(column).dictionary_encode()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def decimals(values: Floats, digits: int) -> pa.Array:
    """Numbers as text, with a decimal point and no trailing zeros."""
    return pa.array(values.round(digits) + 0.0).cast(pa.string())


def joined(*parts: pa.Array | str, by: str = "") -> pa.Array:
    """The parts side by side, row by row."""
    return pc.binary_join_element_wise(*parts, by)


def by_photo(lines: pa.Array, photo: Ints, photos: int) -> list[str]:
    """The lines of each photo as one text. Rows are in the order of their photos."""
    offsets = np.searchsorted(photo, np.arange(photos + 1))
    return pc.binary_join(pa.LargeListArray.from_arrays(offsets, lines), "").to_pylist()


def _with_points(text: pa.Array) -> pa.Array:
    """`1,234` is a thousand only in a column whose other cells have decimal points."""

    def grouped(group: str, decimal: str) -> Mask:
        return matching(text, _GROUPED.replace("G", f"[{group}]").replace("D", f"[{decimal}]"))

    by_comma, by_point = grouped(",", "."), grouped(".", ",")
    comma = (matching(text, r"^[-+0-9.]*,[0-9]+([eE][-+]?[0-9]+)?$") & ~by_comma).any()
    point = (matching(text, r"^[-+0-9,]*\.[0-9]+$") & ~by_point).any()
    if point and not comma:
        return pc.if_else(by_comma, pc.replace_substring(text, ",", ""), text)
    if comma and not point:
        text = pc.if_else(by_point, pc.replace_substring(text, ".", ""), text)
    return pc.replace_substring(text, ",", ".")


def _floats(column: pa.Array) -> Floats:
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _mask(column: pa.Array) -> Mask:
    return column.to_numpy(zero_copy_only=False)
