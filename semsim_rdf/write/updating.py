"""Work out which of a target's links must change, reading and scoring as little as possible."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import OptionError
from ..extract.extraction import Extraction
from ..rdf.namespaces import OWL, RDFS, TYPE
from ..rdf.stored import (
    DIGEST_OF,
    LINK_PROPERTIES,
    LINKING,
    LINKS,
    Row,
    is_ours,
    number_of,
    weight_properties,
)
from .content import weight_rows, weightings_of
from .held import Change, Having, Held, held_weights
from .held_weights import drift, with_weights
from .linking import Linking, Record, Request, checksum
from .stored_form import integer, with_declarations, write_link

_SOURCE, _TARGET, _SCORE, _RANK, _METHOD = LINK_PROPERTIES
# A store may round scores, and the weights that they came from. Scores that are this close count as the same.
_ROUNDING = 1e-12


class Relinking(NamedTuple):
    change: Change
    # How many links are added and removed, and how many resources then have other links than before.
    added: int = 0
    removed: int = 0
    lists: int = 0


class Update(NamedTuple):
    change: Change
    # The weightings that the target lacked.
    weightings: tuple[str, ...]
    method: str | None
    links: Relinking
    drift: float


def update_of(held: Held, extraction: Extraction, request: Request, place: str) -> Update | None:
    """None if the target holds neither weights nor links."""
    weights, record = held_weights(held), Record.among_rows(held.rows([LINKING]))
    has_links = bool(record or held.count(_RANK))
    if not len(weights) and not has_links:
        return None
    extraction = with_weights(extraction, weights, place)
    linking: Linking | None
    if request.k or not has_links:
        linking = request.linking(extraction)
    elif record:
        linking = request.repeating(record, extraction)
    else:
        raise OptionError(
            f"The links in {place} do not record how they were chosen. Give links= (--links K) and the other "
            "options once more."
        )
    links = _relink(held, record, linking) if linking else Relinking(Change([], []))
    # The links may rest on chosen properties, and then so do the weights.
    counted = linking.comparer.extraction if linking else extraction
    lacking = [it for it in weightings_of(extraction) if not any(map(held.count, weight_properties(it)))]
    added = list(with_declarations([*weight_rows(extraction, lacking), *links.change.added]))
    declared = held.rows([TYPE], (TYPE, [OWL + "AnnotationProperty"])) + held.rows([RDFS + "label"])
    return Update(
        Change(links.change.removed, _without(added, declared)),
        tuple(lacking),
        linking.method if linking else None,
        links,
        drift(counted, weights, linking.comparer.settings.weighting if linking else None),
    )


def _relink(held: Held, record: Record | None, linking: Linking) -> Relinking:
    """The change after which the target holds the links of a full run."""
    notes = [row for row in held.rows([LINKING, DIGEST_OF]) if is_ours(*row)]
    if record and _can_go_by_digests(held, record, linking):
        stale = _stale_sources(held, {row for row in notes if row[1] == DIGEST_OF}, linking)
        old = _links(held, (_SOURCE, stale))
        found = linking.neighbors(stale & linking.comparer.places.keys())
        count, total = record.links, record.checksum
    else:
        old, found = _links(held), linking.neighbors()
        count, total = len(old), checksum(_scores(old))

    whole = {_key(rows): link for link, rows in old.items() if len(rows) == len(LINK_PROPERTIES) + 1}
    new = {}
    for source, hits in found:
        for rank, hit in enumerate(hits, 1):
            rows = list(write_link(LINKS, str(source), str(hit.iri), hit.score, rank, linking.method))
            same = whole.get(_key(rows))
            if same and math.isclose(_score(old[same]), hit.score, rel_tol=_ROUNDING, abs_tol=_ROUNDING):
                del old[same]
            else:
                new[rows[0][0]] = rows

    record = linking.record(count + len(new) - len(old), checksum(_scores(new), total, _scores(old)))
    wanted = [*linking.digests, record.row()]
    removed = [row for rows in old.values() for row in rows] + _without(notes, wanted)
    added = [row for rows in new.values() for row in rows]
    lists = {value for _, predicate, value in removed + added if predicate == _SOURCE}
    change = Change(_without(removed, added), _without(added, removed) + _without(wanted, notes))
    return Relinking(change, len(new), len(old), len(lists))


def _can_go_by_digests(held: Held, record: Record, linking: Linking) -> bool:
    """Whether only resources have changed since the record was written, and no link has been taken or added."""
    if not linking.digests or record.basis != linking.basis:
        return False
    return all(held.count(it) == record.links for it in (_SOURCE, _TARGET, _SCORE, _RANK))


def _stale_sources(held: Held, digests: set[Row], linking: Linking) -> set[str]:
    """The sources whose list may have changed. Any other keeps its neighbours, their scores and their order."""
    gone = {iri for _, _, iri in digests.difference(linking.digests)}
    come = {iri for _, _, iri in set(linking.digests) - digests}
    stale = gone | come | {source for _, _, source in held.rows([_SOURCE], (_TARGET, gone))}
    others = linking.comparer.places.keys() - stale
    if others and (targets := sorted(come.intersection(linking.targets.iris))):
        last = _by_subject(held.rows([_SOURCE, _SCORE], (_RANK, [integer(linking.k)]))).values()
        # A list that is not full takes any score.
        to_reach = {_value(rows, _SOURCE): _score(rows) for rows in last}
        for source, score in linking.best_scores(others, targets):
            if score * (1 + _ROUNDING) + _ROUNDING >= to_reach.get(source, 0.0):
                stale.add(source)
    return stale


def _links(held: Held, having: Having | None = None) -> dict[str, list[Row]]:
    return _by_subject(held.rows([TYPE, *LINK_PROPERTIES], having))


def _by_subject(rows: Iterable[Row]) -> dict[str, list[Row]]:
    """Our triples about each link. What a user has said about one stays as it is."""
    links = defaultdict(list)
    for row in rows:
        if row[0].startswith(LINKS) and is_ours(*row):
            links[row[0]].append(row)
    return links


def _key(rows: list[Row]) -> tuple[str | float, ...]:
    """All that a link says but its score."""
    return *(_value(rows, it) for it in (_SOURCE, _TARGET, _METHOD)), number_of(_value(rows, _RANK))


def _score(rows: list[Row]) -> float:
    return number_of(_value(rows, _SCORE))


def _scores(links: dict[str, list[Row]]) -> dict[str, float]:
    return {link: _score(rows) for link, rows in links.items()}


def _value(rows: list[Row], predicate: str) -> str:
    return next((value for _, it, value in rows if it == predicate), "")


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    known = set(others)
    return [row for row in rows if row not in known]
