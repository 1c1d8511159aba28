"""Tables that a request names instead of sending: stored datasets, and the operator's sources."""
