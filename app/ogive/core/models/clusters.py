"""The scores of clusters, for errors that allow for dependence within each.

CR1 sums each cluster's scores (Cameron and Miller 2015). CR2 first multiplies the cluster's
residuals by (I − H)^−½, where H is its block of the hat matrix (Bell and McCaffrey 2002). That is
done along the axes of QᵀQ for the cluster's rows, whose eigenvalues are those of H. Among over
2,000 clusters, those of little leverage are left as they are.
"""

from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.scan import FULL_LEVERAGE, draw_by_leverage
from ogive.core.models.small_sample import Units
from ogive.core.results import Floats, Ints
from ogive.core.threads import each_of

_CELLS_AT_ONCE = 2**16


class Clusters(NamedTuple):
    members: Ints
    """Each row's cluster, numbered from 0 with no gaps."""
    scores: Floats
    """A row for each cluster."""
    leverage: Floats


def numbered_from_zero(labels: Floats) -> tuple[Ints, Ints]:
    """Each row's position among the codes that occur, and those codes."""
    codes = labels.astype(np.int64)
    occurs = np.bincount(codes) > 0
    return (occurs.cumsum() - 1)[codes], occurs.nonzero()[0]


def cluster_scores(design: Design, solution: Solution, scores: Floats, members: Ints) -> Clusters:
    weights = design.frame.weights
    totals = np.zeros((solution.rank + 1, members.max() + 1))
    for rows in design.slices():
        check_deadline()
        basis = solution.basis(design, rows)
        weighted = basis if weights is None else basis * weights[rows]
        columns = *(weighted * scores[rows]), np.einsum("ij,ij->j", weighted, basis)
        for total, column in zip(totals, columns, strict=True):
            np.add.at(total, members[rows], column)
    return Clusters(members, totals[:-1].T, totals[-1])


def bias_reduced(
    design: Design, solution: Solution, clusters: Clusters
) -> tuple[Floats, Units, Floats | None]:
    """CR2's scores, the clusters as units, and the directions that one cluster alone decides."""
    drawn, chances = draw_by_leverage(clusters.leverage, len(clusters.leverage), solution.rank)
    owners, leverage, axes = _axes(design, solution, clusters.members, drawn)
    alone = leverage > FULL_LEVERAGE
    slack = np.where(alone, np.inf, 1 - leverage)
    gain = (1 / np.sqrt(slack) - 1) * (chances[owners] == 1)
    along = np.einsum("ij,ij->i", axes, clusters.scores[drawn[owners]])
    scores = clusters.scores.copy()
    np.add.at(scores, drawn[owners], axes * (gain * along)[:, None])
    starts = np.diff(owners, prepend=-1).nonzero()[0]
    parts = axes.T * np.sqrt(leverage)
    units = Units(parts, leverage / slack, 1 / chances[owners[starts]], starts)
    return scores, units, axes[alone].T if alone.any() else None


def _axes(
    design: Design, solution: Solution, members: Ints, drawn: Ints
) -> tuple[Ints, Floats, Floats]:
    """For each axis of each drawn cluster: its position in `drawn`, eigenvalue and unit vector."""
    weights, sizes = design.frame.weights, np.bincount(members)
    order = members.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")
    firsts, sizes = (sizes.cumsum() - sizes)[drawn], sizes[drawn]

    def decompose(batch: Ints) -> tuple[Ints, Floats, Floats]:
        """Clusters of about one size are padded with zeros, and decomposed together."""
        places = np.arange(sizes[batch].max())
        rows = order.take(firsts[batch, None] + places, mode="clip")
        basis = solution.basis(design, rows.ravel()).reshape(-1, *rows.shape)
        basis *= (places < sizes[batch, None]) * (1 if weights is None else weights[rows] ** 0.5)
        basis = basis.transpose(1, 0, 2)
        if len(places) < solution.rank:
            vectors, values, _ = np.linalg.svd(basis, full_matrices=False)
            values = values * values
        else:
            values, vectors = np.linalg.eigh(basis @ basis.mT)
        kept = values > 1e-13 * values.max(axis=1, keepdims=True)
        return batch[kept.nonzero()[0]], values[kept], vectors.mT[kept]

    batches, classes = [], np.ceil(2 * np.log2(sizes))
    for each in np.unique(classes):
        alike = (classes == each).nonzero()[0]
        step = max(_CELLS_AT_ONCE // (sizes[alike].max() * design.width), 1)
        batches += np.split(alike, range(step, len(alike), step))
    found = each_of(decompose, batches, len(members))
    owners, values, vectors = map(np.concatenate, zip(*found, strict=True))
    return owners, values, vectors
