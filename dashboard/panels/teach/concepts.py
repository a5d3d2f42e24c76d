"""Saved concepts: the list, their scores as a file, and the verdicts that they can give."""

from flask import Response, request

from boxaudit.audit import Audit
from boxaudit.errors import StaleEditError
from boxaudit.learning.teaching import concepts
from boxaudit.learning.teaching.concepts import Concept, Proposal
from boxaudit.learning.teaching.shelf import Shelf
from boxaudit.review.edits import Edit
from boxaudit.review.log import Decision
from boxaudit.review.state import State
from boxaudit.spreadsheet import spreadsheet_csv
from dashboard.actions import Order
from dashboard.downloads import download
from dashboard.markup import render
from dashboard.panels.teach.source import is_hidden, visible
from dashboard.site import Site
from dashboard.tiles import box_tiles, render_tiles
from dashboard.view import FILTER, View

_CHOICES = {
    "give": {"rejected": "Reject", "confirmed": "Confirm"},
    "side": {"negative": "negative", "positive": "positive"},
    "sure": {"0.5": "0.5", "0.75": "0.75", "0.9": "0.9", "0": "0"},
}
_PREVIEW_TILES = 16


def wire(site: Site, shelf: Shelf) -> None:
    @site.fragment("teach-concepts", follows=("concept",), live=True)
    def saved(audit: Audit, view: View) -> str:
        every = audit.parts.concepts.saved()
        return render(
            "teach/concepts.html",
            concepts={name: one for name, one in every.items() if not is_hidden(one, shelf)},
            filtering=view.filter.concept,
        )

    @site.action("save-concept")
    def save(audit: Audit, order: Order) -> Decision | None:
        name, concept = order.arg("name", str), order.arg("concept", Concept)
        # Only the concept that was opened is saved over, so that none is lost to a name.
        replace = name.strip() == order.arg("opened", str, "")
        return audit.decide(lambda state: concepts.save(state, name, concept, replace=replace))

    @site.action("delete-concept")
    def delete(audit: Audit, order: Order) -> Decision | None:
        return audit.decide(lambda state: concepts.delete(state, order.arg("name", str)))

    @site.route("teach/scores.csv")
    def scores() -> Response:
        name, engine = request.args.get("name", ""), site.audit().parts.concepts
        concept = engine.get(name)
        if concept.table is None:
            table = engine.scores(name)
        else:
            table = visible(shelf).get(concept.table).teach(concept.examples).annotated
        return download(spreadsheet_csv(table), f"{name}-scores.csv")

    @site.fragment("teach-verdicts")
    def preview(audit: Audit, view: View) -> str:
        proposal, detections = _proposal(audit, view), audit.dataset.detections
        found = detections[detections.rows_of(proposal.ids)]
        parts = {
            "Least sure": found[:_PREVIEW_TILES],
            "Surest": found[_PREVIEW_TILES:][::-1][:_PREVIEW_TILES],
        }
        filter = {name: view.get(name) for name in FILTER if view.get(name)}
        return render(
            "teach/verdicts.html",
            name=view.get("name"),
            choices=_CHOICES,
            chosen={name: view.choice(name, options) for name, options in _CHOICES.items()},
            filter=filter,
            proposal=proposal,
            parts={
                title: render_tiles(audit.dataset, box_tiles(audit.state(), boxes))
                for title, boxes in parts.items()
                if len(boxes)
            },
        )

    @site.action("concept-verdicts")
    def give(audit: Audit, order: Order) -> Decision | None:
        view = View(order.args)
        proposal = _proposal(audit, view)
        if proposal.digest != view.get("digest"):
            raise StaleEditError("Not saved: the review has changed. Open the preview again.")

        def plan(state: State) -> Edit:
            return concepts.judge(state, proposal, view.choice("give", _CHOICES["give"]))

        return audit.decide(plan)


def _proposal(audit: Audit, view: View) -> Proposal:
    return audit.parts.concepts.propose(
        view.get("name"),
        positive=view.get("side") == "positive",
        sureness=float(view.choice("sure", _CHOICES["sure"])),
        among=audit.select(view.filter),
    )
