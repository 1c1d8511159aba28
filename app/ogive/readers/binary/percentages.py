"""A sheet stores 25% as 0.25 with a format. It is read as the text that it shows."""

import re

is_percent_format = re.compile(r'(?:"[^"]*"|[\\_*].|[^"\\_*%])*%').match


def percent_text(fraction: float) -> str:
    """Never with three decimals, which could pass for thousands."""
    points = f"{100 * fraction:.15g}"
    return points + ("0%" if points[-4:-3] == "." and "e" not in points else "%")
