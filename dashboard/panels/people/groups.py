"""The totem ranking with its evidence, and the cliques."""

from typing import Any

import numpy as np
import pandas as pd
from dash import html

from boxaudit.audit import Audit
from boxaudit.people import cliques, totems
from boxaudit.people.evidence import closed
from boxaudit.people.mentions import quotes
from dashboard import components as ui
from dashboard.markup import render
from dashboard.panels.people.inquiry import FOCUS, RANKING, Inquiry, link
from dashboard.pictures import reference_urls
from dashboard.site import Site
from dashboard.view import View

LISTS = {"totems": "Totems", "cliques": "Cliques"}
_ROWS, _MEMBERS, _NEAR_MISSES = 50, 24, 6


def layout() -> html.Section:
    return ui.panel("groups", "Groups", ui.fragment("groups"), tools=ui.choice("list", LISTS))


def wire(site: Site) -> None:
    @site.fragment("groups", follows=(*RANKING, *FOCUS, "list", "common", "least"), live=True)
    def groups(audit: Audit, view: View) -> str:
        inquiry = Inquiry(audit, view)
        return _cliques(inquiry) if view.choice("list", LISTS) == "cliques" else _totems(inquiry)


def find_cliques(inquiry: Inquiry, best: int = cliques.BOUND) -> cliques.Cliques:
    """Among the owners shown when nothing is chosen, so that choosing one keeps the list."""
    people, size = inquiry.audit.parts.people, inquiry.size
    network = people.network(size, inquiry.sources, inquiry.score, common=inquiry.common)
    return cliques.find(network, size, least=inquiry.least, best=best)


def _cliques(inquiry: Inquiry) -> str:
    return render(
        "people/cliques.html",
        inquiry=inquiry,
        cliques=find_cliques(inquiry, _ROWS),
        bound=cliques.BOUND,
        link=link,
    )


def _totems(inquiry: Inquiry) -> str:
    ranking, evidence, (label, _) = inquiry.ranking, inquiry.evidence, inquiry.focus
    people = inquiry.audit.parts.people
    shown = ranking[(ranking.index < _ROWS) | (ranking["label"] == label)]
    unowned = [evidence.labels[at] for at in np.flatnonzero(evidence.owner_counts == 0)]
    return render(
        "people/totems.html",
        inquiry=inquiry,
        totems=shown.assign(rank=shown.index + 1).to_dict("records"),
        hunt=None if "truth" in inquiry.sources else people.hunt(inquiry.size),
        rival=_fit_by_review(inquiry),
        unlisted=len(ranking) - len(shown),
        unowned=sorted(unowned, key=str.casefold),
        pictures={name: reference_urls(inquiry.audit.dataset, name) for name in shown["label"]},
        case=label and _case(inquiry, inquiry.lit[1][0]),
        link=link,
    )


def _fit_by_review(inquiry: Inquiry) -> str | None:
    """The class that fits by reviewed boxes alone, which one stray word or detection may hide."""
    if "truth" in inquiry.sources:
        return None
    ranking = inquiry.audit.parts.people.totems(inquiry.size, "reviewed")
    return next(iter(ranking["label"][ranking["off"] == 0]), None)


def _case(inquiry: Inquiry, label: int) -> dict[str, Any]:
    """Who has a class and who nearly has, each with their evidence and their words."""
    audit, evidence = inquiry.audit, inquiry.evidence
    people, state = audit.parts.people, audit.state()
    members = totems.members(evidence, label)
    leads = people.evidence(inquiry.lead_sources)
    near = totems.near_misses(evidence, leads, label)
    said = people.mentions(state)
    said = said[said["label"] == label]
    said = said[~closed(state, said)].sort_values("certain", ascending=False, kind="stable")
    said = said.drop_duplicates("owner")

    def described(cells: pd.DataFrame) -> list[dict[str, Any]]:
        words = quotes(audit.dataset, said[said["owner"].isin(cells["owner"])])
        by_owner = {row["owner"]: row for row in words.to_dict("records")}
        return [
            {**cell, "name": evidence.owners[cell["owner"]], "said": by_owner.get(cell["owner"])}
            for cell in cells.to_dict("records")
        ]

    return {
        "members": described(members[:_MEMBERS]),
        "more_members": max(len(members) - _MEMBERS, 0),
        "near": described(near[:_NEAR_MISSES]),
        "more_near": max(len(near) - _NEAR_MISSES, 0),
    }
