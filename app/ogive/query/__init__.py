"""A table to clean groups of observations: columns, `where`, `by`, weights and transforms."""
