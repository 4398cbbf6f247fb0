"""The formulas of docs/measures.md, written the slow and obvious way on networkx and SciPy, and random inputs."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean

import networkx as nx
from hypothesis import strategies as st
from rdflib import DCTERMS, OWL, RDF, RDFS, SKOS, Graph, Namespace, URIRef
from scipy.optimize import linear_sum_assignment

EX = Namespace("http://example.org/")
ROOT = URIRef("https://w3id.org/semsim-rdf#Root")
PREFIXES = """
PREFIX : <http://example.org/>
PREFIX dct: <http://purl.org/dc/terms/>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX semsim: <https://w3id.org/semsim-rdf#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""


def turtle(text):
    return Graph().parse(data=PREFIXES + text, format="turtle")


def graph_of(triples):
    graph = Graph()
    for triple in triples:
        graph.add(triple)
    return graph


@dataclass
class World:
    concepts: list
    edges: list
    annotations: dict
    skos: bool = False

    def triples(self):
        return [
            *((it, RDF.type, SKOS.Concept if self.skos else OWL.Class) for it in self.concepts),
            *(
                (child, SKOS.broader if self.skos else RDFS.subClassOf, parent)
                for child, parent in self.edges
            ),
            *((resource, DCTERMS.subject, it) for resource, some in self.annotations.items() for it in some),
        ]

    def graph(self):
        return graph_of(self.triples())

    @cached_property
    def up(self):
        graph = nx.DiGraph(self.edges)
        graph.add_nodes_from(self.concepts)
        tops = [node for node in graph if not graph.out_degree(node)]
        graph.add_edges_from((top, ROOT) for top in tops if len(tops) > 1)
        return nx.transitive_reduction(graph)

    @cached_property
    def order(self):
        return list(nx.topological_sort(self.up.reverse()))

    @cached_property
    def above(self):
        return dict(nx.all_pairs_shortest_path_length(self.up))

    @cached_property
    def depth(self):
        return {node: ways[self.order[0]] + 1 for node, ways in self.above.items()}

    def closure(self, concepts):
        return {ancestor for concept in concepts for ancestor in self.above[concept]}

    def ic(self, weighting):
        if weighting is None:
            share = min(
                1, sum(map(len, set(map(frozenset, self.annotations.values())))) / min(200, len(self.up) / 2)
            )
            af, iic = self.ic("af"), self.ic("iic")
            return {it: share * af[it] + (1 - share) * iic[it] for it in af}
        if weighting == "iic":
            size = len(self.up)
            return {
                it: 1 - math.log(len(nx.ancestors(self.up, it)) + 1, size) if size > 1 else 0
                for it in self.up
            }
        sets = list(self.annotations.values())
        sets = sets if weighting == "af" else [[concept] for some in sets for concept in some]
        weight = {}
        for node in self.order:
            parents = list(self.up[node])
            if weighting == "td":
                weight[node] = min((weight[it] / self.up.in_degree(it) for it in parents), default=1)
            else:
                count = sum(node in self.closure(some) for some in sets)
                weight[node] = count / len(sets) or min(1 / len(sets), *map(weight.get, parents)) / 2
        return {node: -math.log(value) for node, value in weight.items()}

    def concept_score(self, measure, a, b, ic):
        common = self.above[a].keys() & self.above[b].keys()
        shared, both = max(map(ic.get, common)), ic[a] + ic[b]
        ways = [(self.above[a][it] + self.above[b][it], self.depth[it]) for it in common]
        length = min(ways)[0]
        return {
            "consim": lambda: 2 * shared / both if both else float(a == b),
            "resnik": lambda: shared,
            "jiang-conrath": lambda: 1 / (1 + both - 2 * shared),
            "faith": lambda: shared / (both - shared) if both else float(a == b),
            "path": lambda: 1 / (length + 1),
            "leacock-chodorow": lambda: -math.log((length + 1) / (2 * max(self.depth.values()))),
            "wu-palmer": lambda: max(2 * d / (2 * d + way) for way, d in ways),
            "li": lambda: (
                1.0 if a == b else max(math.exp(-0.2 * way) * math.tanh(0.6 * d) for way, d in ways)
            ),
        }[measure]()

    def set_score(self, measure, x, y, ic, norm="gav", inner="consim"):
        if measure in ("coverage", "relevance"):
            return self.weighted_score(measure, dict.fromkeys(x, 1), dict.fromkeys(y, 1), ic)
        x, y = list(x), list(y)
        inner = {"haase": "li", "wnsim": "leacock-chodorow"}.get(measure, inner)
        table = [[self.concept_score(inner, a, b, ic) for b in y] for a in x]
        forth, back = [max(row) for row in table], [max(column) for column in zip(*table, strict=True)]
        common, distinct, same = len(set(x) & set(y)), len(set(x) ^ set(y)), float(set(x) == set(y))
        up_x, up_y = self.closure(x), self.closure(y)
        sizes = len(x), len(y)
        divisors = {
            "max": max(sizes),
            "min": min(sizes),
            "ave": fmean(sizes),
            "gav": math.sqrt(math.prod(sizes)),
        }

        def ratio(top, bottom):
            return top / bottom if bottom else same

        def weighted(concepts, bests):
            return ratio(
                sum(ic[it] * best for it, best in zip(concepts, bests, strict=True)),
                sum(map(ic.get, concepts)),
            )

        matching = zip(*linear_sum_assignment(table, maximize=True), strict=True)
        return {
            "semsim": sum(table[row][column] for row, column in matching) / divisors[norm],
            "bma": (fmean(forth) + fmean(back)) / 2,
            "haase": (fmean(forth) + fmean(back)) / 2,
            "wnsim": (weighted(x, forth) + weighted(y, back)) / 2,
            "max": max(forth),
            "avg": fmean(cell for row in table for cell in row),
            "hausdorff": min(forth + back),
            "dice": 2 * common / sum(sizes),
            "jaccard": common / (common + distinct),
            "sigmoid": (math.exp(common) - 1) / ((math.exp(common) + 1) * (distinct + 1)),
            "simui": len(up_x & up_y) / len(up_x | up_y),
            "simgic": ratio(sum(map(ic.get, up_x & up_y)), sum(map(ic.get, up_x | up_y))),
        }[measure]

    def weighted_score(self, measure, x, y, ic, norm="gav"):
        """x and y map concepts to their weights."""
        if measure == "relevance":
            ic = {it: value if it == self.order[0] else max(value, 0.01) for it, value in ic.items()}

        def consim(a, b):
            return self.concept_score("consim", a, b, ic)

        def credit(wanted, offered):
            return 1.0 if wanted in self.above[offered] else consim(wanted, offered)

        def evidence(a, b):
            share = 1.0 if a == b else 0.6 if a in self.above[b] or b in self.above[a] else 0.2
            return share * self.concept_score("resnik", a, b, ic)

        def best_matches(one, other, pair):
            return sum(weight * max(pair(a, b) for b in other) for a, weight in one.items())

        sizes = sum(x.values()), sum(y.values())
        if measure == "coverage":
            return best_matches(x, y, credit) / sizes[0]
        if measure == "bma":
            return (best_matches(x, y, consim) / sizes[0] + best_matches(y, x, consim) / sizes[1]) / 2
        if measure == "relevance":
            whole_x, whole_y = (sum(ic[it] * weight for it, weight in side.items()) for side in (x, y))
            if not whole_x or not whole_y:
                return float(x.keys() == y.keys())
            return (
                best_matches(x, y, evidence) / whole_x * (best_matches(y, x, evidence) / whole_y) ** (1 / 3)
            )
        table = [[consim(a, b) * min(x[a], y[b]) for b in y] for a in x]
        matching = zip(*linear_sum_assignment(table, maximize=True), strict=True)
        divisor = {"max": max, "min": min, "ave": fmean, "gav": geometric_mean}[norm](sizes)
        return sum(table[row][column] for row, column in matching) / divisor


@st.composite
def worlds(draw, most_concepts=16, least_resources=1, most_resources=8, most_annotations=7):
    """Any acyclic graph, with several tops and implied edges, whose names say nothing of its order."""
    random = draw(st.randoms(use_true_random=True))
    concepts = [EX[f"c{number}"] for number in range(draw(st.integers(1, most_concepts)))]
    random.shuffle(concepts)
    edges = [
        (child, parent)
        for place, child in enumerate(concepts)
        for parent in random.sample(concepts[:place], min(place, random.choice([0, 1, 1, 1, 1, 2, 2, 3])))
    ]
    annotations = {
        EX[f"r{number}"]: random.sample(concepts, random.randint(1, min(most_annotations, len(concepts))))
        for number in range(draw(st.integers(least_resources, most_resources)))
    }
    return World(concepts, edges, annotations, draw(st.booleans()))
