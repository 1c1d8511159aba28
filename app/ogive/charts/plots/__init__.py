"""The chart of each statistic: a function from a `Panel` to its `View`s."""
