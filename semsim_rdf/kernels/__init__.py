"""Loops over NumPy arrays. They know nothing of RDF, and once compiled they release the GIL.

A list of sets is passed as two arrays, `(starts, items)`. Set `i` is `items[starts[i]:starts[i + 1]]`.
"""
