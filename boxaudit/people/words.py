"""Which classes a piece of English names.

No word is built in for any data set: a class is known by the words of its name, and by the
synonyms that reviewers give it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import simplemma

STOP_WORDS = frozenset(
    """a about above after again against all also always am an and another any anyone are around as
    at away back be because been before being below between both but by can could did do does doing
    done down during each else even ever every everyone everything few for from get got had has have
    having he her here hers him his how i if in into is it its itself just last let like made make
    many may me might more most much must my myself near never next no nor not nothing now of off on
    once one only onto or other our ours out over own quite really same she should so some someone
    something still such than that the their them then there these they thing things this those
    through to today too two under until up upon us very was we well were what when where which
    while who whom whose why will with without would yet you your""".split()  # noqa: SIM905
)
DESCRIBING_WORDS = frozenset(
    """black blue brown gold golden gray green grey lavender orange pink purple red silver violet
    white yellow bright dark light big large little long mini short small tall tiny cold hard hot
    new old soft brass foam glass leather metal paper plastic rubber steel wood wooden
    """.split()  # noqa: SIM905
)
"""These tell "redDie" from "whiteDie", but name a class only as the last word of its name."""

_REACH = 2  # words on either side that can settle which class is meant
_MOST_CANDIDATES = 25  # a word in more names than this, like the "class" of "class17", says nothing
_WORD = re.compile(r"([^\W\d_]+|\d+)(?:['’][^\W\d_]+)?")
_MAYBE_PLURAL = re.compile(r"(s|i|ae?|ice|men|dren|xen|eese|eeth?|people)$")
_PAUSE = re.compile(r"[^\w\s-]|\n")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


class Token(NamedTuple):
    lemma: str
    start: int
    end: int
    phrase: int  # punctuation, and any stop word but "of", starts another


class Mention(NamedTuple):
    label: int
    certain: bool  # false where the words, or their neighbours, fit other classes, or follow "no"
    start: int
    end: int


@lru_cache(maxsize=2**16)
def lemma(word: str) -> str:
    """A lower-case word in the singular. Verbs stay as they are: "rang" names no ring."""
    if word in STOP_WORDS or not _MAYBE_PLURAL.search(word):
        return word
    if word == "leaves":  # which the dictionary takes for a verb
        return "leaf"
    if re.search("[^aeiosu]s$", word) and not simplemma.is_known(word, "en", low_memory=True):
        return word[:-1]  # "hardhats"
    return simplemma.lemmatize(word, "en", low_memory=True).lower()


def tokens(text: str) -> list[Token]:
    found, phrase, end = [], 0, 0
    for match in _WORD.finditer(text):
        word = match[1].lower()
        phrase += bool(_PAUSE.search(text, end, match.start()))
        phrase += word in STOP_WORDS and word != "of"
        found.append(Token(lemma(word), *match.span(), phrase))
        end = match.end()
    return found


def name_words(name: str) -> tuple[str, ...]:
    """The lemmas of a name such as `canadaPencil`, `Hard_hat` or `traffic light`."""
    return tuple(token.lemma for token in tokens(_HUMP.sub(" ", name)))


def is_content(word: str) -> bool:
    """Whether a lemma could name an object."""
    return len(word) > 1 and not word.isdigit() and word not in STOP_WORDS


class Vocabulary:
    """The words for each class. Synonyms are pairs of a position in `labels` and a phrase."""

    def __init__(self, labels: Sequence[str], synonyms: Iterable[tuple[int, str]] = ()) -> None:
        names = [name_words(label) for label in labels]
        self._words = [frozenset(name) for name in names]
        self._named: dict[str, set[int]] = defaultdict(set)
        for label, name in enumerate(names):
            for word in name:
                if is_content(word) and (word not in DESCRIBING_WORDS or word == name[-1]):
                    self._named[word].add(label)
            if len(name) > 1 or not any(map(str.isdigit, name)):  # "minicards", or a lone "can"
                self._named["".join(name)].add(label)
        self._synonyms: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for label, phrase in synonyms:
            self._synonyms[tuple(token.lemma for token in tokens(phrase))].add(label)
        self._lengths = sorted({len(phrase) for phrase in self._synonyms} - {0}, reverse=True)

    def mentions(self, words: Sequence[Token]) -> list[Mention]:
        """One for each class that a text names: its first certain mention, else its first."""
        best: dict[int, Mention] = {}
        matches = list(self._matches(words))
        rivals: dict[int, list[tuple[set[int], int]]] = defaultdict(list)
        for labels, first, last in matches:
            for at in range(first - 1, last + 2):
                if 0 <= at < len(words) and words[at].phrase == words[first].phrase:
                    rivals[at].append((labels, last - first))
        for labels, first, last in matches:
            before = words[first - 1] if first else None
            denied = before and before.lemma == "no" and before.phrase == words[first].phrase
            # Words side by side name one thing: "bird whistle" is not both a bird and a whistle.
            contested = any(
                labels.isdisjoint(others) and length >= last - first
                for at in (first, last)
                for others, length in rivals[at]
            )
            certain = len(labels) == 1 and not denied and not contested
            for label in sorted(labels):
                if label not in best or certain > best[label].certain:
                    best[label] = Mention(label, certain, words[first].start, words[last].end)
        return list(best.values())

    def _matches(self, words: Sequence[Token]) -> Iterator[tuple[set[int], int, int]]:
        """The classes that fit, with the first and last of the words that they fit."""
        lemmas, taken = [word.lemma for word in words], set[int]()
        for length in self._lengths:
            for at in range(len(words) - length + 1):
                labels = self._synonyms.get(tuple(lemmas[at : at + length]))
                if labels and taken.isdisjoint(span := range(at, at + length)):
                    taken.update(span)
                    yield labels, at, span[-1]
        for at, word in enumerate(lemmas):
            if at in taken:
                continue
            joins = at + 1 < len(words) and words[at + 1].phrase == words[at].phrase
            if joins and at + 1 not in taken and (labels := self._named.get(word + lemmas[at + 1])):
                taken.add(at + 1)  # "sun glasses", or the whole of a name of two words
                yield self._best_fit(labels, words, at, at + 1)
            elif (labels := self._named.get(word)) and len(labels) <= _MOST_CANDIDATES:
                yield self._best_fit(labels, words, at, at)

    def _best_fit(
        self, labels: set[int], words: Sequence[Token], first: int, last: int
    ) -> tuple[set[int], int, int]:
        """Those classes with most words of their name nearby: "brown cube dice" is `brownDie`."""
        reach = range(max(first - _REACH, 0), min(last + _REACH + 1, len(words)))
        near = {words[at].lemma: at for at in reach if words[at].phrase == words[first].phrase}
        near |= {words[at].lemma: at for at in (first, last)}
        fits = {label: self._words[label] & near.keys() for label in labels}
        most = max(map(len, fits.values()))
        best = {label for label, fit in fits.items() if len(fit) == most}
        used = [near[word] for label in best for word in fits[label]]
        return best, min([first, *used]), max([last, *used])
