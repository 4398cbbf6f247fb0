"""A table as the taxonomy."""

import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from rdflib import SKOS
from tables import CASES, TOY, annotated, edges, saved

import semsim_rdf
from semsim_rdf import OptionError, SemsimWarning, SourceError, TermError
from semsim_rdf.read import cache

TOOLS = [("drill", "tool"), ("fretsaw", "saw"), ("hacksaw", "saw"), ("saw", "tool")]
BY_ID = "1,tool,\n2,saw,1\n3,drill,1\n4,hacksaw,2\n5,fretsaw,2\n"
SAVED = {
    "parents": (CASES / "parents.csv").read_text(),
    "levels": (CASES / "levels.csv").read_text(),
    "ids": "id,name,parent_id\n" + BY_ID,
    "ids and terms": "id,term,broader\n" + BY_ID,
    "pandas": ",id,name,parent\n0,1,tool,\n1,2,saw,1.0\n2,3,drill,1.0\n3,4,hacksaw,2.0\n4,5,fretsaw,2.0\n",
    "own words": "Nr,name,parent\n" + BY_ID,
    "own word for the label": "code,implement,parent code\n" + BY_ID.replace("tool,", "tool,0"),
    "parents by name": "id,label,parent\n1,tool,NULL\n2,saw,Tool\n3,drill,tool\n4,hacksaw,SAW\n5,fretsaw,2\n",
    "parent first": "parent,child\n,tool\ntool,saw\ntool,drill\nsaw,hacksaw\nsaw,fretsaw\n",
    "spreadsheet": "\ufeffOur tools;\r\n;\r\n TERM ; Parent \r\nhacksaw;saw\r\n\r\n;\r\nfretsaw; saw\r\n"
    "saw;tool\r\ndrill;tool\r\ntool;\r\n# the end\r\n",
    "outline": "Tools\n\nTIER 1\tTIER 2\tTIER 3\ntool\n\tsaw\n\t\thacksaw\n\n\t\tfretsaw\n\tdrill\n",
    "blank repeats": "L1,L2,L3\ntool,saw,hacksaw\n,,fretsaw\nTool,drill,-\n",
    "categories": "Category,Subcategory,Sub-subcategory\ntool,saw,hacksaw\ntool,saw,fretsaw\ntool,drill,\n",
    "levels with ids": "id,level 1,level 2,level 3\n7,tool,saw,hacksaw\n8,tool,saw,fretsaw\n9,tool,drill,\n",
    "paths as names": "name,L1,L2,L3\ntool/saw/hacksaw,tool,saw,hacksaw\ntool/saw/fretsaw,tool,saw,fretsaw\n"
    "tool/drill,tool,drill,\n",
    "saved by R": "L1,L2,L3\ntool,saw,hacksaw\ntool,saw,fretsaw\ntool,drill,NA\ntool,NA,NA\n",
    "totals": "L1,L2,L3,count\ntool,saw,hacksaw,1\ntool,saw,fretsaw,2\ntool,drill,,3\nTotal,,,6\n",
    "terms under levels": "Category,Subcategory,Term\ntool,saw,hacksaw\ntool,saw,fretsaw\ntool,drill,\n",
    "under owl:Thing": "id,name,parents\n" + BY_ID.replace("tool,", "tool,owl:Thing"),
    "thesaurus": "Term,BT,NT,USE\ntool,,saw; drill,\nborer,,,drill\nsaw,tool,fretsaw,\nhacksaw,saw,,\ndrill,,,\n",
    "paths": "tool\ntool > saw\ntool > saw > hacksaw\ntool > saw > fretsaw\ntool > drill\n",
    "Google": "# Version: 2021\r\n1 - tool \r\n2 - tool > saw\r\n3 \u2013 tool\xa0> drill\r\n"
    "4 - tool > saw > hacksaw\r\n5 - tool > saw > fretsaw\r\n",
}


@pytest.mark.parametrize("variant", SAVED)
def test_a_taxonomy_as_people_save_it_gives_the_clean_result(tmp_path, variant):
    items = saved(tmp_path, "id,category\n1,hacksaw\n2,tool > drill\n", "items.csv")
    model = semsim_rdf.load(items, saved(tmp_path, SAVED[variant]))
    assert (edges(model), len(model.concepts)) == (TOOLS, 5)
    assert annotated(model) == {"1": {"hacksaw"}, "2": {"drill"}}


