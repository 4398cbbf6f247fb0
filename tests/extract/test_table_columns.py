"""Which columns of a table are read: by a guess that is safe, by `columns`, or by a format's specification."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import CASES, TOY, annotated, saved

import semsim_rdf
from semsim_rdf import OptionError, SemsimWarning, SourceError, TermError
from semsim_rdf.rdf.terms import local_name
from semsim_rdf.read import cache

GENES = {"g1": {"rolling"}, "g2": {"sliding"}, "g3": {"flicker"}}
RIGHT = {
    "v1.gpad": GENES,
    "v2.gpad": GENES,
    "genes.txt": {"101": {"rolling", "glow"}, "102": {"sliding"}, "103": {"flicker"}},
    "excluded.tsv": {"p1": {"flicker"}, "p2": {"rolling"}},
    "suffixes.tsv": {"p1": {"rolling", "glow"}, "p2": {"sliding"}, "p3": {"flicker"}},
    "no-header.csv": {"intro": {"rolling"}, "ch1": {"sliding"}, "ch2": {"flicker"}},
    "odd-cells.csv": {"%21Kung": {"rolling"}, "b": {"sliding"}, "c": {"glow"}},
    "terms.gmt": {
        "AAA": {"rolling", "flicker"},
        "BBB": {"rolling", "sliding"},
        "CCC": {"rolling"},
        "DDD": {"sliding"},
        "EEE": {"flicker"},
    },
}
PAPERS = {"p1": {"rolling", "glow"}, "p2": {"sliding", "flicker"}}


@pytest.mark.parametrize("name", RIGHT)
def test_an_awkward_table_is_read_rightly(name):
    assert annotated(semsim_rdf.load(TOY, CASES / name)) == RIGHT[name]


def test_a_gene_of_hpo_is_found_by_its_id_and_keeps_its_iri():
    model = semsim_rdf.load(TOY, CASES / "genes.txt")
    assert str(model.resolve("NCBIGene:101")) == str(model.resolve("AAA")) == "https://semsim-rdf.invalid/101"


def test_a_few_bad_rows_are_left_out_with_one_warning(tmp_path):
    with pytest.warns(SemsimWarning, match=r"Left out 2 rows .* line 6, has no resource") as found:
        assert annotated(semsim_rdf.load(TOY, CASES / "row-without-id.gaf")) == GENES
    assert len(found) == 1
    with pytest.warns(SemsimWarning, match="line 3, is a comment"):
        semsim_rdf.load(TOY, saved(tmp_path, "id,concept\na,glow\n# 1 hit,rolling\n# note, see below\n"))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ((CASES / "open-quote.tsv").read_text(), "line 1: a quotation mark"),
        ('"a\tglow\nb\tglow\n12"\trolling\nc\tglow\n', "line 1: a quotation mark"),
        ((CASES / "row-numbers.csv").read_text(), r'columns={"resource": "paper"} \(--column resource=paper'),
        ("id,film,genre\n1,Up,glow\n2,Up,rolling\n3,It,glow\n4,It,sliding\n", "'id' .4 values. or .*'film'"),
        ((CASES / "database-first.tsv").read_text(), r"column 1 \(2 values\) or column 2 \(4 values\)"),
        ("patient,gene_id,hpo\na,g1,glow\nb,g1,rolling\nc,g2,glow\n", "'patient' .*'gene_id'"),
        (
            "sample,who,tag\n" + "".join(f"s{n % 3},w{n // 2},glow\n" for n in range(2000)),
            "'sample' .3 values",
        ),
        ("id,subject,keywords\na,glow,rolling\nb,sliding,flicker\n", "'subject' and 'keywords' both hold"),
        ("TOY:0000003,rolling\nTOY:0000004,sliding\n", "no column seems to hold the resources"),
        ("id,concept\na,glow\n,rolling\nb,glow\n,sliding\n", "line 3: .*no resource"),
        ("id,concept,negated\na,glow,perhaps\n", "line 2: 'perhaps' does not say"),
        ("proband,gene,hpo\na,g1,glow\nb,g1,rolling\nc,g2,glow\n", "'proband' .*'gene'"),
        ("gene,patient,hpo\ng1,a,glow\ng1,b,rolling\ng2,c,glow\n", "'gene' .*'patient'"),
        ("date,who,hpo\n2020-01-01,a,glow\n2020-01-02,a,rolling\n2020-01-03,b,glow\n", "'date' .*'who'"),
        ("item,main,also\na,glow,rolling\nb,glow,sliding\nc,glow,\nd,glow,\n", "'main' and 'also' both"),
        ("item\ttag\n1\ta\tglow\n2\ta\trolling\n", "line 2: .*more cells than the header"),
        ("taxon,locus,go\n9606,L1,glow\n9606,L2,rolling\n", "'taxon' .1 value. or .*'locus'"),
        ("author,title,subject\na1,Up,glow\na1,It,rolling\na2,Us,glow\na2,We,glow\n", "'author' .*'title'"),
    ],
    ids=range(18),
)
def test_a_guess_that_could_be_wrong_stops(tmp_path, table, cause):
    with pytest.raises(SourceError, match=cause):
        semsim_rdf.load(TOY, saved(tmp_path, table))


@pytest.mark.parametrize(
    "table",
    [
        "id,paper_id,concept\n1,p1,rolling\n2,p1,glow\n3,p2,sliding\n4,p2,flicker\n",
        "patient_id,gene,hpo_terms\np1,g,rolling|glow\np2,g,sliding|flicker\n",
        "id,doi,concept\np1,10.1/a,rolling\np1,10.1/a,glow\np2,10.1/b,sliding\np2,10.1/b,flicker\n",
        "id,term,term id\np1,rolling,TOY:0000003\np1,glow,TOY:0000005\np2,sliding,TOY:0000004\np2,,TOY:0000006\n",
        "subject,predicate,object\np1,has,rolling|glow\np2,has,sliding|flicker\n",
        "name,parent,symptoms,excluded\np1,,rolling;glow,flicker\np2,p1,sliding;flicker,\n",
        "title,year,genre\np1,2020,rolling|glow\np2,2020,sliding|flicker\n",
        "id,parent,symptoms\np1,,rolling;glow\np2,p1,sliding;flicker\n",
        "id,tags\np1,rolling [TOY:0000003]; light (TOY:0000005)\np2,thing > motion > sliding|glow>flicker\np2,NA\n",
        "id,tags,qualifier,frequency\np1,rolling|glow,,1\np1,sliding,not,\np2,sliding|flicker,,\np2,glow,,0\n",
    ],
    ids=range(10),
)
def test_a_safe_guess_goes_on(tmp_path, table):
    assert annotated(semsim_rdf.load(TOY, saved(tmp_path, table))) == PAPERS


def test_named_columns_win(tmp_path, run):
    numbered = CASES / "row-numbers.csv"
    for columns in {"resource": "Paper"}, {"resource": 2, "concept": 3}, {"row-numbers.csv:resource": 2}:
        assert annotated(semsim_rdf.load(TOY, numbered, columns=columns)) == PAPERS
    assert set(annotated(semsim_rdf.load(TOY, numbered, columns={"resource": "id"}))) == set("1234")
    diseases = semsim_rdf.load(TOY, CASES / "database-first.tsv", columns={"resource": [1, 2], "label": 3})
    assert annotated(diseases)["3"] == {"flicker"}
    assert (len(diseases.resources), diseases.label("ORPHA:4")) == (4, "ILLNESS 4")
    both = saved(tmp_path, "Staff\nwho,likes,hates\nann,glow,rolling\n")
    assert annotated(semsim_rdf.load(TOY, both, columns={"concept": "hates"})) == {"ann": {"rolling"}}
    options = "--column", "concept=likes", "--column", "concept=3", "--measure", "jaccard", "--format", "csv"
    assert ",0.5" in run("score", TOY, both, "--pair", "ann", "glow", *options).stdout


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"resource": "papr"}, "'papr'. Did you mean 'paper'"),
        ({"resorce": "paper"}, "Did you mean 'resource'"),
        ({"resource": 4}, "no column 4"),
        ({"resource": 0}, "number from 1"),
        ({"resource": 2, "concept": "paper"}, "two roles"),
        ({"label": [1, 2]}, "Only one column"),
        ({"other.csv:resource": 2}, "Unknown table"),
        ({"definition": 1}, "read as annotations"),
        ("paper", "takes a mapping"),
    ],
)
def test_a_named_column_is_obeyed_or_is_an_error(columns, cause):
    with pytest.raises(OptionError, match=cause):
        semsim_rdf.load(TOY, CASES / "row-numbers.csv", columns=columns)


def test_columns_need_a_table():
    with pytest.raises(OptionError, match="no source is one"):
        semsim_rdf.load(TOY, {"a": "glow"}, columns={"resource": "paper"})


NAMES = {"rolling": "TOY:0000003", "sliding": "TOY:0000004", "glow": "TOY:0000005", "flicker": "TOY:0000006"}


@given(
    st.dictionaries(
        st.from_regex(r"r\d{1,3}", fullmatch=True).filter(str.isascii),
        st.lists(st.sampled_from(list(NAMES)), min_size=1),
        min_size=1,
    ),
    st.sampled_from(["|", ";", "; ", ",", ", "]),
    st.booleans(),
    st.randoms(),
)
def test_lists_in_cells_give_what_rows_give(tmp_path, concepts, separator, has_header, random):
    def cell(names):
        return separator.join(
            random.choice([it, it.upper(), NAMES[it], f"{it} ({NAMES[it]})"]) for it in names
        )

    table = "item\ttags\n" * has_header + "".join(f"{name}\t{cell(own)}\n" for name, own in concepts.items())
    found = annotated(semsim_rdf.load(TOY, saved(tmp_path, table)))
    assert found == {name: set(own) for name, own in concepts.items()}


def weights(*sources, **options):
    reading = semsim_rdf.load(TOY, *sources, **options).extraction.reading
    rows = reading.table_rows
    assert reading.row_weights.dtype == np.float64
    names = (map(local_name, rows.texts(it)) for it in (rows.subjects, rows.objects))
    return sorted((a, int(b[-1]), weight) for a, b, weight in zip(*names, reading.row_weights, strict=True))


def test_weights_come_from_a_named_column_or_a_mapping(tmp_path, monkeypatch):
    monkeypatch.setattr(cache.cached, "__defaults__", (0,))
    table = saved(tmp_path, "id;tags;weight\na;glow|rolling;2,5\na;glow;0\nb;sliding;\nc;;4\n")
    assert semsim_rdf.load(TOY, table).extraction.reading.row_weights is None
    own = [("a", 3, 2.5), ("a", 5, 2.5), ("b", 4, 1)]
    for _ in "fresh", "cached":
        found = weights(
            {"d": ["glow"]}, table, {"e": {"glow": 3, "rolling": None}}, columns={"weight": "weight"}
        )
        assert found == [*own, ("d", 5, 1), ("e", 3, 1), ("e", 5, 3)]


@pytest.mark.parametrize("weight", ["-1", "inf", "nan", "heavy", "1/0", "1,500"])
def test_a_bad_weight_is_named_with_its_line(tmp_path, weight):
    table = saved(tmp_path, f"id\ttags\tw\na\tglow\t1\nb\tglow\t{weight}\n")
    with pytest.raises(SourceError, match=f"line 3: .*weight '{weight}'"):
        semsim_rdf.load(TOY, table, columns={"weight": "w"})
    with pytest.raises(SourceError, match=f"'glow' of 'b': .*weight '{weight}'"):
        semsim_rdf.load(TOY, {"b": {"glow": weight}})


def test_a_point_among_decimal_commas_may_mark_thousands(tmp_path):
    table = "id;tags;w\na;glow;1,500\n"
    assert weights(saved(tmp_path, table), columns={"weight": 3}) == [("a", 5, 1.5)]
    with pytest.raises(SourceError, match=r"line 3: .*'1\.200'.*thousands"):
        weights(saved(tmp_path, table + "b;glow;1.200\n"), columns={"weight": 3})


def test_the_frequencies_of_hpoa_can_be_the_weights(tmp_path):
    often = {
        "1/4": 0.25,
        "30%": 0.3,
        "HP:0040280": 1,
        "HP:0040282": 0.545,
        "HP:0040284": 0.025,
        "": 1,
        "0/3": 0,
    }
    rows = "".join(f'OMIM:{n}\t"Ill\t\tTOY:0000003\t{it}\n' for n, it in enumerate(often))
    table = saved(tmp_path, "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\n" + rows, "a.hpoa")
    found = weights(table, columns={"weight": "frequency"})
    assert [it for *_, it in found] == pytest.approx(list(often.values())[:-1])


def test_an_error_names_all_unknown_terms(tmp_path, run):
    model = semsim_rdf.load(TOY, CASES / "no-header.csv")
    for call in (
        lambda: model.similar(["glow", "fizz", "buzz"]),
        lambda: model.matrix(["intro", "fizz", "buzz"]),
        lambda: model.scores([("intro", ["fizz", "glow"]), ("ch1", "buzz")]),
    ):
        with pytest.raises(TermError, match=r"unknown terms: 'fizz', 'buzz'\.$"):
            call()
    saved(tmp_path, "a,b\nglow,fizz\nbuzz,glow\n")
    assert "'buzz' (line 3)" in run("score", TOY, "--pairs", "table.csv", code=2).stderr


@pytest.mark.parametrize(
    "table",
    [
        "patient,hpo,present\na,glow,yes\na,rolling,no\n",
        "patient,hpo,Observed\na,glow,TRUE\na,rolling,FALSE\n",
        "patient,hpo,status\na,glow,observed\na,rolling,excluded\n",
        "gene,go_id,qualifier\na,glow,not for loan\na,rolling,NOT involved_in\n",
        "patient,observed,excluded\na,glow,rolling\na,,sliding\na,,flicker\n",
    ],
)
def test_what_a_resource_lacks_does_not_count(tmp_path, table):
    assert annotated(semsim_rdf.load(TOY, saved(tmp_path, table))) == {"a": {"glow"}}


@pytest.mark.parametrize(
    "table",
    [
        "id,name,brand,category\n1,Ace,Acme,glow\n2,Bit,Acme,rolling\n3,Cog,Zed,glow\n",
        "cohort,patient no,hpo\nc1,1,glow\nc1,2,rolling\nc2,3,glow\nc2,3,glow\n",
        "study,case,hpo\ns1,1,glow\ns1,2,rolling\ns2,3,glow\n",
    ],
)
def test_a_column_that_only_groups_the_resources_is_passed_over(tmp_path, table):
    model = semsim_rdf.load(TOY, saved(tmp_path, table))
    assert annotated(model) == {"1": {"glow"}, "2": {"rolling"}, "3": {"glow"}}


def test_an_id_that_pandas_wrote_with_a_point_is_found_without_it(tmp_path):
    model = semsim_rdf.load(TOY, saved(tmp_path, "id,concept\n101.0,glow\n102.0,rolling\n"))
    assert model.resolve("101") == model.resolve("101.0")


def test_a_resource_is_not_called_by_a_dash_or_by_another_column(tmp_path):
    genes = saved(
        tmp_path, "hpo_id,ncbi_gene_id,gene_symbol,disease_id\nglow,1,AAA,d\nrolling,2,-,d\nglow,3,CCC,d\n"
    )
    assert semsim_rdf.load(TOY, genes).label("2") == "2"
    assert semsim_rdf.load(TOY, genes, columns={"resource": "disease_id"}).label("d") == "d"
