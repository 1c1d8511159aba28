from ogive.statistics import distribution, fit, interval, qq
from ogive.statistics.base import Operation

DECLARED: list[type[Operation]] = [qq.QQ, fit.Fit, distribution.Distribution, interval.Interval]
