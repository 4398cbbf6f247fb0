"""Workbooks and data frames serve wherever a table does."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from tables import CASES, TOY, annotated, edges, save_workbook

import semsim_rdf
from semsim_rdf import SourceError

TREE = [
    ["Our tools"],
    [],
    ["id", "name", "parent"],
    [(7, "007"), "tool"],
    [7, "saw", "007"],
    [1001, "axe", (7, "007")],
]
ITEMS = [["item", "category"], [1001, 7], ["^", 1001], ["010", "tool"], [datetime.date(2026, 1, 2), "saw"]]
RIGHT = {"1001": {"saw", "axe"}, "010": {"tool"}, "2026-01-02": {"saw"}}
FRAMES = pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])


@pytest.fixture(params=["xlsx", "ods"])
def book(request, tmp_path):
    return tmp_path / f"book.{request.param}"


def test_a_workbook_may_hold_a_taxonomy_and_its_items(book, run):
    save_workbook(book, Notes=[["Read me"]], Items=ITEMS, Empty=[], Tree=TREE)
    for sources in [book], [f"{book}#tree", f"{book}#Items"]:
        model = semsim_rdf.load(*sources)
        assert (edges(model), annotated(model)) == ([("axe", "tool"), ("saw", "tool")], RIGHT)
    run("annotate", f"{book}#Tree", f"{book}#Items", "--merge", "-o", "all.ttl")
    assert annotated(semsim_rdf.load(book.with_name("all.ttl"))) == RIGHT
    assert "Will not write" in run("info", f"{book}#Tree", "-o", book, code=2).stderr


def test_a_sheet_must_be_named_where_several_could_be_meant(book, run):
    pairs = [["a", "b"], ["saw", 1001]]
    save_workbook(book, Tree=TREE, Items=ITEMS, Pairs=pairs)
    with pytest.raises(SourceError, match=r"several sheets.*#Items, .*#Pairs"):
        semsim_rdf.load(book)
    with pytest.raises(SourceError, match=r"Unknown sheet 'Item'\. Did you mean 'Items'"):
        semsim_rdf.load(f"{book}#Item")
    assert "axe" in run("score", f"{book}#Tree", "--pairs", f"{book}#Pairs").stdout
    assert "several sheets" in run("score", f"{book}#Tree", "--pairs", book, code=2).stderr


def test_an_error_names_the_row_of_the_sheet(book):
    save_workbook(
        book, Items=[[], ["id", "term", "excluded", "w"], ["a", "glow", True, 1], ["b", "glow", False, -2]]
    )
    assert annotated(semsim_rdf.load(TOY, book)) == {"b": {"glow"}}
    with pytest.raises(SourceError, match="row 4: the weight '-2'"):
        semsim_rdf.load(TOY, book, columns={"weight": "w"})


def test_a_spreadsheets_error_is_no_empty_cell(tmp_path):
    book = save_workbook(tmp_path / "a.xlsx", Items=[["id", "term", "w"], ["a", "glow", "#N/A"]])
    with pytest.raises(SourceError, match="row 2: the weight '#N/A'"):
        semsim_rdf.load(TOY, book, columns={"weight": "w"})


def test_a_workbook_past_a_limit_or_damaged_is_refused(tmp_path):
    far = openpyxl.Workbook()
    far.active["A1"] = far.active["ALL1048576"] = "x"
    far.save(tmp_path / "far.xlsx")
    rows = '<table-row number-rows-repeated="999999999"><table-cell><p>x</p></table-cell></table-row>'
    contents = {
        "repeated.ods": f"<a><body><spreadsheet><table>{rows}</table></spreadsheet></body></a>",
        "bomb.ods": " " * 50_000_000,
        "text.odt": "<a/>",
    }
    for name, content in contents.items():
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("content.xml", content)
    causes = {"far.xlsx": "span", "repeated.ods": "span", "bomb.ods": "zip bomb", "text.odt": "no workbook"}
    for name, cause in causes.items():
        with pytest.raises(SourceError, match=cause):
            semsim_rdf.load(tmp_path / name)


@FRAMES
def test_frames_hold_a_taxonomy_and_its_items(frame):
    tree = frame({"id": [1, 2, 3], "name": ["tool", "saw", "axe"], "parent": [np.nan, 1.0, 1.0]})
    items = frame({"ware": ["007", "7", "x"], "tool": [["saw", "axe"], ["2"], None]})
    model = semsim_rdf.load(tree, items)
    assert edges(model) == [("axe", "tool"), ("saw", "tool")]
    assert annotated(model) == {"007": {"saw", "axe"}, "7": {"saw"}}


def test_the_index_and_the_missing_values_of_pandas():
    tags = pd.array(["glow", pd.NA, "rolling"], "string")
    right = {"1001": {"glow"}, "1003": {"rolling"}}
    ids = [1001, 1002, 1003]
    for frame in (
        pd.DataFrame({"tag": tags}, pd.Index(ids, name="ware")),
        pd.DataFrame({"tag": tags}, list(map(str, ids))),
        pd.DataFrame({"id": pd.array(ids, "Int64"), "tag": pd.Categorical(tags)}, [5, 3, 9]),
        pd.DataFrame(list(zip(ids, tags, strict=True))),
    ):
        assert annotated(semsim_rdf.load(TOY, frame)) == right


@FRAMES
def test_frames_serve_as_pairs_ratings_and_groups(frame):
    model = semsim_rdf.load(TOY, CASES / "terms.gmt")
    a, b, rating = ["AAA", "AAA", "BBB", "CCC"], ["BBB", "EEE", "DDD", "DDD"], [1, 2, 2, 0]
    # By hand: 1 of 3 terms is shared, 1 of 2, 1 of 2, and none.
    for columns in {"x1": a, "x2": b}, {"rating": rating, "b": b, "a": a}:
        assert list(model.scores(frame(columns), measure="jaccard")) == pytest.approx([1 / 3, 0.5, 0.5, 0])
    assert list(model.scores(frame({"a": ["CCC"], "b": [["rolling", "glow"]]}), measure="jaccard")) == [0.5]
    (agreement,) = model.evaluate(frame({"score": rating, "a": a, "b": b}), measure="jaccard")
    assert agreement.spearman == pytest.approx(1)
    groups = frame({"member": ["AAA", "CCC", "EEE", "DDD"], "group": [2, 1, 2, 1]})
    assert [it.score for it in model.cohesions(groups, 10, measure="jaccard")] == [0.5, 0]
    assert model.matrix(frame({"gene": ["AAA", "EEE"]}), measure="jaccard")[0, 1] == 0.5


@pytest.mark.parametrize(
    "notes", [[["Author", "Ann"], ["Version", 7]], [["when", "term", "change"], [2020, "saw", "added"]]]
)
def test_a_sheet_of_notes_is_not_taken_for_annotations(book, notes):
    with pytest.raises(SourceError, match=r"several sheets.*#Notes"):
        semsim_rdf.load(save_workbook(book, Tree=TREE, Notes=notes))


def test_a_cell_may_hold_an_array_of_pandas():
    rows = pd.DataFrame({"item": ["a", "a"], "tag": ["glow", "rolling"]})
    frame = rows.groupby("item").tag.unique().reset_index()
    assert annotated(semsim_rdf.load(TOY, frame)) == {"a": {"glow", "rolling"}}
