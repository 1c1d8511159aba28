"""An answer as a Vega-Lite chart, and that chart as a picture. Start at `spec`."""
