"""Annotations from tables and mappings."""

import gzip

import pyoxigraph
import pytest
import rdflib
from reading import reading_of

import semsim_rdf
from semsim_rdf import SemsimWarning, SourceError
from semsim_rdf.rdf.terms import local_name

EX = "http://example.org/"
SUBJECT = "http://purl.org/dc/terms/subject"
TAXONOMY = f"""@prefix ex: <{EX}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
ex:Food skos:narrower ex:Fruit, ex:Nut, ex:Dried, ex:Date1, ex:Date2 . ex:Fruit skos:narrower ex:Apple, ex:Pear .
ex:Dried skos:prefLabel "Fruit, dried" . ex:Apple skos:prefLabel "Green apple" ; skos:altLabel "Pomme"@fr .
ex:Date1 skos:prefLabel "date" . ex:Date2 skos:prefLabel "date" .
ex:Old skos:prefLabel "Green apple" ; <http://www.w3.org/2002/07/owl#deprecated> true .
"""
CLEAN = {("pie1", "Apple"), ("pie1", "Nut"), ("tart2", "Pear"), ("tart2", "Dried")}
ROWS = 'pie1,ex:Apple\npie1,ex:Nut\ntart2,ex:Pear\ntart2,"Fruit, dried"\n'
SAVED = {
    "clean": "resource,concept\n" + ROWS,
    "no header": ROWS,
    "own words": "bake,filling\n" + ROWS,
    "header that is a concept": "bake,food\n" + ROWS,
    "spreadsheet": "\ufeffMy bakes, 2026;\r\n;\r\n RESOURCE ; Concept \r\n pie1 ; ex:Apple \r\n\r\n;\r\n"
    "pie1;ex:Nut\r\ntart2;ex:Pear\r\ntart2;Fruit, dried",
    "title without header": "My bakes\n\n" + ROWS,
    "joined files": "sep=,\nresource,concept\n" + ROWS + "resource,concept\n# the end\n",
    "tabs and labels": "pie1\tgreen  APPLE\npie1\tnut\ntart2\tPear\ntart2\tFruit, dried\n",
    "iris": f"id,term\npie1,{EX}Apple\npie1,<{EX}Nut>\ntart2,{EX}Pear {EX}Dried\n",
    "several in a cell": 'pie1,Pomme;Nut\ntart2,"Pear|Fruit, dried"\n',
    "commas in a cell": 'item,tags\npie1,"Apple, Nut"\ntart2,"Pear, Fruit, dried"\n',
    "several in a row": "item,tags\npie1,Apple,Nut\ntart2,Pear,Dried\n",
    "numbered columns": "item,Tag 1,Tag 2,note\npie1,Apple,Nut,Fruit\ntart2,Pear,Dried,\n",
    "pandas": ",bake,concepts\n0,pie1,\"['Apple', 'Nut']\"\n1,tart2,\"['Pear', 'Dried']\"\n",
    "other order": "concept,year,resource\nApple,1,pie1\nNut,2,pie1\nPear,3,tart2\nDried,4,tart2\n",
    "other order without header": "Apple,pie1\nNut,pie1\nPear,tart2\nDried,tart2\n",
}
OBO = "format-version: 1.2\n" + "".join(
    f"\n[Term]\nid: {prefix}:000000{n}\nalt_id: {prefix}:000009{n}\n" + f"is_a: {prefix}:0000001\n" * (n > 1)
    for prefix in ("HP", "GO")
    for n in range(1, 8)
)


@pytest.fixture
def files(tmp_path):
    def save(table, name="table.csv", taxonomy=TAXONOMY):
        (tmp_path / "taxonomy.owl").write_text(taxonomy)
        (tmp_path / name).write_bytes(table if isinstance(table, bytes) else table.encode())
        return tmp_path / "taxonomy.owl", tmp_path / name

    return save


def annotations(*sources, predicate=SUBJECT, **options):
    triples = reading_of(*sources, **options).all_triples
    resources, concepts = (map(local_name, triples.texts(ids)) for ids in triples.pairs(predicate))
    return set(zip(resources, concepts, strict=True))


