"""Standard errors and confidence limits that several statistics share."""
