"""The statistics: arrays in, typed results out. Beyond Python, it needs only NumPy and SciPy."""
