"""`annotate --update` into files, rdflib graphs and pyoxigraph stores. test_stores.py has the servers."""

import io
import shutil
import warnings

import pyoxigraph
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from rdflib import DCTERMS, RDF, RDFS, Literal, Namespace

import semsim_rdf
from semsim_rdf import OptionError, SemsimError, SemsimWarning, WeightsError
from semsim_rdf.measures.table import MEASURES

SEMSIM, EX = Namespace("https://w3id.org/semsim-rdf#"), Namespace("http://example.org/")
OURS = pyoxigraph.NamedNode("https://w3id.org/semsim-rdf/annotations")
PARENTS = {1: [0], 2: [0], 3: [1], 4: [1], 5: [2], 6: [2, 1], 7: [3]}
ITEMS = {0: {3, 5}, 1: {3}, 2: {4, 5}, 3: {6}, 4: {7, 5}, 5: {4}}

pytestmark = pytest.mark.filterwarnings("ignore:The weights in .* have drifted")


def data(items=ITEMS):
    graph = rdflib.Graph()
    graph += ((EX[f"c{it}"], RDFS.subClassOf, EX[f"c{up}"]) for it in PARENTS for up in PARENTS[it])
    graph += ((EX[f"r{it}"], DCTERMS.subject, EX[f"c{concept}"]) for it in items for concept in items[it])
    return graph


def triples(target):
    if isinstance(target, rdflib.Dataset):
        return set(target.graph(rdflib.URIRef(OURS.value)))
    if isinstance(target, rdflib.Graph):
        return set(target)
    if isinstance(target, pyoxigraph.Store):
        text = target.dump(format=pyoxigraph.RdfFormat.N_TRIPLES, from_graph=OURS)
    else:
        quads = pyoxigraph.parse(path=target)
        text = pyoxigraph.serialize((it.triple for it in quads), format=pyoxigraph.RdfFormat.N_TRIPLES)
    return set(rdflib.Graph().parse(data=text, format="nt"))


def as_graph(found):
    graph = rdflib.Graph()
    graph += found
    return graph


def weights(target):
    return {it for it in triples(target) if "/weighting/" in it[0] or "#ic" in it[1] or "#weight" in it[1]}


def links(target):
    graph, columns = as_graph(triples(target)), (SEMSIM.source, SEMSIM.rank, SEMSIM.target, SEMSIM.score)
    found = [[graph.value(link, it) for it in columns] for link in set(graph.subjects(SEMSIM.method))]
    return sorted((a, int(rank), b, round(float(score), 10)) for a, rank, b, score in found if a)


def expected(sources, kept, k, **options):
    """What a search finds under the kept weights."""
    with warnings.catch_warnings(action="ignore", category=SemsimWarning):
        found = list(semsim_rdf.load(sources, as_graph(kept)).neighbors(k, **options))
    return [(a, rank, b.iri, round(b.score, 10)) for a, hits in found for rank, b in enumerate(hits, 1)]


def searched(model, target, **options):
    """The summary of an update, and for how many resources it searched."""
    counts = []
    summary = model.annotate(target, update=True, progress=lambda it, n, _: counts.append(n) or it, **options)
    return summary, sum(counts)


@pytest.fixture(params=["graph", "dataset", "store", "links.ttl", "links.nq", "links.rdf"])
def target(request, tmp_path):
    made = {"graph": rdflib.Graph, "dataset": rdflib.Dataset, "store": pyoxigraph.Store}.get(request.param)
    return made() if made else tmp_path / request.param


# Few concepts and small sets give many ties. r0 always stays, and an empty set removes a resource.
some_items = st.dictionaries(st.integers(1, 9), st.sets(st.integers(1, 7), max_size=3), max_size=3)
SCORINGS = [
    *({"measure": name} for name, row in MEASURES.items() if row.compares == "sets"),
    {"measure": "consim"},
    {"measure": "path"},
    {"weighting": "cf", "norm": "max"},
    {"measure": "feature-tversky", "beta": 0.9, "gamma": 0.1},
    {"measure": "feature-semsim"},
]


