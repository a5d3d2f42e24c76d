"""Other words for a class, which reviewers add as decisions."""

from boxaudit.errors import InputError
from boxaudit.review.edits import Edit, checked_text
from boxaudit.review.facts import change, pair_key
from boxaudit.review.state import State

SYNONYM = "synonym"  # key: `pair_key` of the two; value: [class, phrase in lower case]


def synonyms(state: State) -> tuple[tuple[str, str], ...]:
    """Every class and phrase in force, sorted."""
    pairs = (fact.value for fact in state.facts(SYNONYM).values())
    return tuple(sorted((label, phrase) for label, phrase in pairs if label in state.labels))


def add(state: State, label: str, phrase: str) -> Edit:
    state.label_index(label)
    phrase = _plain(phrase)
    if not any(map(str.isalnum, phrase)):
        raise InputError("A synonym needs at least one word.")
    fact = change(SYNONYM, pair_key(label, phrase), [label, phrase])
    known = (label, phrase) in synonyms(state)
    return Edit("add synonym", f"Added “{phrase}” as a word for {label}", [] if known else [fact])


def remove(state: State, label: str, phrase: str) -> Edit:
    phrase = _plain(phrase)
    fact = change(SYNONYM, pair_key(label, phrase), None)
    known = (label, phrase) in synonyms(state)
    summary = f"Removed “{phrase}” as a word for {label}"
    return Edit("remove synonym", summary, [fact] if known else [])


def _plain(phrase: str) -> str:
    return " ".join(checked_text(phrase, "synonym").lower().split())
