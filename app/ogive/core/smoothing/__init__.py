"""Curves through a cloud of points that assume no formula."""
