"""The names that the stored form of weights and links uses, and how to tell its triples from the user's."""

import math
import re
from collections import Counter
from hashlib import blake2b

import numpy as np

from .namespaces import OURS, OWL, PROV, RDFS, SEMSIM, SEMSIM_NODES, TYPE
from .terms import is_blank, literal, split_literal
from .triples import Mask, Triples

Row = tuple[str, str, str]

FORMAT_VERSION = 2
LEFT_OUT = SEMSIM + "leftOut"
LINKS, WEIGHTING_NODES, SOFTWARE = (f"{SEMSIM_NODES}{kind}/" for kind in ("link", "weighting", "software"))
# A merged copy of the user's sources records a hash of their triples, on this node and by this property.
COPY = SOFTWARE + "copy", SEMSIM + "copyFingerprint"
LINK_PROPERTIES = tuple(SEMSIM + name for name in ("source", "target", "score", "rank", "method"))
# The nodes that record how the links were chosen and for which resources, and their two properties.
RECORDS, LINKING, DIGEST_OF = SOFTWARE + "record/", SEMSIM + "linking", SEMSIM + "digestOf"

_OWN_NODES = LINKS, WEIGHTING_NODES, SOFTWARE
_OF_CONCEPTS = f"^{SEMSIM}(weight|ic)[A-Z]+$"
_is_of_concepts = re.compile(_OF_CONCEPTS).match
# How far below a blank node a difference changes its hash.
_BLANK_DEPTH = 8
# What we say about our nodes in other vocabularies: how the subject starts, the property, and how the value starts.
_BORROWED = (
    (SEMSIM_NODES, TYPE, SEMSIM),
    # Protégé adds this one on saving.
    (SEMSIM_NODES, TYPE, OWL + "NamedIndividual"),
    (WEIGHTING_NODES, PROV + "generatedAtTime", ""),
    (WEIGHTING_NODES, PROV + "wasAttributedTo", SOFTWARE),
    (SOFTWARE, RDFS + "label", "semsim-rdf "),
)


def weighting_node(weighting: str) -> str:
    return WEIGHTING_NODES + weighting


def weight_properties(weighting: str) -> tuple[str, str]:
    """The properties for a concept's weight and for its IC."""
    return f"{SEMSIM}weight{weighting.upper()}", f"{SEMSIM}ic{weighting.upper()}"


def number_of(term: str) -> float:
    try:
        return float(split_literal(term).text)
    except ValueError:
        return math.nan


def is_ours(subject: str, predicate: str, value: str) -> bool:
    """Whether `annotate` writes such a triple. What a user says about one of our nodes is the user's."""
    if subject.startswith(_OWN_NODES):
        return predicate.startswith(SEMSIM) or any(
            predicate == borrowed and subject.startswith(nodes) and value.removeprefix('"').startswith(start)
            for nodes, borrowed, start in _BORROWED
        )
    if subject.startswith(SEMSIM) and predicate == TYPE:
        return value == OWL + "AnnotationProperty"
    return _is_of_concepts(predicate) is not None


# The same test in SPARQL, on ?s ?p ?o. It compares strings, since Virtuoso gets `=` between IRIs wrong here.
_IS_BORROWED = " || ".join(
    f'STR(?p) = "{borrowed}" && STRSTARTS(STR(?s), "{nodes}")'
    + f' && STRSTARTS(STR(?o), "{start}")' * bool(start)
    for nodes, borrowed, start in _BORROWED
)
IS_OURS = f"""(isIRI(?s) && (
    ({" || ".join(f'STRSTARTS(STR(?s), "{start}")' for start in _OWN_NODES)})
    && (STRSTARTS(STR(?p), "{SEMSIM}") || !isBlank(?o) && ({_IS_BORROWED}))
    || STR(?p) = "{TYPE}" && STRSTARTS(STR(?s), "{SEMSIM}") && STR(?o) = "{OWL}AnnotationProperty")
    || REGEX(STR(?p), "{_OF_CONCEPTS}"))"""


def our_rows(triples: Triples) -> Mask:
    in_namespace = np.array([term.startswith(OURS) for term in triples.terms], bool)
    rows = in_namespace[triples.subjects] | in_namespace[triples.predicates]
    columns = (triples.texts(it[rows]) for it in (triples.subjects, triples.predicates, triples.objects))
    rows[rows.copy()] = list(map(is_ours, *columns))
    return rows


def missing_statement(old: Triples, new: Triples) -> str | None:
    """One of the user's statements in `old` that `new` lacks, if there is any."""
    columns, hashes = users_statements(old)
    missing = Counter(hashes.tolist()) - Counter(users_statements(new)[1].tolist())
    for row in np.flatnonzero(np.isin(hashes, np.array(list(missing), np.uint64)))[:1]:
        return " ".join("[]" if is_blank(term) else term for term in old.texts(columns[1:, row]))[:300]
    return None


def copy_fingerprint(triples: Triples) -> str:
    """Merged files hold this, so it must never change."""
    hashes = np.sort(users_statements(triples)[1]).astype("<u8")
    return literal(blake2b(hashes.tobytes(), digest_size=16).hexdigest())


def may_be_copy(triples: Triples) -> bool:
    """Whether these triples may stem from a merged copy, edited or not. Format 1 did not mark its copies."""
    versions = triples.texts(triples.pairs(SEMSIM + "formatVersion")[1])
    return len(triples.pairs(COPY[1])[1]) > 0 or any(it.startswith('"1"') for it in versions)


def is_untouched_copy(triples: Triples) -> bool:
    """Whether `annotate --merge` wrote these triples as a copy of its sources, and nobody has changed them."""
    recorded = triples.texts(triples.pairs(COPY[1])[1])
    return bool(recorded) and recorded == [copy_fingerprint(triples)]


def users_statements(triples: Triples) -> tuple[np.ndarray, np.ndarray]:
    """The distinct statements that are not ours, and a hash of each that is the same in any syntax."""
    columns = triples.where(~our_rows(triples)).distinct_columns()
    graphs, subjects, predicates, objects = columns
    # The extra last entry is where the default graph points.
    spelt = (b"_:" if is_blank(term) else term.encode(errors="replace") for term in [*triples.terms, ""])
    of_term = np.frombuffer(b"".join(blake2b(it, digest_size=8).digest() for it in spelt), "<u8").copy()
    # A blank node has no lasting name, so it is known by what it points at.
    about_blank = triples.blank[subjects]
    for _ in range(_BLANK_DEPTH):
        said = _mixed(of_term[predicates[about_blank]], of_term[objects[about_blank]])
        np.add.at(of_term, subjects[about_blank], said)
    return columns, _mixed(*(of_term[it] for it in (graphs, subjects, predicates, objects)))


def _mixed(*columns: np.ndarray) -> np.ndarray:
    hashes = np.zeros_like(columns[0])
    for column in columns:
        hashes = (hashes + column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(31)
    return hashes
