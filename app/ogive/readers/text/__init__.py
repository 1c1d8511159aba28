"""Delimited and aligned text to rows of cells."""
