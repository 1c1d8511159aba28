from collections.abc import Callable
from typing import NamedTuple

from ogive.budget import need_memory
from ogive.core.models.regression import regress
from ogive.core.models.results import RegressionFit
from ogive.core.models.specification import Model, ResponseFamily
from ogive.core.observations import Frame
from ogive.core.results import Floats, Note
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.query.groups import Group
from ogive.query.model import Use
from ogive.query.select import select_frames
from ogive.report import Report
from ogive.settings import enforce
from ogive.statistics.new_rows import Cell, cells_by_column, read_levels, read_numbers
from ogive.statistics.outcomes import as_outcome, find_level, outcome_use, positive_value
from ogive.statistics.predictors import (
    Predictors,
    count_coefficients,
    possible_names,
    read_predictors,
)
from ogive.statistics.regression_options import RegressionOptions

_ADVICE = {
    "binary_response": "For probabilities and odds ratios, send family=binomial.",
    "errors_understated": "Add that slope to random_slopes, or send cluster in place of random.",
    "row_order": "If they are in time order, send covariance=serial; if in groups, send cluster.",
    "serial_dependence": "If the rows are independent after all, send covariance=hc3.",
}


class _Binding(NamedTuple):
    """The options, read against a table."""

    table: Table
    predictors: Predictors
    family: ResponseFamily


class Regression(RegressionOptions):
    """A linear, logistic, Poisson or mixed model: coefficients, tests, bands and predictions."""

    name = "regression"
    result = RegressionFit
    example = {
        "data": {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [2.1, 3.9, 6.4, 7.7, 10.3, 11.8, 14.1, 16.4]},
        "predict": [10],
    }

    _binding: _Binding

    def wanted(self) -> Wanted:
        numbers = [*possible_names(self.x), self.y, self.exposure, *self.weight_columns()]
        labels = [*self.key_columns(), *(self.categorical or ()), self.cluster, self.random]
        return Wanted(list(filter(None, numbers)), list(filter(None, labels)))

    def report(self, table: Table) -> Report:
        labelled = [table.column(name) for name in self.categorical or ()]
        has_no_x = "x" not in self.model_fields_set and not table.has("x")
        is_mean_only = has_no_x and self.random and self.intercept and self.predict is None
        predictors = read_predictors(table, [] if is_mean_only else self.x, labelled)
        for column in labelled:
            predictors.position(column, "categorical")
        is_outcome = table.column(self.y).kind == "text" or self.positive is not None
        family = self.family or ("binomial" if is_outcome else "gaussian")
        if conflict := self.conflict(family):
            detail = f"y is a yes-or-no outcome, so the model is binomial. {conflict}."
            raise RequestError("invalid-option", detail)
        bound = self.model_copy()
        bound._binding = _Binding(table, predictors, family)
        return RegressionOptions.report(bound, table)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        _, predictors, family = self._binding
        notes += predictors.notes
        roles = {
            "x": [
                Use(column.name, None if has_labels else self.transform, labels=has_labels)
                for column, has_labels in zip(predictors.columns, predictors.labelled, strict=True)
            ],
            "y": [
                outcome_use(table, self.y)
                if family == "binomial"
                else Use(self.y, self.y_transform)
            ],
        }
        if self.exposure is not None:
            roles["exposure"] = [Use(self.exposure, domain="exposure")]
        for role, name in ("cluster", self.cluster), ("random", self.random):
            if name is not None:
                roles[role] = [Use(name, labels=True)]
        groups = select_frames(table, self, roles)
        return as_outcome(groups, "y", self.positive, notes) if family == "binomial" else groups

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], RegressionFit]:
        frames = [group.data for group in groups]
        model, predict = self._model(frames[0]), self._new_rows(frames[0])
        for frame in frames if model.family == "poisson" else ():
            _require_not_negative(frame)
        _enforce_size(frames, model, len(predict[0]) if predict else 0)

        def compute(frame: Frame) -> RegressionFit:
            fit = regress(frame, model, predict, self.max_points)
            fit.positive = positive_value(frame, "y") if model.family == "binomial" else None
            return fit

        return compute

    def advice(self, code: str, data: Frame) -> str | None:
        return _ADVICE.get(code)

    def _model(self, frame: Frame) -> Model:
        table, predictors, family = self._binding
        slopes = [
            predictors.position(table.column(n), "random_slopes") for n in self.random_slopes or ()
        ]
        if any(predictors.labelled[k] for k in slopes):
            raise RequestError("invalid-option", "random_slopes takes numeric predictors only.")
        for k, column in enumerate(predictors.columns if self.random else ()):
            if predictors.labelled[k] and column is table.column(self.random or ""):
                raise RequestError("invalid-option", "Name a column in x or as random, not both.")
        return Model(
            family=family,
            degree=self.degree,
            intercept=self.intercept,
            interactions=predictors.interactions,
            references=self._references(frame),
            random_slopes=tuple(dict.fromkeys(slopes)),
            times=tuple(k for k, each in enumerate(predictors.columns) if each.kind == "date"),
            loss=self.loss,
            tau=self.tau or 0.5,
            covariance=self.covariance,
            small_sample=self.small_sample,
            level=self.level,
        )

    def _references(self, frame: Frame) -> dict[int, int]:
        table, predictors, _ = self._binding
        codes = {}
        for name, level in (self.reference or {}).items():
            index = predictors.position(table.column(name), "reference")
            variable = frame.roles["x"][index]
            if variable.levels is None:
                detail = f"Column {quoted(name)} is in reference: name it in categorical as well."
                raise RequestError("invalid-option", detail)
            codes[index] = find_level(level, variable.levels, "reference")
        return codes

    def _new_rows(self, frame: Frame) -> list[Floats] | None:
        """A column for each predictor, and then the log of any exposure, which by default is 1."""
        if self.predict is None:
            return None
        variables, exposures = frame.roles["x"], frame.roles.get("exposure", [])
        defaults: dict[str, list[Cell]] = {each.name: [1.0] for each in exposures}
        names = [each.name for each in (*variables, *exposures)]
        columns = []
        for k, cells in enumerate(cells_by_column(self.predict, names, defaults)):
            column = self._binding.table.column(names[k])
            if k == len(variables):
                columns.append(read_numbers(cells, column, "log", self.timezone))
            elif variables[k].levels is None:
                columns.append(read_numbers(cells, column, self.transform, self.timezone))
            else:
                columns.append(read_levels(cells, variables[k]))
        return columns


def _require_not_negative(frame: Frame) -> None:
    y = frame["y"]
    if len(rows := frame.row_numbers((y.values < 0).nonzero()[0])):
        detail = (
            f"Column {quoted(y.name)}, row {rows[0]}: family=poisson needs values of 0 or more."
        )
        raise RequestError("invalid-value", detail)


def _enforce_size(frames: list[Frame], model: Model, predictions: int) -> None:
    cells = coefficients = largest = 0
    for frame in frames:
        terms = count_coefficients(frame, model)
        enforce("max_model_terms", terms, "terms in the model (one for each level or power)")
        # A model costs at least its square of terms, however few its rows.
        cells += terms * (max(frame.length, terms) + predictions)
        coefficients += terms
        largest = max(largest, terms * frame.length)
    enforce("max_model_cells", cells, "cells in the model (rows times terms)")
    enforce("max_response_points", coefficients, "coefficients in the response")
    need_memory(16 * largest)  # Iterative fits hold the design, and a weighted copy of it.
