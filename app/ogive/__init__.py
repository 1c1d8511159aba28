"""Ogive: statistical summaries and ready-to-draw points over HTTP."""

__version__ = "0.2.0"
