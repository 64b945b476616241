"""The review app: a page in `static/`, and the local server behind it."""
