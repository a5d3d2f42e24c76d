"""What the detector's scores go with: box size, clutter, and the eliminations so far."""

import numpy as np

from boxaudit.analysis.clutter import Clutter
from boxaudit.analysis.correlation import spearman
from boxaudit.analysis.projection import project
from boxaudit.audit import Audit
from boxaudit.wording import count
from dashboard.figures import clutter, projection, size
from dashboard.report.section import Chart, Section, section


def confidence(audit: Audit) -> Section | None:
    dataset, sizes, every = audit.dataset, audit.parts.sizes, audit.select()
    if not len(sizes.rows(every)):
        return None
    table = sizes.by_class(every)
    of_classes = spearman(table["size"].to_numpy(), table["score"].to_numpy())
    of_boxes = sizes.correlation(every).sentence("Larger boxes")
    charts = [
        Chart(
            "Size, by class",
            of_classes.sentence("Larger classes"),
            size.by_class(table, sizes.in_percent),
        ),
        Chart("Size, by detection", of_boxes, size.by_detection(sizes, dataset.detections, every)),
    ]
    findings = [_on_its_own("Box size", of_boxes)]
    if len((cluttered := Clutter.of(dataset, every)).photo):
        of_photos = cluttered.correlation().sentence("Cluttered photos")
        charts.append(Chart("Clutter", of_photos, clutter.by_photo(cluttered, dataset.images)))
        findings.append(_on_its_own("Clutter", of_photos))
    projected = project(audit.state(), every)
    if gone := int(projected.eliminated[-1]):
        first, last = projected.score[[0, -1]]
        left = "none is left" if np.isnan(last) else f"the rest score {last:.4f}"
        moved = f"The mean was {first:.4f}. After {count(gone, 'elimination')}, {left}."
        charts.append(Chart("Projected confidence", moved, projection.line(projected)))
    return section("confidence", "Confidence", findings, charts=charts)


def _on_its_own(subject: str, finding: str) -> str:
    """Away from its chart, a sentence that found no relation must say between what."""
    return finding if " score " in finding else f"{subject} and score. {finding}"
