"""Summaries of one variable that follow from its order and moments."""
