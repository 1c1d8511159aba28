"""A module for each statistic, named after it, with its `CASES`.

`EXEMPT`, if a module has it, maps a field that only looks like a limit or p-value to the reason.
"""
