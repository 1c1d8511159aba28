"""Fitting a family to a sample, and judging the fit."""