@given(st.lists(st.integers(0, 99), min_size=2, max_size=12), st.randoms())
def test_parents_levels_and_rdf_give_the_same_scores(tmp_path, draws, random):
    paths, graph = [["c0"]], rdflib.Graph()
    for number, draw in enumerate(draws, 1):
        paths.append([*paths[draw % number], f"c{number}"])
        graph.add((rdflib.URIRef(f"urn:c{number}"), SKOS.broader, rdflib.URIRef(f"urn:{paths[-1][-2]}")))
    names = [path[-1] for path in paths]
    random.shuffle(paths)
    parents = "term,parent\n" + "".join(",".join(path[:-3:-1]) + "\n" for path in paths)
    levels = "\n".join(map(",".join, [[f"Level {n}" for n in range(1, 14)], *paths]))
    right = semsim_rdf.load(graph).matrix(names, measure="consim")
    for table in parents, levels:
        assert (semsim_rdf.load(saved(tmp_path, table)).matrix(names, measure="consim") == right).all()


def test_one_name_under_two_parents_in_levels_is_two_concepts(tmp_path):
    levels = saved(tmp_path, "Level 1,Level 2\nsaw,other\ndrill,other\n")
    model = semsim_rdf.load(levels, {"a": "saw > other", "b": "drill > other"})
    assert edges(model) == [("other", "drill"), ("other", "saw")]
    assert model.semsim("a", "b") == 0
    assert model.semsim("a", ["saw > other"]) == 1
    with pytest.raises(TermError, match="ambiguous"):
        model.parents("other")


def test_a_concept_may_have_several_parents_and_synonyms(tmp_path):
    table = 'id,name,parent,synonyms\n007,"saw, small",,\n7,knife,,\nx,penknife,007|7,jackknife; folder\n'
    model = semsim_rdf.load(saved(tmp_path, table), {"a": "folder", "b": "007", "c": "saw, small"})
    assert edges(model) == [("penknife", "knife"), ("penknife", "saw, small")]
    assert annotated(model) == {"a": {"penknife"}, "b": {"saw, small"}, "c": {"saw, small"}}


def test_a_table_may_add_to_an_ontology(tmp_path):
    model = semsim_rdf.load(TOY, saved(tmp_path, "term,parent\nskidding,sliding\nspark,TOY:0000005\n"))
    assert {("skidding", "sliding"), ("spark", "glow")} < set(edges(model))
    assert len(model.concepts) == 8


def test_items_may_spell_out_their_levels(tmp_path):
    items = saved(
        tmp_path, "sku,Level 1,Level 2,Level 3\na,tool,saw,hacksaw\nb,tool,saw,fretsaw\nc,tool,drill,\n"
    )
    for model in semsim_rdf.load(items), semsim_rdf.load(CASES / "parents.csv", items):
        assert edges(model) == TOOLS
        assert annotated(model) == {"a": {"hacksaw"}, "b": {"fretsaw"}, "c": {"drill"}}


@pytest.mark.parametrize(
    ("table", "message", "kept"),
    [
        ("term,parent\ntool,\nsaw,tol\naxe,tol\n", "line 3: The parent 'tol' has no row.* 1 more row", 2),
        ("term,parent\ntool,tool\nsaw,tool\n", "line 2: 'tool' is its own parent", 1),
        ("term,parent\ntool,\n,tool\nsaw,tool\n", "line 3: Left out a row", 1),
        ("L1,L2,L3\ntool,saw,\ntool,,hacksaw\n", "line 3: Level 2 is blank", 2),
    ],
)
def test_a_doubtful_row_gets_a_warning_with_its_line(tmp_path, table, message, kept):
    with pytest.warns(SemsimWarning, match=message):
        assert len(edges(semsim_rdf.load(saved(tmp_path, table)))) == kept


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("id,name,parent\n1,a,\n2,a,\n3,b,a\n", "line 4: the parent 'a' fits 2"),
        ("id,name,parent\n1,a,\n1,b,\n", "line 3: '1' is 'b' here, but 'a'"),
        ("L1,L2\n,saw\n", "line 2: 'saw' has nothing above"),
        ("id,L1,L2\n1,tool,saw\n2,tool,saw\n", "line 3: .*--column resource=id"),
        ("term,parent\nsaw, small,tool\n", "line 2: the row has more cells"),
    ],
)
def test_a_row_that_can_be_read_in_two_ways_stops(tmp_path, table, cause):
    with pytest.raises(SourceError, match=cause):
        semsim_rdf.load(saved(tmp_path, table))


def test_columns_serve_a_taxonomy_and_its_items_at_once(tmp_path):
    tree = saved(tmp_path, "id,Wort,oben\n" + BY_ID, "tree.csv")
    items = saved(tmp_path, "id,Ware,Art\n1,a,4\n2,a,3\n", "items.csv")
    for columns in (
        {"parent": "oben", "label": "Wort", "resource": "Ware", "concept": "Art"},
        {
            "tree.csv:parent": 3,
            "tree.csv:concept": 1,
            "tree.csv:label": 2,
            "resource": 2,
            "items.csv:concept": 3,
        },
    ):
        model = semsim_rdf.load(tree, items, columns=columns)
        assert (edges(model), annotated(model)) == (TOOLS, {"a": {"hacksaw", "drill"}})
    with pytest.raises(OptionError, match=r"tree\.csv:parent"):
        semsim_rdf.load(tree, items, columns={"parent": 3})
    ranks = saved(tmp_path, "kingdom,genus\ntool,saw\ntool,drill\n")
    assert edges(semsim_rdf.load(ranks, columns={"levels": ["kingdom", "genus"]})) == TOOLS[::3]


