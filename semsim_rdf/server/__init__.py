"""The SPARQL endpoint and its web page. `app.py` speaks HTTP; all other work is done in `workers.py`'s processes."""
