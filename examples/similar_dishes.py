"""Which dishes are most like carbonara? Plain rdflib: nothing of semsim-rdf is imported."""

from pathlib import Path

import rdflib

graph = rdflib.Graph().parse(Path(__file__).parent.parent / "ontologies" / "recipes.ttl")
query = """
PREFIX semsim: <https://w3id.org/semsim-rdf#>
SELECT ?name ?score WHERE {
  (?dish ?score) semsim:similarTo (dish:carbonara 5) .
  ?dish rdfs:label ?name .
} ORDER BY DESC(?score)"""
for name, score in graph.query(query):
    print(f"{score.value:.3f}  {name}")
