"""The page at /, where the service can be tried by hand."""
