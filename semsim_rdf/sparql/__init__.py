"""The functions in SPARQL: for rdflib, through `plugin.py`, and for pyoxigraph."""
