from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from ogive.core.models.regression import regress
from ogive.core.models.results import Loss, Model, RegressionFit
from ogive.core.observations import Frame, Variable
from ogive.core.results import Note
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.query.cleaning import Use
from ogive.query.options import Names
from ogive.query.select import Group, select_frames
from ogive.report import Report
from ogive.settings import enforce
from ogive.statistics.fields import Level
from ogive.statistics.new_rows import NewRows, dates_as_numbers, read_new_rows
from ogive.statistics.variables import TwoVariables

_HIGHEST_DEGREE = 20


def _sensible_degree(degree: int) -> int:
    if degree > _HIGHEST_DEGREE:
        raise ValueError(f"should be at most {_HIGHEST_DEGREE}; smooth follows any curve")
    return degree


class Regression(TwoVariables):
    """A linear model: coefficients, bands, residuals, checks of its assumptions and predictions."""

    name = "regression"
    result = RegressionFit
    example = {
        "data": {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [2.1, 3.9, 6.4, 7.7, 10.3, 11.8, 14.1, 16.4]},
        "predict": [10],
    }

    x: Names = ["x"]
    """The predictors, by name or as `column_N`. A column of text is categorical."""
    y: str = "y"
    """The response."""
    categorical: Names | None = None
    """Numeric columns among `x` whose values are to be taken as labels."""
    degree: Annotated[int, Field(ge=1), AfterValidator(_sensible_degree)] = 1
    """The highest power of each numeric predictor, up to 20."""
    intercept: bool = True
    """Whether the model has a constant term."""
    loss: Loss = "squared"
    """`absolute` fits the median, `quantile` the quantile `tau`; `huber` resists outliers in y."""
    tau: Level | None = None
    """The quantile that `loss=quantile` fits. Default: 0.5."""
    covariance: Literal["classical", "hc3"] = "classical"
    """`hc3` gives errors that allow for unequal variances. Unequal `weights` imply it."""
    cluster: str | None = None
    """A column of labels. The errors allow for dependence among rows that share one."""
    level: Level = 0.95
    """The confidence level of intervals and bands."""
    predict: NewRows | None = None
    """Where to predict: an object of columns, or a list for one predictor. `transform` applies."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.tau is not None and self.loss != "quantile":
            raise ValueError("tau needs loss=quantile")
        if self.cluster is not None and self.covariance == "hc3":
            raise ValueError(
                "Give cluster or covariance=hc3, not both: clustered errors are robust"
            )
        return self

    def wanted(self) -> Wanted:
        wanted = super().wanted()
        clusters = [] if self.cluster is None else [self.cluster]
        return wanted._replace(labels=[*wanted.labels, *(self.categorical or ()), *clusters])

    def report(self, table: Table) -> Report:
        if self.predict is None:
            return super().report(table)
        labelled = [table.column(name) for name in self.categorical or ()]
        columns = [table.column(name) for name in self.x]
        predict = dates_as_numbers(self.predict, columns, labelled)
        return TwoVariables.report(self.model_copy(update={"predict": predict}), table)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        enforce("max_model_terms", len(self.x), "terms in the model")
        predictors = [table.column(name) for name in self.x]
        labelled = [table.column(name) for name in self.categorical or ()]
        for column in labelled:
            if column not in predictors:
                detail = f"Column {quoted(column.name)} is in categorical: name it in x as well."
                raise RequestError("invalid-option", detail)
        uses = []
        for name, column in zip(self.x, predictors, strict=True):
            is_labels = column in labelled or column.kind == "text"
            uses.append(Use(name, labels=True) if is_labels else Use(name, self.transform))
        roles = {"x": uses, "y": [Use(self.y, self.y_transform)]}
        if self.cluster is not None:
            roles["cluster"] = [Use(self.cluster, labels=True)]
        return select_frames(table, self, roles)

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], RegressionFit]:
        predict = None
        if self.predict is not None:
            variables = groups[0].data.roles["x"]
            predict = read_new_rows(self.predict, variables, self.transform)
        cells = coefficients = 0
        for group in groups:
            terms = self.intercept + sum(map(self._terms, group.data.roles["x"]))
            enforce("max_model_terms", terms, "terms in the model (one for each level or power)")
            # A model costs at least its square of terms, however few its rows.
            cells += terms * (max(group.data.length, terms) + (len(predict[0]) if predict else 0))
            coefficients += terms
        enforce("max_model_cells", cells, "cells in the model (rows times terms)")
        enforce("max_response_points", coefficients, "coefficients in the response")
        covariance = self.covariance if self.cluster is None else "cluster"
        model = Model(
            self.degree, self.intercept, self.loss, self.tau or 0.5, covariance, self.level
        )
        return partial(regress, model=model, predict=predict, budget=self.max_points)

    def _terms(self, variable: Variable) -> int:
        if variable.levels is None:
            return self.degree
        return int(np.count_nonzero(np.bincount(variable.values.astype(np.int64)))) - self.intercept
