"""Printing results as Markdown tables."""


def print_header(*names):
    print(f"\n| {' | '.join(names)} |\n|{'---|' * len(names)}", flush=True)


def print_row(*cells):
    print(f"| {' | '.join(map(as_text, cells))} |", flush=True)


def as_text(cell):
    """A number keeps about three digits."""
    return (
        cell if isinstance(cell, str) else f"{cell:,.{2 if cell < 10 else 1 if cell < 100 else 0}f}"
    )
