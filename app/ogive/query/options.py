"""The options that choose rows and groups, shared by every statistic that takes data."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator
from typing_extensions import TypedDict

from ogive.options import Options
from ogive.query.syntax import Value, read_condition, read_key
from ogive.query.times import is_time_zone

Names = Annotated[list[str], Field(min_length=1, max_length=5000)]
Bound = str | int | float | bool

Condition = TypedDict(
    "Condition",
    {"gt": Bound, "gte": Bound, "lt": Bound, "lte": Bound, "not": Value | list[Value]},
    total=False,
)


def _condition(text: str) -> str:
    if not read_condition(text):
        raise ValueError("should be written column=value, or with one of !=, <, <=, > and >=")
    return text


def _known_conditions(where: Any) -> Any:
    """Pydantic's own message would list every form that `where` may take."""
    for given in where.values() if isinstance(where, dict) else ():
        if isinstance(given, dict) and any(
            word not in Condition.__annotations__ or (word != "not" and value is None)
            for word, value in given.items()
        ):
            raise ValueError(
                "a column takes a value, a list of values, or an object with any of gt, gte, lt, "
                "lte and not. Leave out a bound that is open"
            )
    return where


def _time_zone(name: str) -> str:
    if not is_time_zone(name):
        raise ValueError("should be an IANA time zone, such as Europe/Berlin or UTC")
    return name


class RowOptions(Options):
    by: Names | None = None
    """Grouping columns: one series for each combination. `ts:1h` cuts dates into calendar buckets
    (s, m, h, d, w, mo, q, y), `price:100` numbers into equal widths, and `age@18,65` either at
    edges. A missing key is a group of its own."""
    where: (
        list[Annotated[str, AfterValidator(_condition)]]
        | dict[str, Value | list[Value] | Condition]
        | None
    ) = None
    """Conditions on rows, repeatable: `region=North`, `tier!=test`, `status>=500`. Several `=` on
    one column mean any of them; all other conditions must all hold."""
    timezone: Annotated[str, AfterValidator(_time_zone)] = "UTC"
    """The IANA zone of calendar buckets and bins, and of ISO text that has no offset."""
    counts: str | None = None
    """A column of frequencies. The result is that of the expanded data."""
    weights: str | None = None
    """A column of sampling weights. Rescaling them changes nothing."""
    invalid: Literal["error", "drop"] = "error"
    """What to do with a value that is unreadable, infinite or outside a transform's domain."""

    _check_conditions = field_validator("where", mode="before")(_known_conditions)

    @model_validator(mode="after")
    def _one_kind_of_weight(self) -> Self:
        if self.counts is not None and self.weights is not None:
            raise ValueError("Give counts or weights, not both")
        return self

    def key_columns(self) -> list[str]:
        """The columns that `by` and `where` name, in every reading of their text."""
        names = [each.column for text in self.by or () for each in read_key(text)]
        if isinstance(self.where, dict):
            return [*names, *self.where]
        names += [each.column for text in self.where or () for each in read_condition(text)]
        return list(dict.fromkeys(names))

    def weight_columns(self) -> list[str]:
        name = self.weights if self.counts is None else self.counts
        return [] if name is None else [name]
