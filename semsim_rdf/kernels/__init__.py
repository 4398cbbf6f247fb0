"""Compiled loops over NumPy arrays. They know nothing of RDF, and release the GIL.

A list of sets travels as two arrays: set `i` is `items[starts[i]:starts[i + 1]]`.
"""
