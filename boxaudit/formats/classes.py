"""Which class each detection is of, where predictions and truth name or number them differently."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np
import pandas as pd

from boxaudit.boxes import Ints, iou
from boxaudit.errors import InputError
from boxaudit.formats import class_lists, coco, text, yolo
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.names import id_key
from boxaudit.formats.source import CLASS_IDS
from boxaudit.wording import count

Meaning = tuple[str | None, ...]
"""The class that each of a run's numbers stands for."""

_COCO_IDS = [n for n in range(1, 91) if n not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
_SAMPLED_BOXES = 1_000
_DECISIVE = 3  # times as many agreeing overlaps as the next best meaning has
_ENOUGH_OVERLAPS = 30


def in_terms_of(
    run: Annotations, truth: Annotations | None, listed: Sequence[str], class_ids: str
) -> Annotations:
    """The run with the truth's class names. Both have the same photos, and boxes in pixels.

    `listed` is a class list that was given for the run. Classes that the truth lacks are kept.
    """
    if not len(run.boxes):
        return run
    known = truth.labels if truth else []
    is_numbered = run.numbered and not class_lists.are_names(run, listed or known)
    if (is_numbered and (listed or known)) or (run.numbered and class_ids):
        run = _named(run, truth, listed, class_ids)
    if truth is None or not known:
        return run
    spelling = {_plain(name): name for name in known} | {name: name for name in known}
    if run.format == coco.RESULTS and not is_numbered:  # its ids are words
        spelling |= zip(map(id_key, truth.label_ids), known, strict=False)
    names = [spelling.get(name) or spelling.get(_plain(name)) for name in run.labels]
    boxes = np.bincount(run.boxes.label, minlength=len(names))
    strangers = {run.labels[at]: int(boxes[at]) for at in run.used_labels() if not names[at]}
    if sum(strangers.values()) == len(run.boxes):
        raise InputError(
            f"No class of {run.path} is a class of the truth: it has {_some(list(strangers))}, and "
            f"the truth has {_some(known)}. Check --predictions, or pass --classes."
        )
    problems = [
        Problem(run.path, 0, f"The truth has no class {name!r}: {count(n, 'detection')}")
        for name, n in strangers.items()
    ]
    if len(truth.boxes) >= _ENOUGH_OVERLAPS and not len(_overlaps(run, truth)[0]):
        doubt = "Hardly any detection lies on a true box. Are the boxes in the same units and form?"
        problems.append(Problem(run.path, 0, doubt))
    labels = [name or own for name, own in zip(names, run.labels, strict=True)]
    return replace(run, labels=labels, numbered=False).reporting(*problems)


def _named(
    run: Annotations, truth: Annotations | None, listed: Sequence[str], class_ids: str
) -> Annotations:
    meanings = _meanings(run, truth, listed)
    why = "as --class-ids says"
    if class_ids and class_ids not in meanings:
        raise InputError(f"--class-ids {class_ids} does not fit these classes. Try 0 or 1.")
    if not class_ids:
        class_ids, why = _settle(run, truth, meanings, bool(listed))
    meaning = meanings[class_ids]
    labels = [name or number for name, number in zip(meaning, run.labels, strict=True)]
    named = replace(run, labels=labels, numbered=False)
    return named.saying(f"Class numbers in {run.path.name} are {CLASS_IDS[class_ids]}, {why}.")


def _meanings(
    run: Annotations, truth: Annotations | None, listed: Sequence[str]
) -> dict[str, Meaning]:
    names = listed or (truth.labels if truth else [])
    numberings: dict[str, Mapping[str, str]] = {}
    if truth and truth.label_ids:
        numberings["truth"] = dict(zip(map(id_key, truth.label_ids), truth.labels, strict=True))
    for start in (0, 1):
        numberings[str(start)] = {str(number): name for number, name in enumerate(names, start)}
    if len(names) == len(_COCO_IDS):
        numberings["coco"] = dict(zip(map(str, _COCO_IDS), names, strict=True))
    return {way: tuple(map(numbering.get, run.labels)) for way, numbering in numberings.items()}


def _settle(
    run: Annotations, truth: Annotations | None, meanings: dict[str, Meaning], listed: bool
) -> tuple[str, str]:
    """A way of numbering, and the reason for it."""
    used = run.used_labels()
    distinct: dict[Meaning, str] = {}
    for way, meaning in meanings.items():
        distinct.setdefault(tuple(meaning[at] for at in used), way)
    ways = [way for meaning, way in distinct.items() if any(meaning)]
    whole = [way for meaning, way in distinct.items() if all(meaning)]
    if run.keyed and "truth" in whole and not listed:
        return "truth", "as in any COCO results"
    is_yolo = run.format == text.FORMAT and (not truth or truth.format in (run.format, yolo.FORMAT))
    number, label = _overlaps(run, truth)
    names = np.array(truth.labels if truth else [], object)[label]
    agreeing = {w: int((np.array(meanings[w], object)[number] == names).sum()) for w in ways}
    best, second = [*sorted(agreeing.values(), reverse=True), 0, 0][:2]
    in_order = listed or (truth and (truth.declared or truth.label_ids or len(truth.labels) == 1))
    if is_yolo and "0" in ways:
        way, why = "0", "as YOLO counts"
    elif len(whole) == 1 and in_order and best <= _DECISIVE * max(agreeing[whole[0]], 1):
        way, why = whole[0], "by their range"
    elif best >= max(_DECISIVE * second, 2):
        way, why = max(ways, key=agreeing.__getitem__), "by where the boxes meet the truth"
    elif run.keyed and "truth" in ways:
        way, why = "truth", "as in any COCO results"
    else:
        way, why = "", ""
    # Numbers that go with true classes, only not with the ones named, are of another class list.
    pairs = pd.Series(label).groupby(number).value_counts()
    consistent = pairs.groupby(level=0).max().sum()
    enough = len(number) >= _ENOUGH_OVERLAPS and len(set(pairs.groupby(level=0).idxmax())) > 1
    misnamed = consistent > 0.7 * len(number) and agreeing.get(way, best) < 0.6 * consistent
    if not ways or (enough and misnamed):
        raise InputError(
            f"The class numbers in {run.path} do not follow the class list. "
            "Pass --classes with the detector's own list, or --class-ids to insist."
        )
    if not way:
        choices = ", ".join(f"{way} ({CLASS_IDS[way]})" for way in ways)
        order = "" if in_order else " The truth gives its classes no order: pass --classes too."
        raise InputError(
            f"The class numbers in {run.path} could mean different classes. "
            f"Pass --class-ids with one of: {choices}.{order}"
        )
    return way, why


def _overlaps(run: Annotations, truth: Annotations | None) -> tuple[Ints, Ints]:
    """For some true boxes: the number of the most confident detection on each, and its class."""
    if truth is None:
        return np.zeros(0, int), np.zeros(0, int)
    sample = truth.boxes[:: max(len(truth.boxes) // _SAMPLED_BOXES, 1)]
    true, row = run.boxes.beside(sample.photo)
    close = iou(sample.xywh[true], run.boxes.xywh[row]) >= 0.5
    true, row = true[close], row[close]
    order = np.argsort(-run.boxes.score[row], kind="stable")
    first = order[np.unique(true[order], return_index=True)[1]]
    return run.boxes.label[row[first]], sample.label[true[first]]


def _plain(name: str) -> str:
    return " ".join(re.sub("[_-]", " ", normalize("NFKC", name).casefold()).split())


def _some(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:3]) + (" and more" if names[3:] else "")
