"""Bytes to a table.

`files` recognises the format and calls `text`, `workbooks`, `json` or `binary`. Text and sheets
then pass through `layout`, which finds the table among titles and notes, and `summaries`, which
finds its totals. `cells` reads a column on first use.
"""
