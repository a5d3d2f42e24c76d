"""Four views of who has what: two networks and two heatmaps."""

from typing import Any

import dash_cytoscape
from dash import ClientsideFunction, Input, Output, dcc, html

from boxaudit.audit import Audit
from boxaudit.people.network import Network
from boxaudit.wording import count
from dashboard import components as ui
from dashboard.figures import heatmaps, networks, style
from dashboard.panels.people.inquiry import FOCUS, RANKING, Inquiry
from dashboard.site import Site
from dashboard.view import View

MAPS = {"objects": "Network", "people": "People", "similarity": "Similarity", "counts": "Counts"}
_ABOUT = {
    "objects": "Owners within, objects around. Thicker is better evidenced; dashed is unchecked.",
    "people": "Owners, joined by the objects that they share. Thicker is more.",
    "similarity": "Cosine similarity of owners' object counts. Groups show as blocks.",
    "counts": "How often each owner shows each object. Like stands beside like.",
}
_NAMED_HIDDEN = 4


def layout() -> html.Section:
    network = dash_cytoscape.Cytoscape(
        id="network",
        layout={"name": "preset", "fit": False},
        style={"width": "100%", "height": "100%"},
        autoRefreshLayout=False,
        autounselectify=True,
        userZoomingEnabled=False,
        userPanningEnabled=False,
        clearOnUnhover=True,
    )
    return ui.panel(
        "map",
        "Who has what",
        html.P(id="map-about", className="panel-about"),
        html.Div([html.Div(network), html.Div(id="heatmap-place")], className="maps"),
        dcc.Store(id="network-data"),
        tools=ui.choice("map", MAPS),
    )


def wire(site: Site) -> None:
    @site.draws(
        Output("map-about", "children"),
        Output("map-finding", "children"),
        Output("network-data", "data"),
        Output("heatmap-place", "children"),
        follows=(*RANKING, *FOCUS, "map", "common", "least"),
    )
    def draw(audit: Audit, view: View) -> Any:
        inquiry, name = Inquiry(audit, view), view.choice("map", MAPS)
        if not inquiry.evidence.owner_counts.any():
            advice = "Nobody has anything by this evidence. Switch more on, or lower the score."
            return _ABOUT[name], "", None, ui.empty(advice)
        network, lit = inquiry.network, inquiry.lit
        if name in ("objects", "people"):
            graph, finding = (
                networks.objects(network, audit.dataset, *lit)
                if name == "objects"
                else networks.people(network, inquiry.least, *lit)
            )
            return _ABOUT[name], _with_omissions(finding, network, hides=True), graph, None
        figure, finding = getattr(heatmaps, name)(network, *lit)
        # Made only when asked for, because Plotly's script takes longer to load than the page.
        chart = dcc.Graph(
            id="heatmap", figure=figure, config=style.CONFIG, responsive=True, className="chart"
        )
        return _ABOUT[name], _with_omissions(finding, network, hides=name == "counts"), None, chart

    site.links("heatmap")
    for function, *inputs in (
        ("draw", Input("network-data", "data")),
        ("hover", Input("network", "mouseoverNodeData")),
        ("follow", Input("network", "tapNodeData")),
        ("follow", Input("network", "tapEdgeData")),
    ):
        site.app.clientside_callback(
            ClientsideFunction("network", function), *inputs, prevent_initial_call=True
        )


def _with_omissions(finding: str, network: Network, *, hides: bool) -> str:
    evidence, hidden = network.evidence, network.common
    if network.is_partial:
        classes = (
            f"{len(network.labels)} of {count(evidence.owner_counts.astype(bool).sum(), 'class')}"
        )
        owners = f"{len(network.owners)} of {count(len(evidence.owners), 'owner')}"
        finding += f" Showing the most relevant part: {owners} and {classes}."
    if hides and len(hidden):
        names = ", ".join(evidence.labels[label] for label in hidden[:_NAMED_HIDDEN])
        more = f" and {len(hidden) - _NAMED_HIDDEN} more" * (len(hidden) > _NAMED_HIDDEN)
        finding += f" Hidden as common: {names}{more}."
    return finding
