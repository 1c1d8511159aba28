"""Files whose columns come typed."""
