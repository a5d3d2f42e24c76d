"""The one way from a browser to the log, and the way back for what others have decided."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import msgspec
from flask import Response, jsonify, request

from boxaudit import limits
from boxaudit.audit import Audit
from boxaudit.errors import InputError, ReadOnlyError
from boxaudit.review import edits
from boxaudit.review.log import Decision
from boxaudit.review.state import State
from dashboard.access import reviewer_name
from dashboard.site import Site
from dashboard.tiles import marks_of

T = TypeVar("T")


class Item(msgspec.Struct):
    """A tile, or a box in the editor."""

    id: int | None = None
    image: str = ""
    label: str = ""
    box: tuple[float, float, float, float] | None = None
    verdict: str = ""


class Order(msgspec.Struct):
    """What a browser asks to have decided."""

    action: str
    args: dict[str, Any] = {}  # a button's `args`, or a form's fields
    items: list[Item] = []  # the selected tiles
    rest: list[Item] = []  # the other tiles in sight
    request: str | None = None
    seen: int | None = None
    who: str | None = None

    @property
    def ids(self) -> list[int]:
        """The selected boxes. There must be one at least."""
        ids = [item.id for item in self.items if item.id is not None]
        if not ids:
            raise InputError("Select a box first. A whole photo has no verdict: open it instead.")
        return ids

    def arg(self, name: str, kind: type[T], default: Any = msgspec.UNSET) -> T:
        """One of `args`, checked against a type."""
        value = self.args.get(name, default)
        try:
            return msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"The request's {name} is missing or malformed: {error}.") from error


class _Poll(msgspec.Struct):
    seen: int = -1
    ids: list[int] = []


Action = Callable[[Audit, Order], Decision | None]


def wire(site: Site) -> None:
    site.actions.update(_ACTIONS)

    @site.route("decide", methods=["POST"])
    def decide() -> Response:
        audit, order = site.audit(), read_body(Order)
        if audit.reviewer.read_only:
            raise ReadOnlyError("Not saved: this link is read-only.")
        if order.action not in site.actions:
            raise InputError(f"There is no action {order.action!r}.")
        if not (name := order.who or reviewer_name()):
            raise InputError("Give your name first: every decision carries one.")
        if len(order.request or "") > limits.NAME_CHARACTERS or not 0 <= (order.seen or 0) < 2**53:
            raise InputError("The request is malformed.")
        reviewer = audit.by(name, seen=order.seen, request=order.request)
        decision = site.actions[order.action](reviewer, order)
        state = audit.state()
        ids = [item.id for item in (*order.items, *order.rest) if item.id is not None]
        return jsonify(
            decision=decision and decision.number,
            summary=decision and decision.summary,
            revision=state.revision,
            marks=marks_of(state, ids),
        )

    @site.route("poll", methods=["POST"])
    def poll() -> Response:
        audit, asked = site.audit(), read_body(_Poll)
        state, index = audit.state(), audit.parts.index.status()
        return jsonify(
            revision=state.revision,
            marks=marks_of(state, asked.ids) if state.revision != asked.seen else {},
            vocabulary=[len(state.labels), *sorted(state.facts("concept"))],
            index={
                "ready": index.ready,
                "running": index.running,
                "complete": (index.ready and index.backbone) or not index.total,
                "share": index.done / (index.total or 1),
                "sentence": index.sentence,
            },
        )


def read_body(kind: type[T]) -> T:
    """The JSON of the current request, checked against a type."""
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InputError(f"The request is malformed: {error}.") from error


def _split(verdict: str, opposite: str, audit: Audit, order: Order) -> Decision | None:
    """Give the selected tiles a verdict, and the unreviewed ones among the rest its opposite."""
    chosen = [item.id for item in order.items if item.id is not None]
    rest = [i.id for i in order.rest if i.id is not None and i.verdict in ("unreviewed", "unseen")]

    def plan(state: State) -> edits.Edit:
        return edits.judge(state, chosen, verdict) + edits.judge(state, rest, opposite)

    return audit.decide(plan)


def _add(audit: Audit, order: Order) -> Decision | None:
    image, label, box = order.arg("image", str), order.arg("label", str), order.arg("box", list)
    return audit.decide(lambda state: edits.add(state, image, label, box))


def _flag(audit: Audit, order: Order) -> Decision | None:
    subject = order.arg("subject", str)
    return audit.flag(
        order.arg("note", str),
        id=order.arg("id", int) if subject == "box" else None,
        image=order.arg("image", str) if subject == "photo" else None,
        view=order.arg("view", str) if subject == "view" else None,
    )


_ACTIONS: dict[str, Action] = {
    "confirm": lambda audit, order: audit.confirm(order.ids),
    "reject": lambda audit, order: audit.reject(order.ids),
    "restore": lambda audit, order: audit.restore(order.ids),
    "relabel": lambda audit, order: audit.relabel(order.ids, order.arg("label", str)),
    "confirm-reject-rest": partial(_split, "confirmed", "rejected"),
    "reject-confirm-rest": partial(_split, "rejected", "confirmed"),
    "move": lambda audit, order: audit.move(order.ids[0], order.arg("box", list)),
    "add": _add,
    "add-class": lambda audit, order: audit.decide(
        lambda state: edits.add_label(state, order.arg("label", str))
    ),
    "done": lambda audit, order: audit.mark_done(
        order.arg("image", str), order.arg("done", bool, True)
    ),
    "flag": _flag,
    "undo": lambda audit, order: audit.undo(),
    "redo": lambda audit, order: audit.redo(),
}
