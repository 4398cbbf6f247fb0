"""The web page in headless Chromium, and what it asks the server."""

import json
import math
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)
MARKUP = "<img src=x onerror=alert(1)> & <b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("needs the program chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET.split(), "--disable-sync"])


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if that throws, breaks its policy, or asks another host."""
    faults = []

    def open_page(server, fragment="", **options):
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda it: "Content Security Policy" in it.text and faults.append(it.text))
        page.on("request", lambda it: it.url.startswith(server.address) or faults.append(it.url))
        page.goto(f"{server.address}/#{fragment}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def recipes(ontologies):
    with serving(ontologies / "recipes.ttl") as server:
        yield server


@pytest.fixture(scope="module")
def drinks(ontologies):
    with serving(ontologies / "drinks.ttl") as server:
        yield server


@pytest.fixture(scope="module")
def thesaurus(tmp_path_factory):
    """No annotations, no prefixes, and markup in its text."""
    skos, text = "http://www.w3.org/2004/02/skos/core#", json.dumps(MARKUP)
    path = tmp_path_factory.mktemp("page") / "thesaurus.ttl"
    path.write_text(f"""
        <urn:x:a> <{skos}broader> <urn:x:pet> ; <{skos}prefLabel> {text} ; <{skos}definition> {text} .
        <urn:x:b> <{skos}broader> <urn:x:pet> ; <{skos}prefLabel> "Dog"@en, "Köter"@de ; <{skos}altLabel> "Hound" .
        <urn:x:pet> <{skos}broader> <javascript:alert(1)> ; <{skos}prefLabel> {text} .
        <urn:x:c> <{skos}broader> <javascript:alert(1)> ; <{skos}prefLabel> "Prairie dog" .""")
    with serving(path) as server:
        yield server


@pytest.fixture(scope="module")
def plain_instances(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "instances.ttl"
    path.write_text("@prefix : <urn:x:> . :a :likes :x, :y . :b :likes :y . :c :likes :x, :y, :z .")
    with serving(path) as server:
        yield server


def test_find_and_explain_by_keyboard(visit, recipes):
    page = visit(recipes, "term=dish:pho")
    expect(page.locator("h1")).to_have_text("Pho")
    page.keyboard.type("/carbo")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Spaghetti carbonara")
    # Cacio e pepe has three of its five ingredients, and no other.
    expect(page.locator(".hit").first).to_contain_text(re.compile(f"Cacio e pepe.*{3 / math.sqrt(15):.3f}"))
    expect(page.locator("#why .group .chip")).to_have_text(["Black pepper", "Pecorino", "Spaghetti"])
    expect(page.locator("#why .rest .chip")).to_have_text(["Egg", "Guanciale"])
    page.keyboard.press("ArrowDown")
    expect(page.locator(".verdict .y")).to_have_text("Spaghetti all'amatriciana")
    page.go_back()
    expect(page.locator("h1")).to_have_text("Pho")


def test_measure_and_hit_are_kept_in_the_address(visit, recipes):
    page = visit(recipes, "term=Spaghetti carbonara")
    page.locator("#norm").select_option("min")
    expect(page.locator(".score").first).to_have_text("1.000")
    page.locator("#weighting").select_option("td")
    page.locator(".hit", has_text="Ramen").click()
    expect(page.locator(".pairs li", has_text="Spaghetti").locator(".ancestor")).to_have_text("Noodle")
    shown = page.locator("#why").inner_text()
    page.reload()
    expect(page.locator("#why")).to_have_text(shown, use_inner_text=True)
    expect(page.locator("#weighting")).to_have_value("td")
    page.locator("#measure").select_option("dice")
    expect(page.locator(".score").first).to_have_text("0.750")
    expect(page.locator("#weighting")).to_be_hidden()
    page.locator("#as-query").click()
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("Cacio e pepe.*0.7500"))


def test_only_measures_that_fit(visit, recipes, drinks):
    page = visit(recipes, "term=Spaghetti carbonara&measure=feature-dice")
    expect(page.locator("#measure option", has_text="consim")).to_have_count(0)
    page.locator("#subject").get_by_text("Pecorino").click()
    expect(page.locator("#measure")).to_have_value("consim")
    expect(page.locator("#measure option", has_text="feature")).to_have_count(0)
    expect(page.locator(".tree .x .node").last).to_have_text("Pecorino")
    page = visit(drinks, "term=Cappuccino")
    expect(page.locator("#measure")).to_have_value("feature-jaccard")
    # Five features in common with espresso, and one more on each side.
    expect(page.locator(".hit").first).to_contain_text(re.compile(f"Espresso.*{5 / 7:.3f}"))


def test_editor(visit, recipes):
    page = visit(recipes, "view=query")
    expect(page.locator("tbody tr")).to_have_count(10)
    page.get_by_text("Neighbours as a graph").click()
    expect(page.locator("#results pre")).to_contain_text("rdfs:seeAlso")
    page.locator("#editor").fill("SELECT (semsim:nothing(1) AS ?x) {}")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#message")).to_contain_text("Unknown function 'semsim:nothing'")
    page.locator("#editor").fill("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }")
    page.locator("#run").click()
    page.locator("#stop").click()
    expect(page.locator("#status")).to_have_text("Stopped")
    page.locator("#editor").fill("SELECT ?constructor ?unbound { BIND(dish:pho AS ?constructor) }")
    page.locator("#run").click()
    page.locator("#results").get_by_text("Pho", exact=True).click()
    expect(page.locator("h1")).to_have_text("Pho")


def test_an_unknown_term_is_told(visit, recipes):
    expect(visit(recipes, "term=Lasagnee").locator("#problem")).to_contain_text("dish:lasagne")


def test_labels_stay_text(visit, thesaurus):
    page = visit(thesaurus, "term=urn:x:a&hit=urn:x:b")
    for place in ("h1", ".definition", "#subject .chip", ".verdict .x", ".tree > p .node"):
        expect(page.locator(place)).to_have_text(MARKUP)
    expect(page.locator("#weighting option")).to_have_text(["Top-down", "Intrinsic (IIC)"])
    page.locator("#search").fill("<img (")
    expect(page.locator("#suggestions .name")).to_have_text([MARKUP] * 2)
    page.locator("#to-query").click()
    page.locator("#editor").fill(f"SELECT * {{ ?s ?p ?o }} # {MARKUP}")
    page.locator("#run").click()
    expect(page.locator("td", has_text=MARKUP).last).to_be_visible()
    expect(page.locator("main img, main b, .search img, a:not([href^='#'], #download)")).to_have_count(0)
    assert "default-src 'none'" in thesaurus.get("/").headers["Content-Security-Policy"]


def test_narrow_and_dark(visit, recipes):
    page = visit(recipes, "term=Lasagne", viewport={"width": 340, "height": 700}, color_scheme="dark")
    expect(page.locator("#hits > li:first-child .verdict")).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth") == 340
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 16, 23)")
    page.locator("#theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 246, 250)")


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("dog", [("Dog", None), ("Prairie dog", None)]),
        ("DOG pra", [("Prairie dog", None)]),
        ("airi", [("Prairie dog", None)]),
        ("hou", [("Dog", "Hound")]),
        ("koter", [("Dog", "Köter")]),
        ("urn:x:b", [("Dog", None)]),
        ("\n", []),
    ],
)
def test_search(thesaurus, text, found):
    assert [(it["label"], it["synonym"]) for it in thesaurus.api("search", text=text)] == found


@pytest.mark.parametrize("name", ["recipes", "drinks", "thesaurus", "plain_instances"])
def test_all_that_is_offered_works(request, name):
    server = request.getfixturevalue(name)
    about = server.api("about")
    for example in about["examples"]:
        answer = server.ask(example["query"], "text/csv, application/n-triples")
        assert answer.status_code == 200 and len(answer.text.splitlines()) > 1, example
    for term in {sample["kind"]: sample["iri"] for sample in about["samples"]}.values():
        for measure in server.api("similar", term=term)["measures"]:
            found = server.api("similar", term=term, measure=measure, k=10)
            hits = [(hit["iri"], pytest.approx(hit["score"])) for hit in found["hits"]]
            assert [(iri, float(score)) for iri, score in server.select(found["query"])] == hits, measure
            for iri, score in hits[:1]:
                assert server.api("explain", term=term, hit=iri, measure=measure)["score"] == score


def test_hpo(visit, data):
    with serving(data / "hpo/hp.obo.gz", data / "hpo/omim.hpoa.gz") as server:
        assert server.api("search", text="HP:0001250")[0]["label"] == "Seizure"
        page = visit(server)
        expect(page.locator("h1")).to_be_visible()
        page.locator("#search").press_sequentially("marfan syn")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Marfan syndrome")
        expect(page.locator(".verdict .y")).to_contain_text("Loeys-Dietz")


def test_an_open_page_follows_a_reload(visit, ontologies, tmp_path):
    file, text = tmp_path / "recipes.ttl", (ontologies / "recipes.ttl").read_text()
    file.write_text(text)
    with serving(file, "--watch") as server:
        page = visit(server, "term=dish:carbonara")
        expect(page.locator("h1")).to_contain_text("arbonara")
        file.write_text(text + "broken")
        expect(page.locator("#about")).to_contain_text("cannot read its sources")
        file.write_text(text.replace('arbonara"', 'arbonara nuova"'))
        expect(page.locator("h1")).to_contain_text("nuova")
        expect(page.locator("#about")).to_contain_text("42 resources")
        page.close()
