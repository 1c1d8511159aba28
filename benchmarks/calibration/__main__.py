"""Prints the table of docs/calibration.md, and the cells that fail.

python -m benchmarks.calibration [statistic ...] [--effort 5] [--population zeros] [--cells]
"""

import argparse
import sys
import time

from benchmarks.calibration.study import case_modules, run_case


def _table_row(cells):
    worst = max(cells, key=lambda cell: cell.rate)
    typical = sorted(cell.rate for cell in cells)[len(cells) // 2]
    declining = [cell for cell in cells if cell.declined > cell.runs / 10]
    widths = [cell.width for cell in cells if cell.width is not None]
    return [
        f"`{worst.statistic}`",
        worst.check.label,
        str(len(cells)),
        f"{'rejects' if worst.check.is_test else 'misses'} {typical:.1%}",
        f"{worst.rate:.1%} ({worst.case.population}; n = {worst.n:,})",
        str(len(declining) or ""),
        f"{max(widths):.2f}" if widths else "",
    ]


def _print_table(cells):
    rows = {}
    for cell in cells:
        rows.setdefault((cell.statistic, cell.check.label), []).append(cell)
    print("| Statistic | Of | Cells | Median cell | Worst cell | Declining | Width |")
    print("|---|---|---|---|---|---|---|")
    for row in rows.values():
        print("|", " | ".join(_table_row(row)), "|")


def main():
    modules = case_modules()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("statistics", nargs="*", help=f"default: {', '.join(modules)}")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the number of runs")
    parser.add_argument("--population", default="", help="only those whose name holds this text")
    parser.add_argument("--cells", action="store_true", help="print every cell")
    arguments = parser.parse_args()
    cells = []
    for statistic in arguments.statistics or modules:
        started = time.process_time()
        for case in modules[statistic].CASES:
            for n in case.sizes if arguments.population in case.population else ():
                cells += run_case(statistic, case, n, 200 * arguments.effort)
        print(f"{statistic}: {time.process_time() - started:.0f} CPU-seconds", file=sys.stderr)
    for cell in cells if arguments.cells else ():
        print(f"{cell}: {cell.rate:.1%} wrong, {cell.declined} declined, of {cell.runs}")
    _print_table(cells)
    failed = [cell for cell in cells if cell.fault()]
    for cell in failed:
        print(f"FAILS {cell}: {cell.fault()} in {cell.runs} runs")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
