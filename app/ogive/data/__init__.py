"""`Table` and `Column`: what every reader produces and every query reads."""
