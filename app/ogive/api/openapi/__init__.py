"""The OpenAPI document: FastAPI's own, completed for the routes that read their own bodies."""
