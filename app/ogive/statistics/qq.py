from collections.abc import Callable
from typing import Self

from pydantic import model_validator

from ogive.core.families.base import Family
from ogive.core.families.catalogue import FAMILIES, FamilyName
from ogive.core.fitting.estimator import Estimator, nodes_of
from ogive.core.fitting.qq import Drawing, QQPlot, QQReference, against_model, against_sample
from ogive.core.lazy import lazy
from ogive.core.results import OBSERVATION_POINTS, BandKind, Note, UndefinedError
from ogive.core.sample import Sample
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.query.groups import Group
from ogive.query.model import Transform, Use
from ogive.query.select import select_samples
from ogive.statistics.fields import Level
from ogive.statistics.rounding import RoundingOptions
from ogive.statistics.variables import OneVariable


class GroupWithReference(Group[Sample]):
    """A group for the vertical axis, with the one that it is set against."""

    def __init__(self, group: Group[Sample], reference: Group[Sample]) -> None:
        super().__init__(**vars(group))
        self.reference = reference


class QQ(RoundingOptions, OneVariable):
    """Quantiles against those of a model or of a second sample, with a confidence band."""

    name = "qq"
    result = QQPlot
    example = {"data": [12, 15, 17, 18, 21, 24, 29, 35, 48, 80], "family": "lognormal"}

    family: FamilyName = "normal"
    """The model's family."""
    parameters: dict[str, float] | None = None
    """The model's parameters, as `fit` returns them. Default: fitted by maximum likelihood."""
    y: str | None = None
    """A second sample, for the vertical axis. Then x takes the model's place."""
    y_transform: Transform | None = None
    """Applied to y first."""
    reference: str | None = None
    """A key of the last `by` column. Its group takes the model's place for the other groups."""
    level: Level = 0.95
    """The band's coverage."""
    band: BandKind = "simultaneous"
    """Whether `level` is for all the points at once, or for each against a model that is known."""

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        has_model = self.family != "normal" or self.parameters is not None
        if has_model + (self.y is not None) + (self.reference is not None) > 1:
            raise ValueError("Compare with one thing: a family, y or a reference")
        if self.reference is not None and not self.by:
            raise ValueError("'reference' is a key of a grouping column, so send 'by' too")
        if self.y is not None and len(self.x or ()) > 1:
            raise ValueError("With y, qq takes one column as x")
        if self.y is None and self.y_transform:
            raise ValueError("'y_transform' needs y")
        _ = self.given_model
        return self

    @lazy
    def given_model(self) -> Family | None:
        return None if self.parameters is None else FAMILIES[self.family].given(self.parameters)

    def wanted(self) -> Wanted:
        if self.y is None:
            return super().wanted()
        return Wanted([*(self.x or ["x"]), self.y, *self.weight_columns()], self.key_columns())

    def select(self, table: Table, notes: list[Note]) -> list[Group[Sample]]:
        if self.y is not None:
            horizontal = select_samples(table, self, Use((self.x or ["x"])[0], self.transform))
            vertical = select_samples(table, self, Use(self.y, self.y_transform))
            if self.transform != self.y_transform:
                message = "The axes differ in their units: transform is for x, y_transform for y."
                notes.append(Note("different_transforms", message))
            return list(map(GroupWithReference, vertical, horizontal))
        groups = super().select(table, notes)
        return groups if self.reference is None else _against_key(groups, self.reference)

    def plan(self, groups: list[Group[Sample]]) -> Callable[[Sample], QQPlot]:
        references = {
            each.data: each.reference for each in groups if isinstance(each, GroupWithReference)
        }

        def compare(data: Sample) -> QQPlot:
            other = references[data]
            head = QQReference(other.column, other.key, other.data.n, other.missing, other.dropped)
            return against_sample(data, other.data, head, self._drawing)

        return compare if references else self.compute

    def compute(self, data: Sample) -> QQPlot:
        if given := self.given_model:
            # Only rounding puts a value at the very end of a density.
            rounding = self.rounding(data, without_ties=data.min == given.support[0])
            return against_model(data, given, False, rounding, self._drawing)
        rounding = self.rounding(data)
        estimator = Estimator(FAMILIES[self.family])
        try:
            model = estimator.estimate(nodes_of(data, rounding), rounding.cells).model
        except UndefinedError as why:
            raise UndefinedError(why.code, why.message, family=self.family) from None
        return against_model(data, model, True, rounding, self._drawing)

    def advice(self, code: str, data: Sample) -> str | None:
        return "If it is known, send n and p as 'parameters'." if code == "overdispersed" else None

    @property
    def _drawing(self) -> Drawing:
        return Drawing(self.band, self.level, self.max_points or OBSERVATION_POINTS)


def _against_key(groups: list[Group[Sample]], key: str) -> list[Group[Sample]]:
    """Pairs each group with the one whose last key is `key`, and whose other keys are equal."""
    references, others = {}, []
    for group in groups:
        *outer, last = group.key.values()
        if (last or "") in (key.strip(), key.strip().removesuffix(".0")):
            references[group.column, *outer] = group
        else:
            others.append(((group.column, *outer), group))
    if not references or not others:
        raise RequestError(
            "invalid-option",
            f"{'Every' if references else 'No'} group has the key {quoted(key)}. 'reference' must "
            "be one of two or more keys of the last 'by' column, written as in the data.",
        )
    return [
        GroupWithReference(group, references.get(place) or _empty_reference(group, key))
        for place, group in others
    ]


def _empty_reference(sibling: Group[Sample], key: str) -> Group[Sample]:
    *_, last = sibling.key
    return Group(sibling.column, sibling.key | {last: key or None}, Sample(sibling.data.values[:0]))
