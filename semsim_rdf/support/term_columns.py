"""The columns of the tables that list terms, each with the other headers that it may have."""

_NUMBERED = ("term", "concept", "resource", "item", "id", "iri")

TERM_COLUMNS = {"term": ("iri", "resource", "concept", "instance", "id")}
PAIR_COLUMNS = {
    "first term": ("a", "first", "source", "subject", "left", "x", *(f"{it}1" for it in _NUMBERED)),
    "second term": ("b", "second", "target", "object", "right", "y", *(f"{it}2" for it in _NUMBERED)),
}
RATING_COLUMNS = {
    **PAIR_COLUMNS,
    "rating": ("score", "similarity", "mean", "human", "judgement", "judgment", "gold", "value"),
}
GROUP_COLUMNS = {
    "group": ("name", "set", "cluster"),
    "resource": ("member", "iri", "id", "item", "concept", "instance"),
}
