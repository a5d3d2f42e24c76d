"""CSV, TSV and Parquet, as people and spreadsheets save them."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from boxaudit import limits
from boxaudit.boxes import Ints
from boxaudit.errors import InputError
from boxaudit.formats import cells
from boxaudit.formats.annotations import require_rows
from boxaudit.formats.files import Files, require_size

SUFFIXES = (".csv", ".tsv", ".parquet")
_DELIMITERS = "\t;|,"  # a comma is the likeliest to be there for another reason
_SAMPLE_CHARACTERS = 2**22
_SAMPLE_ROWS = 60
_LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Header:
    delimiter: str
    names: tuple[str, ...]
    line: int  # on which it ends


@dataclass(frozen=True, eq=False)
class Rows:
    columns: list[pa.Array]
    lines: Ints  # (rows,)
    overlong: list[int]  # lines left out, as they have more cells than the header


def read_table(file: Path, content: bytes | None = None) -> pd.DataFrame:
    """A table with columns of numbers or of text. With `content`, `file` is only its name."""
    if content is None:
        content = Files().read(file, limits.ANNOTATION_FILE_BYTES)
    require_size(file, len(content), limits.ANNOTATION_FILE_BYTES)
    if is_parquet(content):
        return parquet(file, content, limits.TABLE_CELLS).to_pandas()
    text = decoded(file, content)
    header = find_header(text)
    if header is None:
        raise InputError(f"{file} is not a table. Give a header line, then the rows.")
    _require_cells(file, text.count("\n") * len(header.names), limits.TABLE_CELLS)
    rows = parse(file, text, header, range(len(header.names)))
    if rows.overlong:
        raise InputError(
            f"{file}, line {rows.overlong[0]}: there are more cells than in the header. "
            f"Put quotes around text that holds {header.delimiter!r}."
        )
    columns = [cells.texts(column) for column in rows.columns]
    filled = np.array([cells.matching(column, "(?s).") for column in columns])
    kept = [at for at, name in enumerate(header.names) if name or filled[at].any()]
    frame = pd.DataFrame({at: _typed(columns[at].filter(filled.any(axis=0))) for at in kept})
    return frame.set_axis([header.names[at] for at in kept], axis="columns")


def is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1")


def parquet(file: Path, content: bytes, most_cells: int) -> pa.Table:
    """The size is checked first: a small file can unpack to billions of cells."""
    from pyarrow.parquet import ParquetFile

    try:
        opened = ParquetFile(pa.BufferReader(content))
        require_rows(file, opened.metadata.num_rows)
        _require_cells(file, opened.metadata.num_rows * opened.metadata.num_columns, most_cells)
        table = opened.read().replace_schema_metadata()  # pandas would trust its notes there
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{file} cannot be read as Parquet: {cause}") from error
    return table


def decoded(file: Path, content: bytes, errors: str = "strict") -> str:
    """UTF-8 text with plain line ends."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors).read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{file}, line {line}: the text is not UTF-8. Save it as UTF-8."
        ) from error


def find_header(
    text: str, accept: Callable[[Sequence[str]], object] | None = None
) -> Header | None:
    """The first row that `accept` takes, or with none the first that is as full as the rest."""
    samples = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}
    for delimiter in sorted(samples, key=lambda delimiter: -_regularity(samples[delimiter])):
        sample = samples[delimiter]
        if not sample:
            continue
        width = Counter(len(row) for _, row in sample).most_common(1)[0][0]
        filled = np.median([sum(map(bool, row)) for _, row in sample])
        used = max(len(_trimmed(row)) for _, row in sample if len(row) == width)
        for line, row in sample:
            full = len(row) >= used and (sum(map(bool, row)) > filled / 2 or all(row[1:]))
            if accept(row) if accept else full:
                return Header(delimiter, (*row, *[""] * (width - len(row))), line)
    return None


def parse(file: Path, text: str, header: Header, wanted: Sequence[int]) -> Rows:
    """Some columns of the rows under a header, as text. A short row is filled with empty cells."""
    content = (text + "\n").encode()
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))[header.line - 1 :]
    lines = np.flatnonzero(np.diff(ends) > 1) + header.line + 1
    if not len(lines):
        return Rows([pa.array([], pa.string()) for _ in wanted], lines, [])
    uneven: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(at) for at in range(len(header.names))]
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[ends[0] + 1 :]),
            pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pa.csv.ParseOptions(
                delimiter=header.delimiter, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=[names[at] for at in wanted],
            ),
        )
        split = {
            at: next(csv.reader([row], delimiter=header.delimiter)) for at, row in uneven.items()
        }
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(
            f"{file} cannot be read as a table. Look for an unclosed quote."
        ) from error
    for at, row in uneven.items():
        if "\n" in row:
            raise InputError(f"{file}, line {lines[at]}: a quote is not closed.")
    short = {at: row for at, row in split.items() if len(_trimmed(row)) <= len(names)}
    position = np.append(np.delete(np.arange(len(table) + len(uneven)), list(uneven)), list(short))
    order = np.argsort(position)
    columns = [column.combine_chunks() for column in table.columns]
    if short:
        more = ([row[at] if at < len(row) else "" for row in short.values()] for at in wanted)
        pairs = zip(columns, more, strict=True)
        columns = [pa.concat_arrays([even, pa.array(rest)]).take(order) for even, rest in pairs]
    overlong = [int(lines[at]) for at in split if at not in short]
    return Rows(columns, lines[position[order].astype(np.int64)], overlong)


def _sample(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    lines = io.StringIO(text[:_SAMPLE_CHARACTERS])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    with suppress(csv.Error):
        for row in islice(filter(None, reader), _SAMPLE_ROWS):
            if any(stripped := [cell.strip() for cell in row]):
                rows.append((reader.line_num, stripped))
    return rows


def _regularity(sample: list[tuple[int, list[str]]]) -> float:
    """The share of rows that a delimiter cuts into the same number of cells."""
    widths = Counter(len(row) for _, row in sample)
    width, rows = widths.most_common(1)[0] if widths else (0, 0)
    return rows / len(sample) if width > 1 else 0


def _trimmed(row: list[str]) -> list[str]:
    return row[: max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0)]


def _typed(column: pa.Array) -> pd.Series:
    values = cells.numbers(column)
    absent = cells.blank(column) | cells.matching(column, "^(?i:nan|#n/a)$")
    if (np.isnan(values) & ~absent).any() or cells.matching(column, "^0[0-9]+$").any():
        return pd.Series(column, dtype="str").replace("", np.nan)
    whole = (np.abs(values) < _LARGEST_EXACT).all() and (values == values.round()).all()
    return pd.Series(values.astype(np.int64) if whole else values)


def _require_cells(file: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{file} has more than the limit of {limit:,} cells. Use fewer rows.")
