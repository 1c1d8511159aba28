"""The two usual ways in which a statistic takes its columns: each alone, or x with y."""

from ogive.core.observations import Frame
from ogive.core.results import Note
from ogive.core.sample import Sample
from ogive.data.table import Column, Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.query.binding import bind_keys
from ogive.query.groups import Group
from ogive.query.model import Transform, Use
from ogive.query.options import Names, RowOptions
from ogive.query.select import ExternalTable, select_samples
from ogive.settings import enforce
from ogive.statistics.base import Statistic
from ogive.statistics.fields import OneName


class OneVariable(Statistic[Sample]):
    x: Names | None = None
    """Columns, by name or as `column_N`. Default: every numeric column."""
    transform: Transform | None = None
    """Applied to the values first. Results are in the new units."""

    def wanted(self) -> Wanted:
        return Wanted([*(self.x or ()), *self.weight_columns()], self.key_columns(), not self.x)

    def use(self, column: Column) -> Use:
        return Use(column.name, self.transform)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Sample]]:
        names, groups = self.x or numeric_columns(table, self, notes), []
        for name in names:
            selected = select_samples(table, self, self.use(table.column(name)))
            enforce("max_series", len(names) * len(selected), "series (columns times groups)")
            groups += selected
        return groups


class TwoVariables(Statistic[Frame]):
    x: OneName = ["x"]
    """The column on the horizontal axis, by name or as `column_N`."""
    y: str = "y"
    """The column on the vertical axis."""
    transform: Transform | None = None
    """Applied to x first. Results are in the new units."""
    y_transform: Transform | None = None
    """Applied to y first. Results are in the new units."""

    def wanted(self) -> Wanted:
        return Wanted([*self.x, self.y, *self.weight_columns()], self.key_columns())


def free_columns(table: Table, options: RowOptions) -> list[Column]:
    """The columns that are neither keys nor weights."""
    keys = [key.column for key in bind_keys(table, options)] if options.by else []
    taken = {table.column(name) for name in (*keys, *options.weight_columns())}
    return [column for column in table.columns if column not in taken]


def numeric_columns(table: Table, options: RowOptions, notes: list[Note]) -> list[str]:
    """The columns meant when `x` is not given. One with stray text is left out and noted."""
    free = free_columns(table, options)
    if len(free) == 1:
        return [free[0].name]
    names, refusals = [], []
    for column in free:
        if column.kind not in ("number", "boolean"):
            continue
        try:
            unreadable = None if isinstance(table, ExternalTable) else column.numbers.unreadable
        except RequestError as refusal:
            refusals.append((refusal.kind, refusal.detail))
            notes.append(Note("ambiguous_column", f"A column was left out. {refusal.detail}"))
            continue
        if unreadable is None or options.invalid == "drop":
            names.append(column.name)
        else:
            message = (
                f"Column {quoted(column.name)} was left out: it is mostly numbers, but row "
                f"{unreadable.argmax() + 1} is not one. Send invalid=drop to use the rest of it."
            )
            notes.append(Note("mostly_numeric", message))
    if refusals and not names:
        raise RequestError(*refusals[0])
    if not names:
        stray = "".join(f" {note.message}" for note in notes[-1:] if note.code == "mostly_numeric")
        raise RequestError("no-data", f"The data has no numeric column. Name one with x.{stray}")
    return names
