"""Simulates whether intervals cover and tests keep their level. See docs/calibration.md."""
