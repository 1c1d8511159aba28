"""Rows of cells, from text or a sheet, to a table: its header, its data and what to leave out."""
