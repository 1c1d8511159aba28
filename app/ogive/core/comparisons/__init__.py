"""Comparing groups: differences, tables of counts, ROC curves and survival."""
