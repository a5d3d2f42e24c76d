"""Owners against owners, and owners against classes, ordered so that groups show as blocks."""

from typing import Any

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.people.network import Network
from boxaudit.people.similarity import block_order, cosine
from dashboard.figures import style
from dashboard.figures.style import Figure
from dashboard.panels.people.inquiry import link

_SCALE = [[0, "rgba(43,143,214,0.03)"], [0.5, "rgba(43,143,214,0.35)"], [1, "rgb(24,112,190)"]]
_TICK_CHARACTERS = 18


def similarity(network: Network, owners: Ints, labels: Ints) -> tuple[Figure, str]:
    """Over all classes, hidden or not, with these owners marked; and a line on what it shows."""
    counts = network.evidence.matrix("count", network.owners)
    order = block_order(counts)
    alike, names = cosine(counts[order]), np.array(network.owner_names, object)[order].tolist()
    chosen = np.isin(network.owners[order], owners)
    figure = _heatmap(
        alike,
        (names, chosen),
        (names, chosen),
        links=[[link(None, [row, column]) for column in names] for row in names],
        hovertemplate="%{text}<br>similarity %{z:.5f}<extra></extra>",
        zmax=1,
    )
    others = np.triu(alike, 1)
    if not others.any():
        return figure, "No two owners have anything in common."
    i, j = np.unravel_index(others.argmax(), others.shape)
    return figure, f"{names[i]} and {names[j]} are most alike: {others[i, j]:.2f}."


def counts(network: Network, owners: Ints, labels: Ints) -> tuple[Figure, str]:
    """The count matrix, with these owners and classes marked; and a line on what it shows."""
    if not len(network.labels):
        return style.empty("Every object is hidden as common."), ""
    table = network.matrix("count")
    rows, columns = block_order(table), block_order(table.T)
    table = table[rows][:, columns]
    names = np.array(network.owner_names, object)[rows].tolist()
    classes = np.array(network.label_names, object)[columns].tolist()
    figure = _heatmap(
        table,
        (names, np.isin(network.owners[rows], owners)),
        (classes, np.isin(network.labels[columns], labels)),
        links=[[link(label, [name]) for label in classes] for name in names],
        hovertemplate="%{text}<br>count %{z}<extra></extra>",
        # One owner's hoard would leave every other cell pale.
        zmax=max(np.quantile(table[table > 0], 0.95), 2),
        colorscale=[[0, "rgba(43,143,214,0.03)"], [1e-6, "rgba(43,143,214,0.2)"], _SCALE[-1]],
    )
    i, j = np.unravel_index(table.argmax(), table.shape)
    return figure, f"The most is {classes[j]} of {names[i]}: {table[i, j]:,.0f}."


def _heatmap(
    values: Floats,
    rows: tuple[list[str], Mask],
    columns: tuple[list[str], Mask],
    *,
    links: list[list[str]],
    **options: Any,
) -> Figure:
    down, across = ([style.text(name) for name in names] for names, _ in (rows, columns))
    trace = {
        "type": "heatmap",
        "z": values.round(5).tolist(),
        "text": [[f"{row} · {column}" for column in across] for row in down],
        "customdata": links,
        "zmin": 0,
        "xgap": 1,
        "ygap": 1,
        "colorscale": _SCALE,
        "colorbar": {"thickness": 8, "len": 0.4, "outlinewidth": 0, "xpad": 4},
    }
    y, x = np.nonzero(np.outer(rows[1], columns[1]))
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "marker": {"color": style.ORANGE, "size": 5, "line": {"width": 0.5, "color": "#000"}},
        "hoverinfo": "skip",
    }
    return style.figure(
        [trace | options, dots],
        xaxis=_axis(*columns, range=[-0.5, len(across) - 0.5], tickangle=-90),
        yaxis=_axis(*rows, range=[len(down) - 0.5, -0.5]),
    )


def _axis(names: list[str], chosen: Mask, **options: Any) -> dict[str, Any]:
    ticks = [
        style.text(name[:_TICK_CHARACTERS] + "…" * (len(name) > _TICK_CHARACTERS)) for name in names
    ]
    return style.axis(
        tickvals=list(range(len(names))),
        ticktext=[f"<b>{tick}</b>" if on else tick for tick, on in zip(ticks, chosen, strict=True)],
        tickfont={"size": 9 if len(names) > 30 else 11},
        ticks="",
        showgrid=False,
        **options,
    )
