"""The command line, uvicorn, logs and the tuning of the process."""
