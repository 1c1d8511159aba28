from benchmarks.calibration.cases import boxplot
from benchmarks.calibration.populations import RATINGS, SKEWED

EXEMPT = boxplot.EXEMPT
CASES = [
    boxplot.notches(SKEWED, sizes=(10, 100)),
    boxplot.notches(RATINGS, sizes=(30, 100), quick=100),
]
