"""A question about a table, as data, and the code that answers it with groups of observations.

`options` holds what the caller wrote, `binding` turns that into the `Query` of `model`, and
`select` runs it: with `in_memory`, or on the engine of a source.
"""
