"""Workbooks, Parquet, Arrow and NumPy files."""
