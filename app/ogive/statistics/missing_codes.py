"""The warning for values that probably stand for "missing"."""

from ogive.core.results import Note
from ogive.core.sample import Sample
from ogive.core.summaries.missing_codes import missing_codes


def missing_code_notes(sample: Sample) -> list[Note]:
    codes = [repr(code).removesuffix(".0") for code in missing_codes(sample)]
    if not codes:
        return []
    advice = "&".join(f"na={code}" for code in codes).replace("+", "")
    message = (
        f"Counted as data, but far from the other values and often a code for missing: "
        f"{', '.join(codes)}. To leave such values out, send {advice} with the data."
    )
    return [Note("missing_code", message)]
