"""What the two pages answer to odd links, odd data and stale previews."""

import html
import io
import json
import re

import pytest
from PIL import Image

import boxaudit
from boxaudit.learning.teaching.concepts import Concept, save
from dashboard.factory import create_site
from dashboard.settings import DataOptions
from tests.builders import audit_of, make_dataset
from tests.servers import DEMO

ODD = ["-1", "1e308", "nan", "0.5", "99999999", "1,2,x", "a:b:c", "<b>", "crops:colour:²", "1,1"]


def poster(audit):
    site = create_site(audit)
    client = site.app.server.test_client()
    return lambda route, **body: client.post(f"/{route}?token={site.access.token}", json=body)


@pytest.fixture
def audit(indexed):
    return boxaudit.open(DEMO, workspace=indexed)


def test_odd_parameters_get_a_page_or_a_plain_refusal(audit):
    post, known = poster(audit), str(audit.detections["id"][0])
    audit.parts.browser.forest("crops")
    browse = ["yes", "no", "like", "like_photo", "at", "from", "seed"]
    names = [*browse, "samples", "table", "shown", "open", "cover", "label"]
    for value in ODD:
        for view in ({"yes": known, name: value} for name in names):
            answers = [post(f"fragment/{part}", **view) for part in ("browse", "teach-source")]
            answers.append(post("teach/layout", view={"shown": "80"} | view, keep=[value]))
            assert {answer.status_code for answer in answers} <= {200, 400}, view
        for pick in ("cover", "matches"):
            assert post("fragment/grid", pick=pick, of=value).status_code in (200, 400)
    assert "from -1" in post("teach/layout", labels=[[known, 7]]).json["error"]


def test_uploads_are_kept_from_a_visitor_of_the_open_demo(audit):
    site = create_site(audit, data=DataOptions(DEMO))
    server, token = site.app.server, {"token": site.access.token}

    def upload(query):
        table = io.BytesIO(b"name,pay\nAnn,1\nBob,2\nCy,4\n"), "salaries.csv"
        return server.test_client().post("/teach/tables", query_string=query, data={"table": table})

    def shown(query):
        client, view = server.test_client(), {"samples": "table", "table": "salaries.csv"}
        asked = [
            ("fragment/teach-source", {"samples": "table"}, "salaries"),
            ("fragment/teach-source", {"open": "rich"}, "Ann"),
            ("fragment/teach-concepts", {}, "salaries"),
            ("teach/layout", {"view": view}, "Ann"),
            ("teach/find", view | {"text": "A"}, "Ann"),
        ]
        found = [
            word in client.post(f"/{route}", query_string=query, json=body).text
            for route, body, word in asked
        ]
        scores = client.get("/teach/scores.csv", query_string=query | {"name": "rich"})
        return {*found, "Ann" in scores.text}

    assert "open the link that Boxaudit printed" in upload({}).json["error"]
    assert not (audit.workspace.folder / "tables").exists()
    assert upload(token).json == {"table": "salaries.csv"}
    concept = Concept("table", {"Ann": -1, "Cy": 1}, table="salaries.csv")
    audit.decide(lambda state: save(state, "rich", concept))
    assert (shown(token), shown({})) == ({True}, {False})
    given = server.test_client().post("/teach/layout", json={"view": {"samples": "table"}})
    assert "brownie" in given.text


def test_the_canvas_gets_small_pictures_and_a_large_one_on_request(audit):
    site = create_site(audit)
    client, token = site.app.server.test_client(), f"token={site.access.token}"
    view = {"samples": "photos"}
    sample = client.post(f"/teach/layout?{token}", json={"view": view}).json["samples"][0]
    small, large = (
        max(Image.open(io.BytesIO(client.get(f"/{sample[name]}&{token}").data)).size)
        for name in ("url", "large")
    )
    assert small <= 112 < large


@pytest.mark.parametrize("photos", [1, 3])
@pytest.mark.parametrize("boxed", [False, True])
def test_a_few_blank_photos_can_be_taught_and_browsed(tmp_path, photos, boxed):
    images = [f"{n}.png" for n in range(photos)]
    truth = [(image, "speck", (10, 10, 20, 20)) for image in images]
    dataset = make_dataset([(*box, 0.5) for box in truth if boxed], truth)
    Image.new("RGB", (100, 100)).save(tmp_path / "blank.png")
    dataset.photos["file"] = str(tmp_path / "blank.png")
    audit = audit_of(dataset, tmp_path / "workspace")
    audit.index()
    audit.parts.browser.forest("crops" if boxed else "photos")
    post = poster(audit)
    assert "Cover 1 of 1" in post("fragment/browse", like=int(audit.truth["id"][0])).json["html"]
    keys = [sample["key"] for sample in post("teach/layout").json["samples"]]
    answer = post("teach/layout", labels=list(zip(keys, [1, -1], strict=False))).json
    assert (len(keys), answer["trained"]) == (photos, photos > 1)
    assert all(abs(sample["model"]) < 0.25 for sample in answer["samples"])


def test_with_no_photo_files_both_pages_say_so(tmp_path):
    audit = audit_of(make_dataset([("a.png", "speck", (1, 1, 5, 5), 0.5)]), tmp_path)
    post = poster(audit)
    assert "file" in post("teach/layout", view={"samples": "crops"}).json["error"]
    assert "file" in post("fragment/browse").text
    assert len(post("teach/layout", view={"samples": "table"}).json["samples"]) == 60


def test_verdicts_are_refused_if_they_are_no_longer_those_previewed(audit):
    post, ids = poster(audit), audit.detections["id"]
    concept = {"samples": "crops", "examples": {str(ids[0]): 1, str(ids[1]): -1}}
    post("decide", action="save-concept", args={"name": "c", "concept": concept})

    def previewed():
        page = post("fragment/teach-verdicts", name="c").json["html"]
        return json.loads(html.unescape(re.search("data-args='(.*?)'", page)[1])) | {"name": "c"}

    stale = previewed()
    audit.confirm(ids[1])
    assert post("decide", action="concept-verdicts", args=stale).status_code == 409
    assert "rejected" not in set(audit.detections["verdict"])
    assert "Rejected" in post("decide", action="concept-verdicts", args=previewed()).json["summary"]
