"""Bin edges, and counts in them along one axis or two."""
