"""How a worker shares its time and memory among requests, and sheds what it cannot take."""
