from tests.service import ask


def test_inspect_shows_how_a_file_was_read():
    text = "Preise\n\nOrt;Preis;Tag\nKöln;1.234,5 €;01.02.2024\n;-;02.02.2024\nNA;bald;\nUlm;2 €;\n"
    answer = ask("inspect", text.encode("cp1252"))
    expected = {"format": "csv", "encoding": "cp1252", "delimiter": ";", "header": True, "rows": 4}
    assert answer["source"].items() >= (expected | {"skipped_above": 2}).items()
    assert answer["source"]["units"] == {"Preis": "€"}
    place, price, day = answer["columns"]
    assert (place["type"], place["missing"]) == ("text", 2)
    assert place["first"] == ["Köln", None, None, "Ulm"]
    assert (price["type"], price["missing"], price["unreadable"]) == ("number", 1, 1)
    assert price["first"] == [1234.5, None, None, 2]
    assert day["type"] == "date"
    assert "date_order" in day["problem"]
    assert [warning["code"] for warning in answer["warnings"]] == ["skipped_rows"]
