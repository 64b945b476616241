"""The review app and the HTTP API."""
