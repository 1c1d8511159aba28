"""HTTP: routes, request bodies, errors and the OpenAPI document."""
