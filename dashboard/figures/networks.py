"""Nodes and edges for the two networks. assets/people-network.js seats and styles them."""

import re
import string
from typing import Any

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.dataset import Dataset
from boxaudit.people.network import MOST_CLASSES, Network
from boxaudit.wording import count
from dashboard.panels.people.inquiry import link
from dashboard.pictures import reference_urls

Graph = dict[str, Any]

_MOST_EDGES = 700
_NAME_CHARACTERS = 20
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[_-])")


def objects(network: Network, dataset: Dataset, owners: Ints, labels: Ints) -> tuple[Graph, str]:
    """Owners and classes, with these lit; and a line on what it shows."""
    evidence, names, classes = network.evidence, network.owner_names, network.label_names
    lit_rows, lit_columns = np.isin(network.owners, owners), np.isin(network.labels, labels)
    lit, checked = np.outer(lit_rows, lit_columns), network.matrix("checked") > 0
    pairs, omitted = _strongest(network.weight, lit)
    edges = [
        {
            "source": f"o{network.owners[i]}",
            "target": f"c{network.labels[j]}",
            "width": round(0.6 + 2.6 * (1 - 0.7 ** network.weight[i, j]), 2),
            "checked": bool(checked[i, j]),
            "lit": bool(lit[i, j]),
            "link": link(classes[j], [names[i]]),
        }
        for i, j in pairs
    ]
    # While there is room, a class that nobody has keeps its seat for when somebody does.
    seated = evidence.labels if len(evidence.labels) <= MOST_CLASSES else classes
    seats = sorted(seated, key=str.casefold)
    nodes = [
        {
            "id": f"c{label}",
            "kind": "class",
            "seat": seats.index(name),
            "text": _BREAK.sub("\u200b", _cut(name)),
            "about": f"{name}: {count(evidence.owner_counts[label], 'owner')}",
            "lit": bool(is_lit),
            "link": link(name),
            "picture": next(iter(reference_urls(dataset, name)), None),
        }
        for label, name, is_lit in zip(network.labels, classes, lit_columns, strict=True)
    ]
    graph = {
        "seats": {"owner": len(names), "class": min(len(evidence.labels), MOST_CLASSES)},
        "nodes": nodes + _owners(network, lit_rows),
        "edges": edges,
    }
    ties, sure = network.has.sum(), (network.has & checked).sum()
    checked_part = "all" if sure == ties > 0 else f"{sure:,}"
    return graph, f"{count(ties, 'link')} of owner and object, {checked_part} checked.{omitted}"


def people(network: Network, least: int, owners: Ints, labels: Ints) -> tuple[Graph, str]:
    """Owners who share `least` classes or more, with these lit; and a line on what it shows."""
    names, chosen = network.owner_names, np.isin(network.owners, owners)
    shared = np.triu(network.shared * (network.shared >= least))
    lit = (np.logical_or if len(owners) == 1 else np.logical_and).outer(chosen, chosen)
    pairs, omitted = _strongest(shared, lit)
    most = shared.max()
    edges = [
        {
            "source": f"o{network.owners[i]}",
            "target": f"o{network.owners[j]}",
            "width": round(0.4 + 3 * (shared[i, j] / max(most, 3)) ** 2, 2),
            "checked": True,
            "lit": bool(lit[i, j]),
            "link": link(None, [names[i], names[j]]),
        }
        for i, j in pairs
    ]
    graph = {"seats": {"owner": len(names)}, "nodes": _owners(network, chosen), "edges": edges}
    if not most:
        return graph, f"No two owners share {count(least, 'object')}."
    i, j = np.unravel_index(shared.argmax(), shared.shape)
    joined = count(np.count_nonzero(shared), "pair")
    return graph, f"{joined} joined. {names[i]} and {names[j]} share the most: {most}.{omitted}"


def _short_names(names: list[str]) -> list[str]:
    """Only the numbers, where names differ in nothing else: "Person12" among persons is "12"."""
    stem, *others = {name.rstrip(string.digits) for name in names}
    return [_cut(name if others else name.removeprefix(stem) or name) for name in names]


def _owners(network: Network, lit: Mask) -> list[dict[str, Any]]:
    names = network.owner_names
    return [
        {
            "id": f"o{network.owners[seat]}",
            "kind": "owner",
            "seat": seat,
            "text": text,
            "about": f"{names[seat]}: {count(network.has[seat].sum(), 'object')}",
            "lit": bool(lit[seat]),
            "link": link(None, [names[seat]]),
        }
        for seat, text in enumerate(_short_names(names))
    ]


def _strongest(weight: Floats | Ints, lit: Mask) -> tuple[list[list[int]], str]:
    """The cells to draw as edges, the lit ones first; and a sentence if that is not all."""
    cells = np.argwhere(weight > 0)
    order = np.lexsort((-weight[weight > 0], ~lit[weight > 0]))
    omitted = f" The strongest {_MOST_EDGES} are drawn." * (len(cells) > _MOST_EDGES)
    return cells[np.sort(order[:_MOST_EDGES])].tolist(), omitted


def _cut(name: str) -> str:
    return name if len(name) <= _NAME_CHARACTERS else f"{name[: _NAME_CHARACTERS - 1]}…"
