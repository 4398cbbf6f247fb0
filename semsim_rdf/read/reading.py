"""What a reader gives."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..rdf.building import joined
from ..rdf.triples import Triples
from .documents import split_path


@dataclass
class Reading:
    triples: Triples
    # What was read, as `info` and provenance name it: never with credentials.
    sources: list[str] = field(default_factory=list)
    # One sentence for each kind of thing that a reader repaired or left out.
    notes: list[str] = field(default_factory=list)
    # Those of the sources that were read only because another imports them.
    imports: list[str] = field(default_factory=list)
    # What is missing, and could change a score.
    warnings: list[str] = field(default_factory=list)
    # The rows of tables and mappings, as resource, property and concept, with the ids of `triples`. They are
    # kept apart because they are known to be annotations.
    table_rows: Triples | None = None
    # The weight of each of those rows, if any source gives weights. A resource may have a concept in several rows.
    row_weights: NDArray[np.float64] | None = None
    # Those of the sources that are tables, and how many of `triples` come before theirs.
    tables: list[str] = field(default_factory=list)
    tables_start: int = 0
    # The absolute path of each file that was read, catalogs and contexts too, under the path that was given.
    paths: dict[Path, Path] = field(default_factory=dict)

    def path_of(self, source: str) -> Path | None:
        """Where one of the sources lies, whatever the working directory is now. None if it is no file."""
        return self.paths.get(split_path(source)[0])

    @cached_property
    def all_triples(self) -> Triples:
        """The triples with the rows of the tables, as a query sees them."""
        return self.triples if self.table_rows is None else joined(self.triples, self.table_rows)
