"""The operator's sources: read-only tables that stay where they are.

`table` answers a query. Rows that fit the limits are fetched. Otherwise `reduction` counts them in
`cells`, and `exactness` says which cells a statistic needs in more detail. `sql` and `filters`
write the SQL, and `engines` run it.
"""
