"""The programs that run a source's SQL. Each driver is imported only when a source needs it."""
