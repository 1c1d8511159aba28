"""Bytes to a table.

`files` knows the format and hands over to `text`, `json` or `binary`. Text and sheets then pass
through `layout`, which finds the table among titles and notes. `cells` reads a column on first use.
"""