@pytest.mark.parametrize("variant", SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(files, variant):
    assert annotations(*files(SAVED[variant])) == CLEAN


def test_a_table_may_be_gzipped_unicode_text_of_any_name(files):
    assert annotations(*files(gzip.compress(SAVED["tabs and labels"].encode("utf-16")), "table.txt")) == CLEAN


def test_a_long_table_is_read_across_chunks(files):
    rows = [f'r{n},"Apple\nNut"\n' if n % 9000 == 5 else f"r{n},Pear\n" for n in range(40_000)]
    found = annotations(*files("".join(rows)))
    assert len(found) == 40_005
    assert {("r9005", "Nut"), ("r39999", "Pear")} <= found
    with pytest.warns(SemsimWarning, match=r"1 row .*line 40006, has no resource"):
        semsim_rdf.load(*files("".join(rows) + ",Nut\n"))


def test_a_mapping_takes_terms_of_any_kind(files):
    mapping = {
        "pie1": {rdflib.URIRef(EX + "Apple"), pyoxigraph.NamedNode(EX + "Nut")},
        rdflib.URIRef(EX + "tart2"): ["Pear", "Fruit, dried"],
        3: "Nut",
        "plain": [],
    }
    assert annotations(files("")[0], mapping) == CLEAN | {("3", "Nut")}
    assert semsim_rdf.load(files("")[0], mapping).semsim("plain", "pie1") == 0


def test_resources_are_found_by_what_the_table_calls_them(files):
    table = "id,title,concept\nshop:7,Crumble,Apple\nPear tart,,Pear\nex:b,Bar,Nut\nknown,,Nut\nbare,,\n"
    model = semsim_rdf.load(*files(table, taxonomy=TAXONOMY + 'ex:known ex:price "3" .'))
    assert set(map(str, model.resources)) == {
        "https://semsim-rdf.invalid/shop/7",
        "https://semsim-rdf.invalid/Pear%20tart",
        EX + "b",
        EX + "known",
    }
    assert model.semsim("shop:7", "Crumble") == model.semsim("Pear tart", ["Pear"]) == 1
    assert model.semsim("bare", "Bar") == 0


def test_a_resource_may_be_called_like_the_header(files):
    assert annotations(*files("item,concept\nitem,Apple\n")) == {("item", "Apple")}


def test_the_annotation_property_is_the_tables_too(files):
    sources = files(ROWS)
    assert annotations(*sources, predicate=EX + "has", annotation_property=("ex:has",)) == CLEAN
    assert len(semsim_rdf.load(*sources, annotation_property="ex:has").resources) == 2


def test_an_unknown_concept_is_counted(files):
    with pytest.warns(SemsimWarning, match="2 annotations"):
        model = semsim_rdf.load(*files(ROWS + "pie1,Quince\ntart2,ex:Plum\n"))
    assert model.semsim("pie1", ["Apple", "Nut"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("resource,concept\npie1,Quince\n", "No concept.*'Quince'.*http://example.org/"),
        ("resource,concept\npie1,date\n", "'date' is ambiguous.*Date1.*Date2"),
        ("resource,concept\n", "no rows"),
        ("pie1\ntart2\n", "2 columns"),
        ('resource,concept\npie1,"Apple\ntart2,Pear\n', "line 2.*never closed"),
        ("resource,concept\ncafé,Apple\n".encode("cp1252"), "not UTF-8.*CSV UTF-8"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(files, table, cause):
    with pytest.raises(SourceError, match=cause):
        semsim_rdf.load(*files(table))


def test_negated_rows_of_hpoa_are_left_out(files):
    signs = [
        ("", "1/2"),
        ("NOT", ""),
        ("", "0/12"),
        ("", "0%"),
        ("", "HP:0040285"),
        ("", "0.5%"),
        ("", "10/10"),
    ]
    rows = [f"OMIM:1\tGout\t{sign}\tHP:000000{n}\t{often}\tP\n" for n, (sign, often) in enumerate(signs, 1)]
    text = "#version: 1\ndatabase_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect\n" + "".join(rows)
    sources = files(text, "phenotype.hpoa", OBO)
    assert annotations(*sources) == {("1", "HP_0000001"), ("1", "HP_0000006"), ("1", "HP_0000007")}
    assert reading_of(*sources).notes == [f"{sources[1]}: Left out 4 negated rows."]
    with pytest.raises(SourceError, match="truncated"):
        annotations(*files(text[:-12], "phenotype.hpoa", OBO))


def test_gaf_gives_genes_by_id_and_symbol(files):
    rows = [("P1", "abc", "enables", 2), ("P1", "abc", "NOT|enables", 3), ("P2", "xyz", "", 92)]
    text = "!gaf-version: 2.2\n" + "".join(
        f'UniProtKB\t{gene}\t{symbol}\t{sign}\tGO:{n:07}\tPMID:1\tIDA\t\tF\t"5 end\t\tgene\ttaxon:1\t20200101\tX\n'
        for gene, symbol, sign, n in rows
    )
    model = semsim_rdf.load(*files(text, "genes.txt", OBO))
    assert model.semsim("UniProtKB:P1", "xyz", weighting="iic") == 1


def test_diseases_and_genes_are_ranked_from_the_published_files(data):
    diseases = semsim_rdf.load(data / "hpo/hp.obo.gz", data / "hpo/omim.hpoa.gz")
    assert (len(diseases.concepts), len(diseases.resources)) == (19_034, 8_359)
    assert "epilep" in diseases.similar("OMIM:619340", k=1)[0].label.lower()
    genes = semsim_rdf.load(data / "go/go-basic.obo.gz", data / "go/ecocyc.gaf.gz")
    assert len(genes.similar("UniProtKB:P0A776", k=5)) == 5


NUMBERED = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:c:1994> skos:prefLabel "Quasars" ; skos:broader <urn:c:1> .
<urn:c:2009> skos:prefLabel "Sunspots" ; skos:broader <urn:c:1> ."""


@pytest.mark.parametrize("header", ["Subject Headings", "Schlagwort"])
def test_a_year_is_not_taken_for_a_concept(tmp_path, header):
    (tmp_path / "t.ttl").write_text(NUMBERED)
    (tmp_path / "t.csv").write_text(
        f"Accession No.,Title,Year,{header}\nA1,One,2009,Quasars.\nA2,Two,1994,\n"
    )
    model = semsim_rdf.load(tmp_path / "t.ttl", tmp_path / "t.csv")
    assert (len(model.resources), model.semsim("A1", ["Quasars"])) == (1, 1)


def test_two_unknown_columns_of_concepts_are_an_error(tmp_path):
    (tmp_path / "t.ttl").write_text(NUMBERED)
    (tmp_path / "t.csv").write_text("id,likes,hates\nA1,Quasars,Sunspots\n")
    with pytest.raises(semsim_rdf.SourceError, match="'likes' and 'hates' both hold concepts"):
        semsim_rdf.load(tmp_path / "t.ttl", tmp_path / "t.csv")
