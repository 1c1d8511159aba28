"""Kernel density estimation. Start at `estimate`."""
