"""A table's columns as numbers to learn from: amounts, categories and words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.boxes import Floats

_MOST_CATEGORIES = 20  # a column with more values than this, of several words, is free text
_MOSTLY_NUMBERS = 0.8
_LONG_TAIL = 1.0  # skewness
_FARTHEST = 5  # standard deviations
_TEXT_VARIANCE = 3.0  # free text says about as much as three other columns


@dataclass(frozen=True)
class Encoded:
    """One column as k centred dimensions. An empty cell is the average: it says nothing."""

    values: Floats  # (rows, k) float32
    terms: list[str]  # (k,) the category or word of each dimension; "" for an amount


def cleaned(column: pd.Series) -> pd.Series:
    """A column of numbers with a few stray words, such as #DIV/0!, as numbers and empty cells."""
    if not pd.api.types.is_string_dtype(column.dropna()):
        return column
    numeric = pd.to_numeric(column.dropna().head(1000), errors="coerce").notna().mean()
    if not numeric >= _MOSTLY_NUMBERS:
        return column
    numbers = pd.to_numeric(column, errors="coerce")
    # Text that is all numbers was kept as text on purpose: ids with leading zeros, say.
    return numbers if numbers.count() < column.count() else column


def encode(column: pd.Series, most: int) -> Encoded:
    """At most `most` dimensions, and none for a column that cannot tell rows apart."""
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (column - column.min()).dt.total_seconds()
    if pd.api.types.is_numeric_dtype(column):
        return _scaled(_amounts(column.to_numpy(float, na_value=np.nan))[:, None], [""], 1)
    text = column.astype("str").str.normalize("NFKC").str.strip(" .\t").str.casefold()
    text = text.replace("", np.nan)
    counts = text.value_counts()
    repeated = counts[counts > 1]
    mostly_repeats = repeated.sum() > 0.5 * counts.sum()
    short = text.head(1000).str.count(" ").mean() < 3
    if mostly_repeats and (short or len(counts) <= _MOST_CATEGORIES):
        terms = repeated.index[:most]
        values = (terms.get_indexer(text)[:, None] == np.arange(len(terms))).astype(np.float32)
        values[text.isna().to_numpy()] = np.nan
        return _scaled(values, terms.tolist(), 1)
    return _words(text, most)


def _amounts(values: Floats) -> Floats:
    """In standard deviations, with long tails drawn in so that no few rows decide all."""
    known = np.isfinite(values)
    result = np.full(len(values), np.nan, np.float32)
    if known.any() and (amounts := values[known]).min() < amounts.max():
        amounts = amounts / np.abs(amounts).max()
        amounts -= amounts.min()
        if (_standard(amounts) ** 3).mean() > _LONG_TAIL:
            amounts = np.sqrt(amounts)
        result[known] = _standard(amounts).clip(-_FARTHEST, _FARTHEST)
    return result


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()


def _words(text: pd.Series, most: int) -> Encoded:
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(min_df=2, max_features=most, sublinear_tf=True, dtype=np.float32)
    try:
        values = counter.fit_transform(text.fillna("")).toarray()
    except ValueError:  # no word comes twice
        return Encoded(np.empty((len(text), 0), np.float32), [])
    values[text.isna().to_numpy()] = np.nan
    return _scaled(values, counter.get_feature_names_out().tolist(), _TEXT_VARIANCE)


def _scaled(values: Floats, terms: list[str], variance: float) -> Encoded:
    """Centre the dimensions, fill in NaN, and give them this much variance in all."""
    known = ~np.isnan(values[:, 0])
    if known.any():
        values = values - values[known].mean(axis=0)
    values[~known] = 0
    total = float(np.square(values).sum()) / max(known.sum(), 1)
    if total < 1e-9:
        return Encoded(values[:, :0], [])
    return Encoded(values * np.float32(np.sqrt(variance / total)), terms)
