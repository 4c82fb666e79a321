"""The Python API, one job a file. The commands and the window call these functions too.

A job parses its keywords (`options`), opens its data (`inputs`), and returns a `Result`. `explorer.__all__` lists the
functions that are promised.
"""
