"""The app can be mounted, extended and wrapped like any other FastAPI app."""

import re

from fastapi import APIRouter, HTTPException
from fastapi.testclient import TestClient
from pydantic import BaseModel

from ogive.api import create_app
from ogive.settings import Settings
from tests.service import ROOT

KEY = {"authorization": "Bearer key"}


class Note(BaseModel):
    stars: int


def extended():
    router = APIRouter(prefix="/notes")

    @router.post("")
    def add(note: Note) -> Note:
        if note.stars > 5:
            raise HTTPException(403, "Too many stars.", {"x-limit": "5"})
        return Note(stars=10 // note.stars)

    app = create_app(Settings(api_keys=["key"]))
    app.openapi()  # A route that is added later must still be listed.
    app.include_router(router)
    return TestClient(app, headers=KEY)


def test_an_added_route_gets_the_key_check_and_problems_with_its_own_status():
    client = extended()
    assert client.post("/notes", json={"stars": 5}).json() == {"stars": 2}
    answers = [
        client.post("/notes", json={"stars": 5}, headers={"authorization": ""}),
        client.post("/notes", json={"stars": "many"}),
        client.post("/notes", json={"stars": 6}),
        client.post("/notes", json={"stars": 0}),
    ]
    assert [each.json()["status"] for each in answers] == [401, 422, 403, 500]
    assert answers[1].json()["detail"].startswith("body.stars: ")
    assert (answers[2].json()["detail"], answers[2].headers["x-limit"]) == ("Too many stars.", "5")


def test_an_added_route_is_in_the_document_beside_the_statistics():
    paths = extended().get("/openapi.json").json()["paths"]
    assert "requestBody" in paths["/notes"]["post"]
    assert "requestBody" in paths["/v1/kde"]["post"]


def test_two_apps_keep_their_own_settings_on_the_event_loop_and_on_threads():
    strict, usual = (TestClient(create_app(each)) for each in (Settings(max_bins=5), Settings()))
    for body in b"[1, 2]", b"x\n1\n2\n":
        answers = [each.post("/v1/histogram?bins=6", content=body) for each in (strict, usual)]
        assert [each.status_code for each in answers] == [422, 200]


def test_the_example_in_the_docs_runs():
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/embedding.md").read_text(), re.M | re.S
    )
    names = {}
    exec("\n".join(blocks), names)
    with TestClient(names["app"], headers={"authorization": "Bearer change-me"}) as client:
        described = client.post("/stats/v1/describe", content=b"x\n1\n2\n6\n")
        assert described.json()["series"][0]["mean"] == 3
        assert described.headers["x-team"] == "pricing"
        assert client.get("/stats/teams/pricing").json() == {"name": "pricing"}
        assert client.get(
            client.post("/stats/v1/datasets", json=[1]).headers["location"]
        ).is_success
        assert "'/v1/kde'" in client.get("/stats/v1/kdee").json()["detail"]
        del client.headers["authorization"]
        assert client.get("/stats/teams/pricing").status_code == 401
        for public in "/stats/ping", "/stats/", "/stats/docs", "/stats/docs/assets/swagger-ui.css":
            assert client.get(public).is_success
