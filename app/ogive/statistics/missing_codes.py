"""The warning for values that probably stand for "missing"."""

from ogive.core.observations import Frame, Observations
from ogive.core.results import Note
from ogive.core.sample import Sample
from ogive.core.summaries.missing_codes import missing_codes, missing_codes_by_column
from ogive.problems import quoted


def missing_code_notes(data: Observations) -> list[Note]:
    if isinstance(data, Frame):
        found = data.remember(missing_codes_by_column)
        return [_note(codes, f" in {quoted(name)}") for name, codes in found.items() if codes]
    codes = missing_codes(data) if isinstance(data, Sample) and data.levels is None else []
    return [_note(codes, "")] if codes else []


def _note(values: list[float], where: str) -> Note:
    codes = [repr(code).removesuffix(".0") for code in values]
    advice = "&".join(f"na={code}" for code in codes).replace("+", "")
    message = (
        f"Counted as data{where}, but far from the other values and often a code for missing: "
        f"{', '.join(codes)}. To leave such values out, send {advice} with the data."
    )
    return Note("missing_code", message)
