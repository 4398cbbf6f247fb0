"""The annotation files of the Gene Ontology: GAF, and GPAD 1 and 2."""

import re
from collections.abc import Callable

from ...errors import OptionError, not_one_of
from ...rdf.vocabularies import GENE_ONTOLOGY
from ...read import Sources
from ...read.grids import Grid
from ...read.options import ReadingOptions

# Where each format has its columns. A gene's id in two columns is the database, a colon and the id.
_GAF = {"resource": [0, 1], "label": [2], "qualifier": [3], "concept": [4], "evidence": [6], "synonyms": [10]}
_GPAD_1 = {"resource": [0, 1], "qualifier": [2], "concept": [3], "evidence": [5]}
_GPAD_2 = {"resource": [0], "qualifier": [1], "concept": [3], "evidence": [5]}
_GAF_START = re.compile(r"(?im)\A!\s*gaf-version|^(?:[^\t\n]*+\t){4}GO:\d+(?:\t[^\t\n]*+){10}")
_GPAD_ROW = re.compile(r"(?m)^([^\t\n]*+)\t(?:[^\t\n]*+\t){2}GO:\d+\t[^\t\n]*+\tECO:\d+(?:\t[^\t\n]*+){4}")
_GPAD_VERSION = re.compile(r"(?im)^!\s*gpad?-version:\s*(\d)")
_CODE_OF = {eco: code for code, ids in GENE_ONTOLOGY.evidence.items() for eco in ids}
_ECO_OF = {code: ids[0] for code, ids in GENE_ONTOLOGY.evidence.items() if ids}
_NO_DATA = "ND"


def go_columns(grid: Grid) -> dict[str, list[int]] | None:
    """None for any other table."""
    if version := _GPAD_VERSION.search(grid.head):
        return _GPAD_1 if version[1] == "1" else _GPAD_2
    if row := _GPAD_ROW.search(grid.head):
        return _GPAD_2 if ":" in row[1] else _GPAD_1
    return (
        _GAF if (grid.document and grid.document.suffix == ".gaf") or _GAF_START.search(grid.head) else None
    )


def has_go_file(sources: Sources) -> bool:
    return any(isinstance(it, Grid) and go_columns(it) for it in sources.tables)


def evidence_filter(options: ReadingOptions, keeps_no_data: bool) -> Callable[[str], bool]:
    """Gives a test of whether a row with some evidence, as a code or an ECO id, is left out."""
    wanted, barred = (
        {_checked(it) for it in given} for given in (options.evidence, options.exclude_evidence)
    )
    barred |= set() if keeps_no_data else {_NO_DATA}
    finer = (wanted | barred) - {*GENE_ONTOLOGY.evidence, *_ECO_OF.values()}
    by_code = any(it in GENE_ONTOLOGY.evidence for it in (*wanted, *map(str.upper, options.exclude_evidence)))

    def is_left_out(cell: str) -> bool:
        if by_code and cell.startswith("ECO:") and cell not in {*_CODE_OF, *wanted, *barred}:
            raise OptionError(
                f"Cannot tell which evidence code {cell} falls under. Name it in evidence or exclude_evidence too."
            )
        if finer and not cell.startswith("ECO:"):
            raise OptionError(
                f"A GAF file has evidence codes such as {cell}, and none means just {min(finer)}."
            )
        code = cell.upper()
        names = {code, _CODE_OF.get(code), _ECO_OF.get(code)}
        return bool(names & barred or (wanted and not names & wanted))

    return is_left_out


def _checked(evidence: str) -> str:
    if evidence.upper() not in GENE_ONTOLOGY.evidence and not re.fullmatch(r"(?i)ECO:\d{7}", evidence):
        raise not_one_of("evidence code", evidence, GENE_ONTOLOGY.evidence)
    return evidence.upper()
