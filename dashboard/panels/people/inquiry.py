"""What the People page is asked, read from the URL once for all its panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from boxaudit.audit import Audit
from boxaudit.boxes import Ints
from boxaudit.people.evidence import SOURCES, Evidence
from boxaudit.people.network import Network
from dashboard.view import View, query

PICK = "has"
EVIDENCE = ("source", "score")
RANKING = (*EVIDENCE, "size")
FOCUS = ("pick", "of", "label", "owner")

GROUP_SIZE, LARGEST_GROUP = 8, 100_000
COMMON = {"80": "Hide what over 80% have", "50": "Hide what over 50% have"}
COMMON |= {"30": "Hide what over 30% have", "100": "Hide nothing"}

_LINK = query(label=None, owner=None, pick=PICK, of="")


def link(label: str | None = None, owners: Sequence[str] = ()) -> str:
    """Where a mark leads: to a class, to owners, or to that class among those owners."""
    return _LINK + ",".join(map(_escaped, [label or "", *owners]))


@lru_cache(maxsize=4096)
def _escaped(name: str) -> str:
    """Once so that commas can part the names, and once more for the URL."""
    return quote(quote(name, safe=""), safe="")


@dataclass(frozen=True)
class Inquiry:
    audit: Audit
    view: View

    @cached_property
    def available(self) -> tuple[str, ...]:
        """The sources that this data set has."""
        dataset = self.audit.dataset
        has = {
            "captions": len(dataset.texts) or (dataset.photos["caption"] != "").any(),
            "detections": len(dataset.detections),
            "reviewed": True,
            "truth": dataset.truth is not None,
        }
        return tuple(name for name in SOURCES if has[name])

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """Those that the URL names, or else the most trustworthy that there are."""
        if named := tuple(s for s in self.available if s in self.view.get("source").split(",")):
            return named
        if "truth" in self.available:
            return ("truth",)
        return tuple(dict.fromkeys([self.available[0], "reviewed"]))

    @property
    def lead_sources(self) -> tuple[str, ...]:
        """Where to look for what the chosen sources lack. The truth is shown only when chosen."""
        return tuple(s for s in self.available if s != "truth" or s in self.sources)

    @property
    def score(self) -> float:
        return self.view.filter.score

    @property
    def size(self) -> int:
        return self.view.whole("size", GROUP_SIZE, 1, LARGEST_GROUP)

    @property
    def common(self) -> float:
        return int(self.view.choice("common", COMMON)) / 100

    @property
    def least(self) -> int:
        """How many classes two owners must share to be joined."""
        return self.view.whole("least", 1, 1)

    @cached_property
    def evidence(self) -> Evidence:
        return self.audit.parts.people.evidence(self.sources, self.score)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return self.audit.parts.people.totems(self.size, self.sources, self.score)

    @cached_property
    def focus(self) -> tuple[str | None, tuple[str, ...]]:
        """The chosen class and owners. With neither, the best totem."""
        picked, chosen = self.view.get("pick") == PICK, self.view.filter
        label, *owners = map(unquote, (self.view.get("of") if picked else "").split(","))
        label, owners = chosen.label or label, [chosen.owner] if chosen.owner else owners
        if not (label or owners) and len(self.ranking):
            label = self.ranking["label"].iloc[0]
        return label or None, tuple(dict.fromkeys(owners))

    @cached_property
    def lit(self) -> tuple[Ints, Ints]:
        """Owners and classes: a class with its owners, or owners with what they share."""
        label, names = self.focus
        owners = self.evidence.positions(names)
        if label is not None:
            position = self.audit.state().label_index(label)
            return owners if names else self.evidence.owners_of(position), np.array([position])
        return owners, self.evidence.shared_by(owners) if names else owners

    @cached_property
    def network(self) -> Network:
        label, owners = self.focus
        return self.audit.parts.people.network(
            self.size, self.sources, self.score, common=self.common, label=label, owners=owners
        )
