"""The commands as Python functions. The command line and the web apps are built on these."""