def test_cached_items_follow_their_taxonomy_and_keep_their_warnings(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.cached, "__defaults__", (0,))
    items = saved(tmp_path, "id,concept\na,saw\n", "items.csv")
    for code in "1", "1", "2":
        with pytest.warns(SemsimWarning, match="'9' has no row"):
            model = semsim_rdf.load(saved(tmp_path, f"id,name,parent\n{code},saw,9\n"), items)
        assert model.annotations("a") == [rdflib.URIRef(f"https://semsim-rdf.invalid/concept/{code}")]


def test_a_published_taxonomy_needs_no_rdf(data, tmp_path, run):
    iab = data / "tables/iab-content.tsv"
    items = saved(
        tmp_path, "id,title,categories\n150,Rides,151\n2,Pubs,Bars & Restaurants\n3,Polo,Equine Sports\n"
    )
    model = semsim_rdf.load(iab, items)
    assert (len(model.concepts), [it.label for it in model.similar("Rides")]) == (705, ["Pubs"])
    assert len(semsim_rdf.load(iab, columns={"levels": [4, 5, 6, 7]}).concepts) == 705
    query = 'SELECT ?title { ?x dct:subject/skos:broader/skos:prefLabel "Sports" ; rdfs:label ?title }'
    assert "Polo" in run("query", iab, items, "-e", query).stdout
    run("annotate", iab, items, "--merge", "-o", "all.ttl")
    merged = rdflib.Graph().parse(tmp_path / "all.ttl")
    assert len(set(merged.subjects(rdflib.RDF.type, SKOS.Concept))) == 704
    for sources in [merged], [tmp_path / "all.ttl", iab, items]:
        assert (semsim_rdf.load(*sources).matrix() == model.matrix()).all()


@pytest.mark.parametrize(
    "table",
    [
        "Term,BT,UF\ntool,,\ndrill,tool,borer; auger\n",
        "Term,BT,USE\ntool,,\nborer,,Drill\ndrill,tool,\n",
        "id,skos:prefLabel@en,skos:altLabel@en,skos:broader\n1,tool,,\n2,drill,borer,1\n",
    ],
)
def test_a_thesaurus_finds_a_term_by_its_synonym(tmp_path, table):
    model = semsim_rdf.load(saved(tmp_path, table))
    assert (model.label(model.resolve("borer")), len(model.concepts)) == ("drill", 2)


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("id,name,Category,Subcategory\na,Ace,tool,saw\nb,Bit,tool,drill\n", None),
        ("sku,Dept,Aisle\na,tool,saw\nb,tool,drill\n", {"levels": ["Dept", "Aisle"]}),
        ("sku,kind\na,tool > saw\nb,tool > drill\n", {"levels": "kind"}),
    ],
)
def test_a_product_list_brings_its_own_taxonomy(tmp_path, table, columns):
    model = semsim_rdf.load(saved(tmp_path, table), columns=columns)
    assert annotated(model) == {"a": {"saw"}, "b": {"drill"}}
    assert edges(model) == [("drill", "tool"), ("saw", "tool")]


def test_two_paths_in_a_cell_are_not_taken_for_one(tmp_path):
    table = saved(tmp_path, 'sku,kind\na,"tool > saw, tool > drill"\n')
    with pytest.raises(SourceError, match=r"line 2: .* only one path"):
        semsim_rdf.load(table, columns={"levels": "kind"})


def test_a_header_in_own_words_is_no_concept(tmp_path):
    table = saved(tmp_path, "Nr,Begriff,Ober\n" + BY_ID)
    assert edges(semsim_rdf.load(table, columns={"concept": 1, "label": 2, "parent": 3})) == TOOLS


def test_a_column_of_numbers_is_not_taken_for_ids_of_concepts(tmp_path):
    tools = saved(tmp_path, SAVED["ids"], "tools.csv")
    for table in "item,category_id,qty\na,2,1\nb,3,4\n", ",item,category\n0,a,2\n1,b,3\n":
        assert annotated(semsim_rdf.load(tools, saved(tmp_path, table))) == {"a": {"saw"}, "b": {"drill"}}
    with pytest.raises(SourceError, match="'kind' and 'qty' both hold"):
        semsim_rdf.load(tools, saved(tmp_path, "item,kind,qty\na,2,1\nb,3,4\n"))
