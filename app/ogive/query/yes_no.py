"""A column of yes and no is 1 and 0 where a statistic needs numbers, and labels elsewhere."""

import math

import numpy as np

from ogive.data.table import Column, Numbers

_SPELLINGS = {"yes": 1.0, "no": 0.0}, {"y": 1.0, "n": 0.0}


def numbers_of(column: Column) -> Numbers:
    if column.type == "label" and math.isnan(column.extent[0]):
        codes, names = column.labels
        for spelling in _SPELLINGS:
            if all(name.lower() in spelling for name in names):
                values = [*(spelling[name.lower()] for name in names), math.nan]
                return Numbers(np.take(values, codes))
    return column.numbers
