from ogive.statistics import fit, qq
from ogive.statistics.base import Operation

DECLARED: list[type[Operation]] = [qq.QQ, fit.Fit]
