"""A first look at unknown columns: what they hold, what looks wrong, and which go together."""
