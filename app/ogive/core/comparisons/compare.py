"""Each level of a factor against the reference: which method serves, and the answer's shape."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from ogive.core.comparisons.arms import Arm, TwoArms, complete_pairs, split_by_level
from ogive.core.comparisons.contrast import Contrast
from ogive.core.comparisons.effects import cohens_h, hedges_g, superiority
from ogive.core.comparisons.estimators import Means
from ogive.core.comparisons.independence import independence_test
from ogive.core.comparisons.means import compare_means, has_unreliable_mean
from ogive.core.comparisons.omnibus import holm, simes, welch_anova
from ogive.core.comparisons.proportions import compare_proportions, compare_totals, is_totals
from ogive.core.comparisons.quantiles import Shifts, compare_quantiles
from ogive.core.comparisons.results import Comparison, Deciles, Measure, null_notes
from ogive.core.deadline import check_deadline
from ogive.core.observations import Frame
from ogive.core.results import Estimate, HypothesisTest, Note, UndefinedError


class Question(NamedTuple):
    reference: int
    """The code of the factor's reference level."""
    measure: Measure
    prob: float | None
    positive: str | None
    level: float
    is_textbook: bool
    """Whether means get Student's t with no allowance for skew."""
    is_corrected: bool
    budget: int
    log_of_base: float | None = None
    """Where x holds logarithms, the natural logarithm of their base."""


def compare(frame: Frame, question: Question) -> list[Comparison | UndefinedError]:
    """The roles are `factor`, and those of an `Arm`."""
    arms = split_by_level(frame)
    known = {"reference": (frame["factor"].levels or [])[question.reference]}
    reference = arms.pop(question.reference, None)
    if reference is None:
        message = "The reference level has no rows here."
        return [
            UndefinedError("no_reference", message, label=arm.label, n=arm.n, **known)
            for arm in arms.values()
        ]
    if not arms:
        raise UndefinedError("one_level", "Only the reference level has rows here.", **known)
    means = Means(frame)
    outcomes: list[Comparison | UndefinedError] = []
    for arm in arms.values():
        check_deadline()
        try:
            outcomes.append(_compare_level(arm, reference, means, question))
        except UndefinedError as why:
            outcomes.append(
                UndefinedError(why.code, why.message, label=arm.label, n=arm.n, **known)
            )
    found = [each for each in outcomes if isinstance(each, Comparison)]
    p_values = np.array([each.p_value for each in found])
    adjusted = holm(p_values) if question.is_corrected else p_values
    if len(arms) > 1:
        omnibus = _omnibus([reference, *arms.values()], means, question) or simes(p_values)
    for each, p_value in zip(found, adjusted.tolist(), strict=True):
        each.adjusted_p_value = p_value
        if len(arms) > 1:
            each.omnibus = omnibus
        each.notes += null_notes(each)
    return outcomes


def _compare_level(arm: Arm, reference: Arm, means: Means, question: Question) -> Comparison:
    notes = []
    both = complete_pairs(arm, reference) if "paired" in arm else TwoArms(arm, reference)
    if unpaired := arm.n + reference.n - 2 * both.level.n if "paired" in arm else 0:
        message = f"Rows with no partner at the other level were left out: {unpaired:,}."
        notes.append(Note("unpaired", message, "n"))
    found = _contrast(both, means, question, notes)
    if question.log_of_base is not None:
        # A ratio of logarithms would change with the unit of the data.
        logs = question.log_of_base * np.array(astuple(found.difference))
        found = found._replace(ratio=Estimate(*np.exp(logs).tolist()))
    probs = np.arange(1, min(question.budget, 9) + 1) / (min(question.budget, 9) + 1)
    if question.measure == "proportion":
        effect_size = cohens_h(found.value, found.reference_value)
        rows, chance = both, Estimate(*((1 + d) / 2 for d in vars(found.difference).values()))
    else:
        rows = TwoArms(*(each.row_ratios for each in both.arms)) if "denominator" in arm else both
        effect_size, chance = hedges_g(rows), superiority(rows, question.level)
    shifts = Shifts(rows, probs)
    here, there = shifts.values
    lower, upper = (shifts.limit(shifts.critical(question.level), side) for side in (-1, 1))
    return Comparison(
        n=both.level.n,
        label=arm.label,
        reference=reference.label,
        reference_n=both.reference.n,
        measure=question.measure,
        positive=question.positive,
        method=found.test.method,
        value=found.value,
        reference_value=found.reference_value,
        difference=found.difference,
        ratio=found.ratio,
        superiority=chance,
        effect_size=effect_size,
        p_value=found.test.p_value,
        adjusted_p_value=math.nan,
        omnibus=found.test,
        points=Deciles(probs, here, there, here - there, lower, upper),
        notes=notes,
    )


def _contrast(both: TwoArms, means: Means, question: Question, notes: list[Note]) -> Contrast:
    if question.prob is not None:
        return compare_quantiles(both, question.prob, question.level)
    if all(map(is_totals, both.arms)):
        message = "Each level has one row, read as successes among independent trials."
        notes.append(Note("totals_as_trials", message, "method"))
        return compare_totals(both, question.level)
    if question.measure == "proportion":
        return compare_proportions(
            both, means.of(both.level), means.of(both.reference), question.level
        )
    if any(map(has_unreliable_mean, both.arms)):
        message = "A few extreme values decide a mean here, so its intervals may be too narrow."
        notes.append(Note("heavy_tail", message, "difference"))
    return compare_means(both, means, question.level, question.is_textbook)


def _omnibus(arms: Sequence[Arm], means: Means, question: Question) -> HypothesisTest | None:
    """The classical test, where the rows are plain and it applies."""
    if question.prob is not None or not all(arm.is_plain for arm in arms):
        return None
    estimates = [means.of(arm) for arm in arms]
    if question.measure == "proportion":
        events = np.rint([each.value * arm.n for each, arm in zip(estimates, arms, strict=True)])
        table = np.column_stack([events, [arm.n for arm in arms] - events])
        return independence_test(table) if table.any(axis=0).all() else None
    is_varied = all(each.error.variance > 0 for each in estimates)
    return welch_anova(estimates, question.is_textbook) if is_varied else None
