"""How two variables go together."""
