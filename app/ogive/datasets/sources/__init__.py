"""The operator's sources: read-only tables that stay where they are.

`source_table` answers a query. Rows that fit the limits are fetched. Otherwise `reduction` counts
them into a `cell_sample`, and `exactness` says which cells a statistic needs in more detail. `sql`
and `sql_filters` write the SQL, and `engines` run it.
"""
