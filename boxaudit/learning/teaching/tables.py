"""The rows of any table as samples to teach on."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from boxaudit import limits
from boxaudit.boxes import Ints
from boxaudit.errors import InputError
from boxaudit.formats.tables import read_table
from boxaudit.learning.samples import Samples
from boxaudit.learning.teaching.columns import cleaned, encode
from boxaudit.learning.teaching.svm import Labels, Lesson, teach

_NAME_CHARACTERS = 40  # on average; a longer text is something to learn from, not a name
_NAME_SPACES = 3  # on average; a column with fewer is the better name
_NUMBERING = r"(?i)|id|.*[ _]id|index|no\.?|#|row|unnamed: \d+"
_TERMS = 500  # of one column, and fewer in a table so large that they would pass:
_TERM_CELLS = 30_000_000
_LIFT = 2.0


@dataclass(frozen=True, eq=False)
class Table(Samples):
    """A row's key is its name if a column names the rows, else "Row 1", "Row 2" and so on."""

    name: str
    frame: pd.DataFrame  # as it was read
    name_column: str | None
    terms: tuple[str, ...]  # (d,) the category or word of each dimension; "" for an amount

    @classmethod
    def read(cls, file: str | Path, content: bytes | None = None) -> Self:
        """A CSV, TSV or Parquet file. Given its `content`, `file` is only a name."""
        file = Path(file).expanduser()
        return cls.of(read_table(file, content), file.name)

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str = "table") -> Self:
        """A DataFrame. An index of text names the rows."""
        if frame.size > limits.TABLE_CELLS:
            raise InputError(f"{name} has more than {limits.TABLE_CELLS:,} cells. Use fewer rows.")
        if len(frame) < 2:
            raise InputError(f"{name} has fewer than two rows. Give a header, then a row a sample.")
        named = not pd.api.types.is_numeric_dtype(frame.index)
        frame = frame.reset_index(drop=not named, allow_duplicates=True)
        frame.columns = _distinct(pd.Series([str(column) for column in frame.columns]))
        numbering = [column for column in frame if _numbers_rows(frame[column])]
        values = pd.DataFrame({column: cleaned(frame[column]) for column in frame})
        names = [column for column in frame if _names_rows(values[column])]
        names.sort(key=lambda column: frame[column].str.count(" ").mean() >= _NAME_SPACES)
        name_column = next(iter(names + numbering), None)
        learnt = values.drop(columns=[*numbering, *names[:1]])
        if learnt.columns.empty:
            learnt = frame[names]
        texts = learnt.shape[1] - learnt.select_dtypes(["number", "bool"]).shape[1]
        most = int(np.clip(_TERM_CELLS // (len(frame) * max(texts, 1)), 2, _TERMS))
        parts = {c: part for c in learnt if (part := encode(learnt[c], most)).terms}
        if not parts:
            raise InputError(
                f"{name} has nothing to learn from. Add columns of numbers, categories or text."
            )
        # Rows are scaled to one length, so that none counts more for being extreme. A constant
        # dimension keeps a row's distance from the centre, which matters where columns are few.
        lift = np.full((len(frame), 1), _LIFT, np.float32)
        vectors = np.hstack([*(part.values for part in parts.values()), lift])
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        vectors = vectors[:, :-1]
        vectors -= vectors.mean(axis=0)
        length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors).mean())
        return cls(
            _keys(frame, name_column),
            vectors,
            np.full(vectors.shape[1], 1 / length, np.float32),
            tuple(parts),
            np.repeat(np.arange(len(parts)), [len(part.terms) for part in parts.values()]),
            name,
            frame,
            name_column,
            tuple(term for part in parts.values() for term in part.terms),
        )

    def find(self, text: str) -> Ints:
        """The rows that hold a text, in any case: in their names first, then in other cells."""
        columns = self.keys.to_series(), *(c for _, c in self.frame.select_dtypes("str").items())
        found = (column.str.contains(text, case=False, regex=False) for column in columns)
        return pd.unique(np.concatenate([np.flatnonzero(mask) for mask in found]))

    def teach(self, labels: Labels) -> "TableLesson":
        """Learn from rows labelled by name, from -1 (surely negative) to 1 (surely positive)."""
        for key, row in zip(labels, self.rows_of(labels), strict=True):
            if row < 0:
                raise InputError(f"{self.name} has no row {key!r}. Its first is {self.keys[0]!r}.")
        lesson = teach(self, labels)
        lesson.require_trained()
        return TableLesson(self, lesson)


@dataclass(frozen=True)
class TableLesson:
    """A lesson on a table, told in the table's own terms."""

    table: Table
    lesson: Lesson

    @property
    def scores(self) -> pd.DataFrame:
        """By row's name: taught (NaN where unlabelled), confidence (-1 to 1), positive."""
        return self.lesson.scores().set_index(self.table.keys)

    @property
    def annotated(self) -> pd.DataFrame:
        """The table as it was read, with the columns of `scores` after its own."""
        table = pd.concat([self.table.frame, self.lesson.scores()], axis=1)
        return table.set_axis(
            _distinct(table.columns.to_series(index=range(table.shape[1]))), axis=1
        )

    def suggestions(self, n: int = 5) -> list[str]:
        """The names of the rows most worth labelling next."""
        return self.table.keys[self.lesson.suggestions(n)].tolist()

    def leading(self, n: int = 10) -> pd.DataFrame:
        """column, share (of the model), term, positive: the columns that count most.

        `positive` is the side that high values lead to, or else `term`, the column's most telling
        category or word.
        """
        table, shares, direction = self.table, self.lesson.shares(), self.lesson.direction
        groups = np.argsort(-shares, kind="stable")[:n]
        # Of two categories that tell the same, the one that speaks for the concept reads better.
        strength = pd.Series(np.abs(direction) + 0.1 * direction)
        strongest = strength.groupby(table.group).idxmax().to_numpy()[groups]
        return pd.DataFrame(
            {
                "column": [table.groups[group] for group in groups],
                "share": shares[groups],
                "term": [table.terms[dimension] for dimension in strongest],
                "positive": direction[strongest] > 0,
            }
        )


def _names_rows(column: pd.Series) -> bool:
    if not pd.api.types.is_string_dtype(column.dropna()):
        return False
    distinct = column.nunique() >= 0.8 * len(column)
    return distinct and column.astype("str").str.len().mean() <= _NAME_CHARACTERS


def _numbers_rows(column: pd.Series) -> bool:
    numbering = re.fullmatch(_NUMBERING, str(column.name).strip())
    return bool(numbering) and pd.api.types.is_integer_dtype(column) and column.is_unique


def _keys(frame: pd.DataFrame, name_column: str | None) -> pd.Index:
    numbers = "Row " + pd.Series(np.arange(1, len(frame) + 1)).astype("str")
    if name_column is None:
        return pd.Index(numbers)
    return _distinct(
        frame[name_column].astype("str").str.strip().replace("", np.nan).fillna(numbers)
    )


def _distinct(names: pd.Series) -> pd.Index:
    """The second "fox" becomes "fox (2)"."""
    while not names.is_unique:
        repeat = names.groupby(names).cumcount() + 1
        names = names.where(repeat == 1, names + " (" + repeat.astype("str") + ")")
    return pd.Index(names, dtype="str").rename(None)
