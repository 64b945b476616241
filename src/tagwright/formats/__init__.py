"""Files and tables, to and from photos."""
