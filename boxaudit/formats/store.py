"""A data set kept in the workspace's cache."""

from boxaudit.cache import Cache
from boxaudit.dataset import Dataset
from boxaudit.formats.source import Source


def recall(source: Source, cache: Cache) -> Dataset | None:
    return None


def remember(dataset: Dataset, cache: Cache) -> None:
    return None
