"""Which class is shared by a group of a given size, and why we think so."""

import numbers

import numpy as np
import pandas as pd

from boxaudit.errors import InputError
from boxaudit.people.evidence import Evidence, of_label
from boxaudit.wording import count, percent


def checked_size(size: int) -> int:
    if not isinstance(size, numbers.Integral) or size < 1:
        raise InputError(f"A group's size is a whole number from 1 up, not {size!r}.")
    return int(size)


def rank(evidence: Evidence, size: int) -> pd.DataFrame:
    """The classes that somebody has, best first.

    They are sorted by `off` (owners more or fewer than `size`), then by `weakest` (the weight of
    the least evidenced owner), then by `support` (the owners' mean of 1 - 2 ** -weight). `thin`
    counts the owners seen only once. `checked`, `named` and `unreviewed` count sightings, and
    `unreviewed_share` is the share of them that nobody has checked.
    """
    held, labels = evidence.held, np.flatnonzero(evidence.owner_counts)
    owners = evidence.owner_counts[labels]
    starts = owners.cumsum() - owners
    weight, *graded = (held[c].to_numpy() for c in ("weight", "checked", "named", "unreviewed"))
    checked, named, unreviewed = (np.add.reduceat(column, starts) for column in graded)
    names = np.array(evidence.owners, object)[held["owner"].to_numpy()]
    table = pd.DataFrame(
        {
            "label": pd.Index(evidence.labels, dtype="str").take(labels),
            "owners": pd.Series(
                [
                    names[start : start + n].tolist()
                    for start, n in zip(starts, owners, strict=True)
                ],
                dtype=object,
            ),
            "owner_count": owners,
            "off": np.abs(owners - size),
            "weakest": np.minimum.reduceat(weight, starts),
            "support": (np.add.reduceat(1 - np.exp2(-weight), starts) / owners).round(12),
            "thin": np.add.reduceat(sum(graded) == 1, starts, dtype=np.int64),
            "checked": checked,
            "named": named,
            "unreviewed": unreviewed,
            "unreviewed_share": (named + unreviewed) / (checked + named + unreviewed),
        }
    )
    table = table.sort_values(
        ["off", "weakest", "support", "label"],
        ascending=[True, False, False, True],
        ignore_index=True,
    )
    causes = table[["owner_count", "thin", "checked", "named", "unreviewed"]].to_numpy().tolist()
    return table.assign(reason=pd.array([_reason(size, *row) for row in causes], "str"))


def members(evidence: Evidence, label: int) -> pd.DataFrame:
    """The cells of a class's owners, the least evidenced first."""
    return of_label(evidence.held, label).sort_values("weight", kind="stable")


def near_misses(evidence: Evidence, everything: Evidence, label: int) -> pd.DataFrame:
    """The cells of `everything` for those who are not owners by `evidence`, likeliest first."""
    cells = of_label(everything.cells, label)
    others = cells[~np.isin(cells["owner"], evidence.owners_of(label))]
    return others.sort_values(["weight", "candidate"], ascending=False, kind="stable")


def _reason(size: int, owners: int, thin: int, checked: int, named: int, unreviewed: int) -> str:
    gap = f"{abs(owners - size):,} too {'many' if owners > size else 'few'}"
    fit = (
        f"Exactly {count(size, 'owner')}" if owners == size else f"{count(owners, 'owner')}, {gap}"
    )
    depth = f"{thin:,} seen only once" if thin else "each seen at least twice"
    unchecked = " and ".join(["unreviewed detections"] * (unreviewed > 0) + ["words"] * (named > 0))
    if not unchecked:
        footing = "All of the evidence is checked."
    elif not checked:
        footing = f"Rests on {unchecked} alone."
    else:
        share = min(max(1 - checked / (checked + named + unreviewed), 0.01), 0.99)
        footing = f"{percent(share)} rests on {unchecked}."
    return f"{fit}; {depth}. {footing}"
