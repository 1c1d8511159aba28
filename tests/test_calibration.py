"""A seeded part of the calibration study. `python -m benchmarks.calibration` runs all of it."""

import pytest

from benchmarks.calibration.study import case_modules, run_case, unchecked_fields
from ogive.statistics.registry import STATISTICS

MODULES = case_modules()
QUICK = [
    pytest.param(statistic, case, id=f"{statistic}: {case.checks[0].label}, {case.population}")
    for statistic, module in MODULES.items()
    for case in module.CASES
    if case.quick
]


@pytest.mark.parametrize("statistic", STATISTICS)
def test_every_interval_band_and_p_value_has_a_case(statistic):
    assert not unchecked_fields(statistic), (
        f"Add them to benchmarks/calibration/cases/{statistic}.py"
    )


@pytest.mark.parametrize("statistic", MODULES)
def test_every_case_runs_and_some_run_here(statistic):
    cases = MODULES[statistic].CASES
    assert not cases or any(case.quick for case in cases)
    for case in cases:
        cells = run_case(statistic, case, min(case.sizes), runs=1, doublings=0)
        assert all(0 <= cell.rate <= 1 for cell in cells)


@pytest.mark.parametrize(("statistic", "case"), QUICK)
def test_intervals_cover_and_tests_keep_their_level(statistic, case):
    cells = run_case(statistic, case, case.quick, doublings=1)
    assert {str(cell): cell.fault(tolerance=2) for cell in cells if cell.fault(tolerance=2)} == {}
