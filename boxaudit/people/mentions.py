"""The classes that captions and free texts name. Texts are read once, and the result is cached."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import pandas as pd

from boxaudit.boxes import Ints
from boxaudit.cache import Arrays, Cache
from boxaudit.dataset import Dataset

_RULES = 4  # raise it when `words` changes, so that cached mentions are made again
_LOOSE_WORDS = 40


@dataclass(frozen=True, eq=False)
class Reading:
    """What the texts say.

    `mentions` has one row for each text and class: `photo` (row, or -1 for a free text), `text`
    (row of `Dataset.texts`, or -1 for a caption), `owner` (position, or -1), `label` (position),
    `certain`, and the `start` and `end` of the words, in characters.
    """

    mentions: pd.DataFrame
    loose_words: dict[str, int]  # common words that name no class, and the texts that use each


def read(
    dataset: Dataset, labels: Sequence[str], synonyms: Sequence[tuple[str, str]], cache: Cache
) -> Reading:
    captioned = np.flatnonzero(dataset.photos["caption"] != "")
    texts = [*dataset.photos["caption"].iloc[captioned].tolist(), *dataset.texts["text"].tolist()]
    if texts:
        key = hashlib.sha256(msgspec.json.encode([_RULES, labels, synonyms, texts])).hexdigest()
        found = cache.get("mentions", key, lambda: _parse(texts, labels, synonyms))
    else:
        found = _arrays([], [])
    source, label, certain, start, end = found["mentions"].T
    free = len(dataset.texts)
    mentions = pd.DataFrame(
        {
            "photo": np.r_[captioned, np.full(free, -1)][source],
            "text": np.r_[np.full(len(captioned), -1), np.arange(free)][source],
            "owner": np.r_[dataset.photo_owner[captioned], text_owners(dataset)][source],
            "label": label,
            "certain": certain.astype(bool),
            "start": start,
            "end": end,
        }
    )
    return Reading(
        mentions, dict(zip(found["words"].tolist(), found["uses"].tolist(), strict=True))
    )


def text_owners(dataset: Dataset) -> Ints:
    """(texts,) position in `owners` of who wrote each free text, or -1."""
    return pd.Index(dataset.owners, dtype="str").get_indexer(pd.Index(dataset.texts["owner"]))


def quotes(dataset: Dataset, mentions: pd.DataFrame) -> pd.DataFrame:
    """A few mentions with their text in three more columns: `before`, `words` and `after`."""
    captions, texts = dataset.photos["caption"], dataset.texts["text"]
    parts = [
        (whole[:start], whole[start:end], whole[end:])
        for photo, text, start, end in mentions[["photo", "text", "start", "end"]].to_numpy()
        for whole in [captions.iat[photo] if photo >= 0 else texts.iat[text]]
    ]
    return mentions.join(pd.DataFrame(parts, mentions.index, ["before", "words", "after"]))


def _parse(
    texts: Sequence[str], labels: Sequence[str], synonyms: Sequence[tuple[str, str]]
) -> Arrays:
    from boxaudit.people import words  # only now, as its dictionary takes 0.2 s to load

    vocabulary = words.Vocabulary(labels, [(labels.index(name), word) for name, word in synonyms])
    rows: list[tuple[int, ...]] = []
    uses: Counter[str] = Counter()
    for source, text in enumerate(texts):
        tokens = words.tokens(text)
        mentions = vocabulary.mentions(tokens)
        rows += [(source, *mention) for mention in mentions]
        if not mentions:
            uses.update({token.lemma for token in tokens})
    loose = [
        (word, n)
        for word, n in sorted(uses.items(), key=lambda item: (-item[1], item[0]))
        if n > 1 and words.is_content(word) and word not in words.DESCRIBING_WORDS
    ]
    return _arrays(rows, loose[:_LOOSE_WORDS])


def _arrays(rows: Sequence[tuple[int, ...]], loose: Sequence[tuple[str, int]]) -> Arrays:
    return {
        "mentions": np.array(rows, np.int64).reshape(-1, 5),
        "words": np.array([word for word, _ in loose], str),
        "uses": np.array([n for _, n in loose], np.int64),
    }
