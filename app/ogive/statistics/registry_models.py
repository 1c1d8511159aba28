from ogive.statistics import regression
from ogive.statistics.base import Operation

DECLARED: list[type[Operation]] = [regression.Regression]
