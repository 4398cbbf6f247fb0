"""Which dishes are most like carbonara? Plain rdflib: nothing of semsim-rdf is imported."""

from pathlib import Path

import rdflib

graph = rdflib.Graph().parse(Path(__file__).parent.parent / "ontologies" / "recipes.ttl")
query = """
PREFIX semsim: <https://w3id.org/semsim-rdf#>
SELECT ?name ?score WHERE {
  ?dish a schema:Recipe ; rdfs:label ?name .
  BIND(semsim:semsim(dish:carbonara, ?dish) AS ?score)
} ORDER BY DESC(?score) LIMIT 5"""
for name, score in graph.query(query):
    print(f"{score.value:.3f}  {name}")
