"""Declarations: each statistic's options, the data that it selects and the core call it makes."""
