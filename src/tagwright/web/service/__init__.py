"""The HTTP API: a back end that a platform's own servers call."""
