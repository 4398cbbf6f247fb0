"""The options of `load`."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    annotation_property: tuple[str, ...] = ()
    # None stands for the relations of the vocabularies that we know.
    hierarchy_property: tuple[str, ...] | None = None
    root: str | None = None
    # The headers or numbers of the columns for each role, such as "resource" or "items.csv:resource".
    columns: Mapping[str, tuple[str | int, ...]] = field(default_factory=dict)
    evidence: tuple[str, ...] = ()
    exclude_evidence: tuple[str, ...] = ()
    graphs: tuple[str, ...] = ()
    base: str | None = None
    reason: bool = False
    prefixes: Mapping[str, str] = field(default_factory=dict)
    stored_weights: bool = True
    language: str = "en"
    ignore_missing_imports: bool = False
    allow_network: bool = False
    cache: bool = True
