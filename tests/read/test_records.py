"""Tables whose columns are known in advance."""

import pytest
from tables import saved

from semsim_rdf import SourceError
from semsim_rdf.read.formats.delimited import parse_number
from semsim_rdf.read.records import Records


@pytest.mark.parametrize(
    "text",
    [
        "a,b,rating\nx,y,0.5\n",
        "Ratings\n\nScore;B;A\n0,5; y ;x\n;;\n",
        "x\ty\t0,5",
        "left,right,how much\nx,y,50%\n",
    ],
)
def test_columns_are_found_by_name_or_position(tmp_path, text):
    columns = {"a": [], "b": [], "rating": ["score"]}
    [row] = Records(
        saved(tmp_path, text), columns, is_data=lambda row: parse_number(row["rating"]) is not None
    ).rows()
    assert (row["a"], row["b"], row.number("rating")) == ("x", "y", 0.5)


@pytest.mark.parametrize(
    ("row", "cause"), [("x,0,5", "more cells"), ("x,", "rating is missing"), ("x,high", "not a number")]
)
def test_a_faulty_row_is_named_by_its_line(tmp_path, row, cause):
    with pytest.raises(SourceError, match=f"line 3: .*{cause}"):
        Records(saved(tmp_path, f"a,rating\n\n{row}\n"), {"a": [], "rating": []}).rows()[0].number("rating")
