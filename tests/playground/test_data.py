"""What becomes of the user's data, and what the page says when it is out of reach."""

import os
import re

import httpx2
import polars as pl
from playwright.sync_api import expect

from tests.service import running_server

CONTENT = "a,b\n0,0\n1,1\n12,24\n"


def exists(server, identifier):
    return httpx2.get(f"{server}/v1/datasets/{identifier}").is_success


def test_nothing_is_left_that_the_page_cannot_delete(playground, server):
    identifiers = []
    for step in (
        lambda: playground.upload(CONTENT),
        lambda: playground.enter("na", "12"),
        lambda: playground.upload(CONTENT, "second.csv", None),
    ):
        step()
        identifiers.append(playground.dataset())
    assert [exists(server, each) for each in identifiers] == [False, False, True]
    playground.open(server)
    playground.upload(CONTENT, "third.csv", None)
    identifiers.append(playground.dataset())
    playground.press("Delete now")
    expect(playground.page.locator("#empty")).to_be_visible()
    assert "second.csv" in playground.text("#earlier")
    playground.press("Delete")
    expect(playground.page.locator("#earlier")).to_be_hidden()
    assert not any(exists(server, each) for each in identifiers)


def test_data_that_is_gone_is_stored_again_or_asked_for(playground, server, tmp_path):
    def delete():
        assert httpx2.delete(f"{server}/v1/datasets/{playground.dataset()}").status_code == 204

    path = tmp_path / "data.csv"
    path.write_text(CONTENT)
    playground.page.locator("#file").set_input_files(path)
    playground.settle()
    playground.choose("Statistic", "histogram")
    playground.choose("x", "b")
    delete()
    playground.slide("Slide bins", 4)
    assert (playground.numbers("width"), playground.uploads()) == (["6"], 2)
    delete()
    playground.press("Copy")
    expect(playground.page.locator("#copy")).to_have_text("Copied")
    assert exists(server, playground.dataset())
    assert playground.dataset() in playground.page.evaluate("navigator.clipboard.readText()")

    path.write_text(f"{CONTENT}3,48\n")
    os.utime(path, (0, 0))
    playground.enter("na", "-1")
    playground.expect_error("has been changed")
    with playground.page.expect_file_chooser() as chooser:
        playground.press("Choose the file again")
    chooser.value.set_files(path)
    expect(playground.page.locator("#source")).to_contain_text("4 rows")
    playground.settle()
    assert playground.numbers("width") == ["12"]

    delete()
    playground.page.reload()
    playground.expect_error("has expired or was deleted")
    expect(playground.page.locator("#call-card")).to_be_hidden()


def test_a_service_that_stops_can_be_tried_again(playground):
    playground.upload(CONTENT)
    playground.page.route("**/v1/**", lambda route: route.abort("connectionrefused"))
    playground.choose("x", "b")
    playground.expect_error("cannot be reached")
    playground.page.unroute("**/v1/**")
    playground.press("Try again")
    assert (playground.text("#error"), playground.has_chart()) == ("", True)
    assert playground.answer()["series"][0]["column"] == "b"


def test_a_source_is_offered_and_can_be_filtered_but_not_deleted(unopened, tmp_path):
    pl.DataFrame({"ms": range(100), "path": ["/a", "/b"] * 50}).write_parquet(
        tmp_path / "a.parquet"
    )
    with running_server("--source", f"logs={tmp_path}") as process:
        playground = unopened.open(process.url)
        playground.choose("Or one of this service's sources", "logs")
        playground.press(re.compile("^ms number"))
        playground.keep_only("path", "/a")
        playground.page.reload()
        playground.settle()
        assert (playground.numbers("n"), playground.has_chart()) == (["50"], True)
        expect(playground.page.get_by_role("button", name="Delete now")).to_be_hidden()
