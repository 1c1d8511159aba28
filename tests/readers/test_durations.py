import io

import pytest
import xlsxwriter

from tests.service import ask


def timesheet(hours, **options):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["who", "worked"])
        sheet.write_column(1, 0, [f"p{i}" for i in range(len(hours))])
        style = book.add_format({"num_format": "[h]:mm"})
        sheet.write_column(1, 1, [each / 24 for each in hours], style)
    return content.getvalue()


@pytest.mark.parametrize("hours", [[30, 40.5, 50, 48], [8, 20, 30, 40], [0.5, 100, 1450, 2000]])
def test_durations_past_a_day_are_seconds_in_a_workbook_and_in_text(hours):
    text = "worked\n" + "".join(f"{int(h)}:{int(h % 1 * 60):02}:00\n" for h in hours)
    for content in (timesheet(hours), timesheet(hours, date_1904=True), text.encode()):
        answer = ask("describe", content, x="worked")
        assert answer["series"][0]["sum"] == pytest.approx(3600 * sum(hours))
        assert answer["source"]["units"] == {"worked": "seconds"}