@given(
    st.lists(some_items, min_size=1, max_size=3),
    st.integers(1, 4),
    st.sampled_from(SCORINGS),
    st.sampled_from([0, 0, 0.5]),
    st.sampled_from([None, None, EX.c1, "list"]),
    st.sampled_from([rdflib.Graph, pyoxigraph.Store]),
    st.booleans(),
)
def test_updates_give_what_a_full_run_under_the_same_weights_gives(
    edits, k, options, floor, among, made, repeats
):
    items, target = dict(ITEMS), made()
    if options.get("measure", "").startswith("feature") and among == EX.c1:
        among = None
    if among == "list":
        among = [EX.c3, EX.c4] if options.get("measure") in ("consim", "path") else [EX.r0]
    options = options | {"min_score": floor, "among": among}
    semsim_rdf.load(data(items)).annotate(target, links=k, **options)
    kept = weights(target)
    for edit in edits:
        items |= edit
        model, before = semsim_rdf.load(data(items)), links(target)
        summary = model.annotate(target, update=True, **({"links": k} | options if repeats else {}))
        after = links(target)
        assert after == expected(data(items), kept, k, **options)
        assert weights(target) == kept
        assert (summary.links, summary.removed) == (len({*after} - {*before}), len({*before} - {*after}))
        assert summary.changed == len({link[0] for link in {*before} ^ {*after}})
        assert model.annotate(target, update=True).triples == 0


def test_an_update_leaves_the_very_triples_of_a_full_run(target):
    # Weights that the user supplies are kept by a full run too.
    own = rdflib.Graph()
    own += ((EX[f"c{it}"], SEMSIM.icAF, Literal(it / 4)) for it in range(8))
    semsim_rdf.load(data(), own).annotate(target, links=2)
    model, full = semsim_rdf.load(data(ITEMS | {1: {}, 2: {7}, 8: {3, 5}}), own), rdflib.Graph()
    model.annotate(target, update=True)
    model.annotate(full, links=2)
    assert {it[:2] for it in triples(target)} == {it[:2] for it in full}
    assert links(target) == links(full)
    assert semsim_rdf.load(data(), as_graph(triples(target))).validate().passed


def test_only_the_lists_that_can_have_changed_are_searched(target):
    islands = {0: {3}, 1: {3}, 2: {4}, 3: {4}, 4: {5}, 5: {5}}
    semsim_rdf.load(data(islands)).annotate(target, links=2, measure="jaccard")
    model = semsim_rdf.load(data(islands | {6: {5}}))
    summary, count = searched(model, target)
    assert (count, summary.changed, summary.links, summary.removed) == (3, 3, 4, 0)
    assert "Wrote 4 links by jaccard" in str(summary) and "links of 3 resources" in str(summary)
    summary, count = searched(model, target)
    assert count == 0 and str(summary).startswith("No link changes")
    assert searched(semsim_rdf.load(data(islands | {6: {5}, 0: {}})), target)[1] == 1


def test_an_empty_target_gets_a_full_run(target):
    summary = semsim_rdf.load(data()).annotate(target, links=2, update=True)
    assert (summary.weightings, summary.changed) == (("af", "cf", "td", "iic"), None)
    assert links(target) == expected(data(), (), 2)


@pytest.mark.parametrize(
    "options", [{"k": 1}, {"k": 4}, {"k": 2, "measure": "bma"}, {"k": 2, "min_score": 0.9}]
)
def test_other_options_replace_the_stored_ones(options):
    target, sources, rest = rdflib.Graph(), data(ITEMS | {6: {3, 4}}), dict(options)
    semsim_rdf.load(data()).annotate(target, links=2)
    kept = weights(target)
    semsim_rdf.load(sources).annotate(target, update=True, links=rest.pop("k"), **rest)
    assert links(target) == expected(sources, kept, **options)
    with pytest.raises(OptionError, match="repeats the options"):
        semsim_rdf.load(sources).annotate(target, update=True, weighting="td")


def test_a_stored_list_to_choose_among_may_lose_a_member():
    target, fewer = rdflib.Graph(), data(ITEMS | {1: {}})
    semsim_rdf.load(data()).annotate(target, links=2, among=iter(["r1", "r2"]))
    semsim_rdf.load(fewer).annotate(target, update=True)
    assert links(target) == expected(fewer, weights(target), 2, among=["r2"])


