"""Which samples the Teach canvas holds: the choice, uploads, and labels to start from."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flask import Response, jsonify, request

from boxaudit.audit import Audit
from boxaudit.boxes import Mask
from boxaudit.errors import InputError, ReadOnlyError
from boxaudit.learning.pictures import Pictures
from boxaudit.learning.teaching.concepts import Concept
from boxaudit.learning.teaching.shelf import Shelf
from boxaudit.learning.teaching.tables import Table
from dashboard.access import has_token
from dashboard.actions import read_body
from dashboard.markup import render
from dashboard.panels.samples import keys_in, kinds, passing
from dashboard.site import Site
from dashboard.view import FILTER, View

SHOWN = ("200", "80", "400")

_BROUGHT = 60  # onto the canvas at once, by a cover or a search for text
_NEEDS_TOKEN = "open the link that Boxaudit printed."


@dataclass(frozen=True)
class Source:
    """One set of samples. These are the fields that a saved concept has beside its examples."""

    samples: str
    label: str | None
    table: str | None

    @classmethod
    def of(cls, audit: Audit, view: View, shelf: Shelf) -> "Source":
        kind = view.choice("samples", _kinds(audit))
        table = view.get("table", next(iter(visible(shelf).files())))
        return cls(
            kind, view.filter.label if kind == "crops" else None, table if kind == "table" else None
        )

    def load(self, audit: Audit, view: View, shelf: Shelf) -> tuple[Pictures | Table, Mask | None]:
        """The samples, and which of them the filter lets onto the canvas."""
        if self.table:
            return visible(shelf).get(self.table), None
        samples = audit.parts.concepts.pictures(self.samples, self.label)
        return samples, passing(audit, view, self.samples)[samples.source]


def visible(shelf: Shelf) -> Shelf:
    """Any user of the machine can visit the open demo, so uploads are for those with a token."""
    return replace(shelf, uploads=has_token())


def is_hidden(concept: Concept, shelf: Shelf) -> bool:
    """A concept on an upload holds the names of its rows, and is as private as they are."""
    return not has_token() and concept.table not in (None, *visible(shelf).files())


def wire(site: Site, shelf: Shelf) -> None:
    follows = (*FILTER, "samples", "table", "shown", "open", "yes", "no", "cover")

    @site.fragment("teach-source", follows=follows, live=True)
    def choices(audit: Audit, view: View) -> str:
        source = Source.of(audit, view, shelf)
        features = None if source.table else audit.parts.index.features()
        try:
            start = _start(audit, view, source, shelf)
        except InputError as error:
            start = {"error": str(error)}
        return render(
            "teach/source.html",
            source=source,
            kinds=_kinds(audit),
            tables=visible(shelf).files(),
            shown=SHOWN,
            read_only=audit.reviewer.read_only,
            about={
                "source": vars(source),
                "view": {name: view.get(name) for name in (*FILTER, "samples", "table", "shown")},
                "version": features and features.key,
                "start": start,
            },
        )

    @site.route("teach/find", methods=["POST"])
    def find() -> Response:
        asked = View(read_body(dict[str, str]))
        table = visible(shelf).get(asked.get("table"))
        rows = table.find(asked.get("text"))
        return jsonify(keys=table.keys[rows[:_BROUGHT]].tolist(), total=len(rows))

    @site.route("teach/tables", methods=["POST"])
    def upload() -> Response:
        if site.audit().reviewer.read_only:
            raise ReadOnlyError("Not saved: this link is read-only.")
        if not has_token():
            raise ReadOnlyError(f"Not saved: to upload a table, {_NEEDS_TOKEN}")
        file = request.files["table"]
        return jsonify(table=shelf.add(file.filename or "", file.read()))


def _kinds(audit: Audit) -> dict[str, str]:
    return kinds(audit) | {"table": "Table"}


def _start(audit: Audit, view: View, source: Source, shelf: Shelf) -> dict[str, Any] | None:
    """The labels that a link brings along: a saved concept's, or the examples of a search."""
    if name := view.get("open"):
        concept = audit.parts.concepts.get(name)
        if is_hidden(concept, shelf):
            raise InputError(f"For concepts on an uploaded table, {_NEEDS_TOKEN}")
        return {"name": name, "labels": [*concept.examples.items()]}
    if source.table or not (view.get("yes") or view.get("no")):
        return None
    labels = {
        str(key): label
        for parameter, label in (("no", -1), ("yes", 1))
        for key in keys_in(audit, view, parameter, source.samples)
    }
    brought = []
    if view.get("cover"):
        forest = audit.parts.browser.forest(source.samples)
        name, node = forest.locate(view.get("cover"))
        rows = forest.trees[name].leaves(node)
        rows = rows[~np.isin(rows, forest.samples.rows_of(labels))]
        brought = forest.samples.keys[forest.representatives(name, rows, _BROUGHT)].tolist()
    return {"labels": [*labels.items()], "brought": [str(key) for key in brought]}
