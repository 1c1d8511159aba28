"""A report to bytes."""
