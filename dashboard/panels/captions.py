"""Captions against predictions: what a caption names and no box shows, and the synonyms."""

from dataclasses import replace
from functools import reduce
from operator import add

from dash import html

from boxaudit.audit import Audit
from boxaudit.errors import InputError
from boxaudit.people import synonyms
from boxaudit.people.mentions import quotes
from boxaudit.review import edits
from boxaudit.review.log import Decision
from dashboard import components as ui
from dashboard.actions import Order
from dashboard.markup import render
from dashboard.pictures import photo_url, reference_urls
from dashboard.site import Site
from dashboard.view import View

_CARDS, _CLASSES, _SUGGESTIONS = 48, 200, 12


def layout(view: View) -> html.Section:
    return ui.panel("captions", "Captions against predictions", ui.fragment("captions"))


def wire(site: Site) -> None:
    site.fragment("captions", follows=("score", "label", "owner", "said"), live=True)(_render)

    @site.action("add-synonym")
    def add_synonym(audit: Audit, order: Order) -> Decision | None:
        label, phrase = order.arg("label", str), order.arg("phrase", str)
        return audit.decide(lambda state: synonyms.add(state, label, phrase))

    @site.action("remove-synonym")
    def remove_synonym(audit: Audit, order: Order) -> Decision | None:
        label, phrase = order.arg("label", str), order.arg("phrase", str)
        return audit.decide(lambda state: synonyms.remove(state, label, phrase))

    site.action("not-there")(not_there)


def not_there(audit: Audit, order: Order) -> Decision | None:
    """Dismiss from each selected photo the class that its caption names."""
    photos = [item for item in order.items if item.id is None]
    if not photos:
        raise InputError("Select a photo that rests on its caption alone. A box can be rejected.")
    return audit.decide(
        lambda state: reduce(add, (edits.dismiss(state, p.image, p.label) for p in photos))
    )


def _render(audit: Audit, view: View) -> str:
    dataset, state, people = audit.dataset, audit.state(), audit.parts.people
    label = view.filter.label
    missed = people.missed(replace(view.filter, label=None))
    classes, photos = missed.classes, missed.photos
    if label is not None:
        photos = photos[photos["label"] == state.label_index(label)]
    start = view.whole("said", high=max(len(photos) - 1, 0)) // _CARDS * _CARDS
    shown = quotes(dataset, photos[start : start + _CARDS])
    names = [state.labels[position] for position in shown["label"]]
    references = {name: reference_urls(dataset, name) for name in {*names, label}}
    cards = shown.assign(
        label=names,
        image=[dataset.images[photo] for photo in shown["photo"]],
        url=[photo_url(dataset, photo, 320) for photo in shown["photo"]],
    )
    return render(
        "find/captions.html",
        has_captions=(dataset.photos["caption"] != "").any(),
        label=label,
        totals=classes[["named", "missed", "maybe"]].sum(),
        classes=classes[:_CLASSES].to_dict("records"),
        more_classes=max(len(classes) - _CLASSES, 0),
        unpredicted=sorted(classes["label"][~classes["predicted"]], key=str.casefold),
        cards=cards.to_dict("records"),
        start=start,
        step=_CARDS,
        total=len(photos),
        references=references,
        synonyms=[phrase for name, phrase in synonyms.synonyms(state) if name == label],
        loose_words=list(people.reading(state).loose_words)[:_SUGGESTIONS],
    )
