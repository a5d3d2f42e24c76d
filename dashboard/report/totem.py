"""The class that best fits a group of owners, with a picture or a quotation for each of them."""

import numpy as np

from boxaudit.audit import Audit
from boxaudit.boxes import Ints
from boxaudit.people import exhibits, totems
from boxaudit.review.filter import Filter
from boxaudit.wording import count
from dashboard.panels.people.inquiry import Inquiry
from dashboard.report.album import Album
from dashboard.report.section import Section, section
from dashboard.tiles import Tile, box_tiles
from dashboard.view import View

_RANKED, _MEMBERS, _NAMED = 6, 16, 12
_SOURCES = {
    "captions": "captions",
    "detections": "detections",
    "reviewed": "reviewed boxes",
    "truth": "the truth",
}


def totem(audit: Audit, size: int, album: Album) -> Section | None:
    if len(audit.dataset.owners) < 2 or not (inquiries := _inquiries(audit, size)):
        return None
    inquiry, other = inquiries[0], inquiries[-1]
    ranking, evidence = inquiry.ranking, inquiry.evidence
    best = ranking.iloc[0]
    label = audit.state().label_index(best["label"])
    members = totems.members(evidence, label).sort_values("owner")[:_MEMBERS]
    tiles = _exhibits(inquiry, label, members["owner"].to_numpy())
    pictures = dict(zip(tiles, album.show(list(tiles.values())), strict=True))
    fits = "The best fit" if not best["off"] else "No class fits exactly. The nearest"
    names = ", ".join(best["owners"][:_NAMED]) + ", …" * (len(best["owners"]) > _NAMED)
    finding = f"{fits} for a group of {count(size, 'owner')} is {best['label']}: {names}."
    findings = [f"{finding} {best['reason']}"]
    if (rival := other.ranking.iloc[0])["label"] != best["label"]:
        findings.append(f"By {_named(other)}, {rival['label']} would lead. {rival['reason']}")
    return section(
        "totem",
        "The totem",
        findings,
        size=size,
        owners=evidence.owners,
        sources=_named(inquiry),
        ranking=ranking[:_RANKED].to_dict("records"),
        members=[
            cell | {"picture": pictures.get(cell["owner"])} for cell in members.to_dict("records")
        ],
        captions=audit.dataset.photos["caption"].array,
        reference_url=album.reference(best["label"]),
    )


def _inquiries(audit: Audit, size: int) -> list[Inquiry]:
    """The People page's first evidence and, short of truth, reviewed boxes alone: best fit first.

    One stray word in a caption can give the true totem an owner too many.
    """
    sources = ["", "reviewed"] if audit.dataset.truth is None else [""]
    views = (View({"size": totems.checked_size(size), "source": source}) for source in sources)
    found = [inquiry for view in views if len((inquiry := Inquiry(audit, view)).ranking)]
    return sorted(found, key=lambda i: (i.ranking["off"].iat[0], -i.ranking["weakest"].iat[0]))


def _named(inquiry: Inquiry) -> str:
    return " and ".join(_SOURCES[source] for source in inquiry.sources)


def _exhibits(inquiry: Inquiry, label: int, owners: Ints) -> dict[int, Tile]:
    """Each owner's best: a checked box, or else a detection, or else a photo that names it."""
    audit, state = inquiry.audit, inquiry.audit.state()
    said, owner = audit.parts.people.mentions(state), audit.dataset.photo_owner
    found = exhibits.behind(state, said, inquiry.sources, Filter(), np.array([label]), owners)
    tiles = [Tile(photo) for photo in found.mentions["photo"][: len(owners)].tolist()]
    for boxes in (audit.dataset.detections[found.detections], found.boxes):
        tiles += box_tiles(state, boxes[np.unique(owner[boxes.photo], return_index=True)[1]])
    return {int(owner[tile.photo]): tile for tile in tiles}