def test_a_target_gets_the_links_and_weights_that_it_lacks(target):
    semsim_rdf.load(data({})).annotate(target)
    kept, model = weights(target), semsim_rdf.load(data())
    assert model.annotate(target, update=True).weightings == ("af", "cf")
    assert not links(target)
    model.annotate(target, update=True, links=2)
    assert kept < weights(target) and links(target) == expected(data(), (), 2)


@pytest.mark.parametrize(
    "edit", [(EX.c8, RDFS.subClassOf, EX.c1), (EX.c4, RDFS.subClassOf, EX.c2)], ids=["concept", "edge"]
)
def test_a_changed_taxonomy_is_refused(target, edit):
    semsim_rdf.load(data()).annotate(target, links=2)
    before = triples(target)
    with pytest.raises(WeightsError, match=r"taxonomy has changed.*without update"):
        semsim_rdf.load(data().add(edit)).annotate(target, update=True, force=True)
    assert triples(target) == before


def test_drift_is_told_once_it_matters():
    many = {it: {it % 7 + 1, it // 7 % 7 + 1} for it in range(200)}
    target = rdflib.Graph()
    semsim_rdf.load(data(many)).annotate(target, links=1)
    with warnings.catch_warnings(action="error"):
        assert semsim_rdf.load(data(many)).annotate(target, update=True).drift == pytest.approx(0, abs=1e-12)
        assert 0 < semsim_rdf.load(data(many | {200: {7}})).annotate(target, update=True).drift < 0.01
    more = data(many | {it: {7} for it in range(200, 300)})
    with pytest.warns(SemsimWarning, match=r"have drifted.*without update"):
        semsim_rdf.load(more).annotate(target, update=True)
    assert links(target) == expected(more, weights(target), 1)


def test_edited_weights_and_damaged_links_are_noticed():
    target, model = rdflib.Graph(), semsim_rdf.load(data())
    model.annotate(target, links=2)
    link = min(target.subjects(RDF.type, SEMSIM.Similarity))
    target.remove((link, SEMSIM.score, None)).add((link, RDF.type, EX.Checked))
    assert model.annotate(target, update=True).links == 1
    assert (link, RDF.type, EX.Checked) in target
    target.remove((EX.c7, SEMSIM.weightAF, None)).set((EX.c7, SEMSIM.icAF, Literal(9.0)))
    summary = model.annotate(target, update=True)
    assert summary.changed and not summary.drift
    assert links(target) == expected(data(), weights(target), 2)


def test_the_reading_options_need_no_repeating():
    target, more = rdflib.Graph(), data(ITEMS | {6: {3, 4}})
    semsim_rdf.load(data(), root=EX.c1).annotate(target, links=2)
    semsim_rdf.load(data({}), {EX[f"r{it}"]: [EX[f"c{c}"] for c in ITEMS[it]] for it in ITEMS}).annotate(
        target, update=True
    )
    assert links(target) == expected(data(), weights(target), 2)
    semsim_rdf.load(more).annotate(target, update=True)
    assert links(target) == expected(more, weights(target), 2)
    assert (EX.c5, SEMSIM.icAF, None) not in target


def test_an_option_that_acts_while_loading_must_be_repeated():
    target = rdflib.Graph()
    semsim_rdf.load(data()).annotate(target, links=2)
    target.add((rdflib.URIRef("https://w3id.org/semsim-rdf/weighting/af"), SEMSIM.reasoning, Literal(True)))
    with pytest.raises(OptionError, match="computed with --reason"):
        semsim_rdf.load(data()).annotate(target, update=True)


def test_a_pyoxigraph_store_takes_what_no_update_can_spell():
    store, odd = pyoxigraph.Store(), rdflib.URIRef("urn:a> <urn:b> <urn:c")
    store.add(
        pyoxigraph.Quad(
            pyoxigraph.BlankNode(), pyoxigraph.NamedNode(SEMSIM.icTD), pyoxigraph.Literal(1), OURS
        )
    )
    full = semsim_rdf.load(data()).annotate(store, links=2)
    assert len(store) == full.triples
    assert semsim_rdf.load(data().add((odd, DCTERMS.subject, EX.c3))).annotate(store, update=True).changed
    semsim_rdf.load(data()).annotate(store, update=True)
    assert len(store) == full.triples and links(store) == expected(data(), (), 2)


def test_the_target_may_be_the_source():
    graph = data()
    semsim_rdf.load(graph).annotate(graph, links=2)
    kept = weights(graph)
    graph.add((EX.r6, DCTERMS.subject, EX.c3))
    semsim_rdf.load(graph).annotate(graph, update=True)
    assert links(graph) == expected(data(ITEMS | {6: {3}}), kept, 2)
    assert set(graph) >= set(data(ITEMS | {6: {3}})) | kept


@pytest.mark.filterwarnings("ignore::semsim_rdf.SemsimWarning")
@pytest.mark.parametrize(
    ("fixture", "new"),
    [("format-1.ttl", (EX.lunch, DCTERMS.subject, EX.Cake)), ("format-2.ttl", (EX.d, EX.uses, EX.fretsaw))],
)
def test_what_an_earlier_release_wrote_is_updated(ontologies, tmp_path, fixture, new):
    path = tmp_path / fixture
    shutil.copy(ontologies.parent / "tests/fixtures" / fixture, path)
    kept, sources = weights(path), as_graph(it for it in triples(path) if "semsim-rdf" not in it[0] + it[1])
    model = semsim_rdf.load(sources.add(new))
    with pytest.raises(OptionError, match="do not record"):
        model.annotate(path, update=True, merge=True)
    model.annotate(path, update=True, merge=True, links=2)
    assert weights(path) == kept and links(path) == expected(sources, kept, 2)
    assert searched(model, path, merge=True)[1] == 0


def test_a_change_by_someone_else_meanwhile_is_kept(target, tmp_path):
    semsim_rdf.load(data()).annotate(target, links=2)
    theirs = []

    def meanwhile(steps, *_):
        semsim_rdf.load(data(ITEMS | {1: {4}})).annotate(target, update=True)
        theirs.append(triples(target))
        return steps

    with pytest.raises(SemsimError, match=r"changed.*again"):
        semsim_rdf.load(data(ITEMS | {6: {3}})).annotate(target, update=True, progress=meanwhile)
    assert [triples(target)] == theirs


def test_a_dry_run_shows_what_would_be_added(target):
    semsim_rdf.load(data()).annotate(target, links=2)
    model, before, shown = semsim_rdf.load(data(ITEMS | {6: {3}})), triples(target), io.BytesIO()
    dry = model.annotate(target, update=True, dry_run=True, preview=shown)
    assert triples(target) == before and str(dry).startswith("Would write")
    assert model.annotate(target, update=True) == dry._replace(written=True)
    added = rdflib.Graph().parse(data=shown.getvalue())
    assert {it[:2] for it in added} == {it[:2] for it in triples(target) - before}


def test_the_command_updates_a_merged_file(run, tmp_path):
    source, merged = tmp_path / "data.ttl", tmp_path / "merged.ttl"
    data().serialize(source)
    run("annotate", source, "-o", merged, "--merge", "--links", 2)
    kept = weights(merged)
    for items in (ITEMS | {6: {3}}, ITEMS | {1: {}}):
        data(items).serialize(source)
        assert "would be lost" in run("annotate", source, "-o", merged, "--update", code=2).stderr
        assert "changes the links of" in run("annotate", source, "-o", merged, "--merge", "--update").stderr
        assert links(merged) == expected(data(items), kept, 2)
        assert {it for it in triples(merged) if it[1] == DCTERMS.subject} < set(data(items))
    for arguments in ([], ["-o", "links.tsv"]):
        assert "weights can be read" in run("annotate", source, "--update", *arguments, code=2).stderr


def test_a_file_that_needs_no_change_is_not_touched(tmp_path):
    path, model = tmp_path / "links.ttl.gz", semsim_rdf.load(data())
    model.annotate(path, links=2)
    before = path.stat()
    model.annotate(path, update=True)
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
