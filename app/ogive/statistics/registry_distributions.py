from ogive.statistics.base import Operation

DECLARED: list[type[Operation]] = []
