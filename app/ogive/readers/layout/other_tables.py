"""A file that holds several tables is refused until the caller chooses one."""

from collections.abc import Sequence

from ogive.problems import RequestError
from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.profile import Profile, Row
from ogive.readers.layout.years import is_sound


def refuse_table_above(head: Sequence[Row], top: int) -> None:
    """The rows of another table must not be skipped as titles."""
    run = 0
    for row in head[:top]:
        is_figures = any(row) and row[0][:1] != "#" and [*map(cell_type, row)].count("number") > 1
        run = run + 1 if is_figures else 0
        if run == 3:
            raise another_table(top)


def refuse_table_below(head: Sequence[Row], top: int, first_sound: int, profile: Profile) -> None:
    """Nor may they be read as more of this one."""
    after_blank = False
    for i in range(first_sound, len(head) - 1):
        row = head[i]
        if not any(row):
            after_blank = True
        elif after_blank and profile.is_wide(row) and row[0][:1] != "#":
            after_blank = False
            values, words = profile.fit(row)
            is_new = words and not values and list(row) != list(head[top])
            if is_new and any(head[i + 1]) and is_sound(head[i + 1], profile):
                raise another_table(i)


def another_table(row: int) -> RequestError:
    return RequestError(
        "ambiguous-file",
        f"The file seems to hold more than one table: another starts at row {row + 1}. Send "
        f"skip_rows={row} to read that one, or skip_rows=0 with skip_footer to read the first.",
    )
