"""Rows that sum up other rows, known by their labels and by their arithmetic."""
