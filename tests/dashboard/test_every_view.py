"""Every panel answers, with content or a clear refusal, whatever the data and the address."""

import numpy as np
import pytest

import boxaudit
from dashboard.factory import create_site
from tests.builders import audit_of, make_dataset
from tests.servers import DEMO, DEMO_TRUTH

CAT = ("a/1.jpg", "cat", (0, 0, 10, 10))
MADE = {
    "one detection": make_dataset([(*CAT, 0.9)]),
    "only photos": make_dataset(images=["1.jpg", "2.jpg"]),
    "only truth": make_dataset(truth=[CAT]),
    "no scores": make_dataset([CAT, ("b/2.jpg", "dog", (5, 5, 10, 10))], [CAT]),
    "empty truth": make_dataset([(*CAT, 0.9)], []),
    "flat boxes": make_dataset(
        [("a/1.jpg", "cat", (5, 5, 0, 0), 0.5), ("a/1.jpg", "cat", (150, 5, 9, 9), 0.5)], [CAT]
    ),
}
NONSENSE = ("no such thing", "-1", "1e30,2,3,4,5,6", "nan")


def views(site, audit):
    label = next(iter(audit.labels), "")
    yield from ({}, {"score": "1"}, {"label": label}, {"verdict": "rejected"})
    yield from ({"owner": owner, "points": "detection"} for owner in audit.dataset.owners[:1])
    followers = [*site.drawings.values(), *(follower for _, follower in site.fragments.values())]
    names = {name for follower in followers for name in follower.follows} | {"ids", "width"}
    for value in NONSENSE:
        yield dict.fromkeys(
            names - {"label", "owner", "verdict", "concept", "pick", "score"}, value
        )
    yield {"label": "no such class"}


def failures(site, audit):
    client = site.app.server.test_client()
    headers = {"Authorization": f"Bearer {site.access.token}"}
    asked = []
    for view in views(site, audit):
        asked += [(f"/fragment/{name}", view) for name in site.fragments]
        for output, callback in site.app.callback_map.items():
            first, *_ = callback["inputs"]
            values = [view] if first["id"] in site.drawings else []
            if first["id"] == "route":
                values = [{"page": page, "view": view} for page in site.pages]
            parts = [part.split(".") for part in output.strip(".").split("...")]
            for value in values if "callback" in callback else []:
                outputs = [{"id": id, "property": name} for id, name in parts]
                body = {
                    "output": output,
                    "inputs": [first | {"value": value}],
                    "changedPropIds": [],
                }
                body["outputs"] = outputs if output.startswith("..") else outputs[0]
                asked.append(("/_dash-update-component", body))
    asked += [
        ("/fragment/grid", {"pick": p, "of": of}) for p in site.picks for of in ("", "0", *NONSENSE)
    ]
    return [
        (path, body)
        for path, body in asked
        if client.post(path, json=body, headers=headers).status_code >= 500
    ]


def check(audit):
    site = create_site(audit)
    assert failures(site, audit) == []
    ids = audit.detections["id"]
    audit.reject(ids[np.arange(len(ids)) % 9 == 0])
    audit.add(audit.images["image"][0], "new class", (1, 1, 5, 5))
    audit.mark_done(audit.images["image"][0])
    assert failures(site, audit) == []


@pytest.mark.parametrize("name", MADE)
def test_on_the_least_data(name, workspace):
    audit = audit_of(MADE[name], workspace)
    audit.index()
    check(audit)


@pytest.mark.parametrize("truth", [None, DEMO_TRUTH], ids=["without truth", "with truth"])
def test_on_the_demo(indexed, truth):
    audit = boxaudit.open(DEMO, truth=truth, workspace=indexed)
    audit.index()
    check(audit)
