"""A question about a table, as data, and the code that answers it with groups of observations.

`options` holds what the caller wrote, `binding` turns that into the `Query` of `model`, and
`select` has it run: by `in_memory` on a table in memory, or by the table's own engine.
"""
