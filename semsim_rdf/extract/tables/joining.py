"""Read the tables among the sources, and join their rows to what the other sources say."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ...errors import OptionError
from ...rdf.building import extended
from ...rdf.names import Names
from ...read import Reading, Sources
from ...read.cache import cached
from ...read.documents import Document
from ...read.grids import Grid
from ..nodes import Nodes
from ..rules import TODAY, Rules
from .go_files import has_go_file
from .roles import Table, sorted_out

if TYPE_CHECKING:
    from .cells import Cells


def with_tables(sources: Sources, rules: Rules = TODAY) -> Reading:
    """All that the sources say. A table's taxonomy and labels become triples, and its annotations stay rows."""
    _refuse_unused_evidence(sources)
    if not sources.tables and not sources.options.columns:
        return sources.rdf
    known = _Known(sources, rules, sources.rdf, list(sources.files))
    grids = [it for it in sources.tables if isinstance(it, Grid) and not _gene_sets(it)]
    tables = sorted_out(grids, sources.options.columns, lambda cell: bool(known.cells.known_in(cell)))
    taxonomies = [it for it in tables if it.is_taxonomy]
    if not taxonomies and any(it.levels for it in tables) and not known.nodes.possible_concepts.any():
        # A list of items that spells out the levels of each brings its own taxonomy.
        taxonomies = [it for it in tables if it.levels]
    for table in taxonomies:
        known = known.with_taxonomy(table)
    table_of = {id(it.sheet.grid): it for it in tables}
    given = (table_of.get(id(it), it) for it in sources.tables)
    parts = [known.annotations(it) for it in given if not (isinstance(it, Table) and it.is_taxonomy)]
    names = [it.name if isinstance(it, Grid) else "a Python mapping" for it in sources.tables]
    whole = replace(_with(known.reading, parts), tables=names, tables_start=len(sources.rdf.triples))
    whole.sources = whole.sources + names
    if not parts:
        return whole
    # A table's first term is the property that it annotates by.
    are_rows = [it.triples.predicates == 0 for it in parts]
    rows = np.concatenate([np.zeros(len(known.reading.triples), bool), *are_rows])
    if any(it.row_weights is not None for it in parts):
        whole.row_weights = np.concatenate(
            [
                np.ones(own.sum()) if it.row_weights is None else it.row_weights
                for it, own in zip(parts, are_rows, strict=True)
            ]
        )
    return replace(whole, triples=whole.triples.where(~rows), table_rows=whole.triples.where(rows))


def _with(reading: Reading, parts: list[Reading]) -> Reading:
    for part in parts:
        reading = replace(
            reading,
            triples=extended(reading.triples, part.triples),
            notes=reading.notes + part.notes,
            warnings=reading.warnings + part.warnings,
        )
    return reading


def _gene_sets(grid: Grid) -> Document | None:
    return grid.document if grid.document and grid.document.suffix == ".gmt" else None


class _Known:
    """What has been read so far, which the cells of the next table may name. A cached table needs none of it."""

    def __init__(
        self, sources: Sources, rules: Rules, reading: Reading, files: list[Any], key: object = None
    ) -> None:
        """`files` and `key` are what the reading follows from. A frame stands as None among the files."""
        self._sources, self._rules, self.reading, self._files, self._key = sources, rules, reading, files, key

    @cached_property
    def nodes(self) -> Nodes:
        options = self._sources.options
        return Nodes(
            self.reading,
            Names(self.reading.triples, options.language),
            options.hierarchy_property,
            self._rules,
        )

    def _new_cells(self) -> "Cells":
        from .cells import Cells

        return Cells(self.nodes, self._sources.options)

    cells = cached_property(_new_cells)

    def _cached(self, read: Callable[[], Reading], grid: Grid, key: object) -> Reading:
        options, files = self._sources.options, [grid.document, *self._files]
        named = (
            options.annotation_property,
            options.hierarchy_property,
            options.evidence,
            options.exclude_evidence,
        )
        settings = self._sources.settings, self._rules.format_version, named, self._key, key
        return cached(read, list(filter(None, files)), settings, options) if all(files) else read()

    def with_taxonomy(self, table: Table) -> "_Known":
        def read() -> Reading:
            from .taxonomy_rows import read_taxonomy

            return read_taxonomy(table, self._new_cells())

        grid, key = table.sheet.grid, [self._key, "taxonomy", _key_of(table)]
        reading = _with(self.reading, [self._cached(read, grid, key)])
        return _Known(self._sources, self._rules, reading, [*self._files, grid.document], key)

    def annotations(self, source: Table | Grid | Mapping[Any, Any]) -> Reading:
        def read() -> Reading:
            from .annotation_rows import read_annotations, read_gene_sets, read_mapping

            if isinstance(source, Table):
                return read_annotations(source, self._new_cells())
            if isinstance(source, Mapping):
                return read_mapping(source, self._new_cells())
            assert source.document
            return read_gene_sets(source.document, self._new_cells())

        return self._cached(read, source.sheet.grid, _key_of(source)) if isinstance(source, Table) else read()


def _key_of(table: Table) -> object:
    return table.sheet.name, table.sheet.first_line, table.is_taxonomy, table.named, table.names_header


def _refuse_unused_evidence(sources: Sources) -> None:
    given = sources.options.evidence or sources.options.exclude_evidence
    if given and not has_go_file(sources):
        raise OptionError(
            "evidence and exclude_evidence filter the rows of GAF and GPAD files, and no source is one."
        )
