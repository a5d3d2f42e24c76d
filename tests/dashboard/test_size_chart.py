"""Where the size chart puts the names of classes."""

import pandas as pd

from dashboard.figures.size import by_class


def test_names_keep_off_each_other_and_inside_the_chart():
    table = pd.DataFrame(
        {
            "label": ["leftmost", "its neighbour", "plain", "rightmost"],
            "size": [1, 1.2, 10, 100],
            "score": [0.5, 0.5, 0.1, 0.9],
            "outlier": [True, True, False, True],
        }
    ).assign(detections=9, score_variance=0.01, unusual=3)
    _, names = by_class(table, in_percent=True)["data"]
    corners = dict(zip(names["text"], names["textposition"], strict=True))
    assert {corners["leftmost"], corners["its neighbour"]} == {"top right", "bottom right"}
    assert corners["rightmost"].endswith("left")
    assert "plain" not in corners
