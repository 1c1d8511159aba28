"""Printing results as Markdown tables."""


def print_header(*names):
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def print_row(*cells):
    texts = (
        cell if isinstance(cell, str) else f"{cell:,.{2 if cell < 10 else 1 if cell < 100 else 0}f}"
        for cell in cells
    )
    print(f"| {' | '.join(texts)} |", flush=True)
