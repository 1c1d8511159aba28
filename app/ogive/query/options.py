"""The options that choose rows and groups, shared by every statistic that takes data."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ogive.options import Options

Names = Annotated[list[str], Field(min_length=1, max_length=5000)]
Key = str | int | float | bool | None


def _condition(text: str) -> str:
    if "=" not in text or text.partition("=")[0].endswith(("<", ">", "!")):
        raise ValueError("should be written column=value, as it tests only for equality")
    return text


class RowOptions(Options):
    by: Names | None = None
    """Grouping columns: one series for each combination. A missing key is a group of its own."""
    where: list[Annotated[str, AfterValidator(_condition)]] | dict[str, Key | list[Key]] | None = (
        None
    )
    """`column=value`, repeatable: keeps rows that match one of the values for each column named."""
    counts: str | None = None
    """A column of frequencies. The result is that of the expanded data."""
    weights: str | None = None
    """A column of sampling weights. Rescaling them changes nothing."""
    invalid: Literal["error", "drop"] = "error"
    """What to do with a value that is unreadable, infinite or outside a transform's domain."""

    @model_validator(mode="after")
    def _one_kind_of_weight(self) -> Self:
        if self.counts is not None and self.weights is not None:
            raise ValueError("Give counts or weights, not both")
        return self

    def conditions(self) -> tuple[tuple[str, str], ...]:
        """`where` as pairs of a column and a value's text. Empty text stands for a blank cell."""
        if isinstance(self.where, dict):
            return tuple(
                (name, _key_text(value))
                for name, values in self.where.items()
                for value in (values if isinstance(values, list) else [values])
            )
        return tuple([text.partition("=")[::2] for text in self.where]) if self.where else ()

    def key_columns(self) -> list[str]:
        return [*(self.by or ()), *dict(self.conditions())]

    def weight_columns(self) -> list[str]:
        name = self.weights if self.counts is None else self.counts
        return [] if name is None else [name]


def _key_text(value: Key) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
