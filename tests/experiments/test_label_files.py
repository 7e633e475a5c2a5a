from itertools import repeat

import numpy as np
import pytest

from symnef import SymnefError
from symnef.experiments.files import read_labels, read_matrix, read_vector
from symnef.experiments.vertex_values import read_vertex_values

SIGNS = [1, -1, -1, 1, -1]
NAMES = ["eve", "bo", "al", "di", "cy"]


@pytest.fixture
def read(tmp_path):
    def read(text, names=None):
        rows = ["0,0,0,0,0"] * 5
        if names:
            rows = [",".join(["", *names]), *(f"{name},0,0,0,0,0" for name in names)]
        (tmp_path / "y.csv").write_text("\n".join(rows))
        (tmp_path / "s.csv").write_text(text.replace("/", "\n"), encoding="utf-8")
        return read_labels(tmp_path / "s.csv", read_matrix(tmp_path / "y.csv")).tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "1,-1,-1,1,-1",
        "0,1,2,3,4/1,-1,-1,1,-1",
        "label 1 -1 -1 1 -1",
        "0/1/-1/-1/1/-1",
        "\ufeff+1/−1/-1.0/1/-1",
        "1,0/-1,0/-1,0/1,0/-1,0",
        ",0/0,1/1,-1/2,-1/3,1/4,-1",
        '"","x"/"1",1/"2",-1/"3",-1/"4",1/"5",-1',
        "B/A/A/B/A",
        "class/B/A/A/B/A",
        "B A A B A",
        "group b/group a/group a/group b/group a",
        "TRUE/FALSE/FALSE/TRUE/FALSE",
        "+/-/-/+/-",
        "Run 3, of 2024//node;class/1;B/2;A/3;A/4;B/5;A",
        "4,1/1,1/2,-1/5,-1/3,-1",
        "3 1/0 1/1 -1/4 -1/2 -1",
        "3.0e+00 1.0e+00/0.0e+00 1.0e+00/1.0e+00 -1.0e+00/4.0e+00 -1.0e+00/2.0e+00 -1.0e+00",
        "\u00e9/a/a/e\u0301/a",
        "class,node/B,4/B,1/A,2/A,5/A,3",
        "v4,B/v1,B/v2,A/v5,A/v3,A",
        ",node,class/0,4,B/1,1,B/2,2,A/3,5,A/4,3,A",
        "4,1,2,5,3/1,1,-1,-1,-1",
        "10,1/20,-1/30,-1/40,1/50,-1",
    ],
)
def test_labels_as_programs_and_people_save_them(read, text):
    assert read(text) == SIGNS


@pytest.mark.parametrize("pattern", ["node_{}_x", "{}.png", "run2_{:03}.mp3", "v{}"])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("names", [None, ["V1", "V2", "V3", "V4", "V5"]])
def test_a_number_inside_a_name_gives_the_row(read, pattern, first, names):
    text = "/".join(f"{pattern.format(i + first)},{SIGNS[i]}" for i in (2, 0, 4, 3, 1))
    assert read(text, names) == SIGNS


def test_labels_follow_the_names_of_the_rows(read):
    assert read("al,A/bo,A/cy,A/di,B/eve,B", NAMES) == SIGNS
    assert read(",0/0,1/1,-1/2,-1/3,1/4,-1", NAMES) == SIGNS
    assert read("node,class/0,A/1,A/2,A/3,B/4,B", list("41032")) == SIGNS
    assert read("4,B/1,A/0,A/3,B/2,A", list("41032")) == SIGNS


@pytest.mark.parametrize(
    ("text", "names", "cause"),
    [
        ("1/-1/-1/1", None, "there are 4"),
        ("1/-1/-1/1/-1/1", None, "there are 6"),
        ("A/B/A/A/B/A", None, "there are 6"),
        ("0,1,0,0,1,0", None, "has 6"),
        ("0/1/0/0/1/0", None, "if the 0 on line 1 is a heading"),
        ("label/1/-1/-1/1", None, "line 1 has 'label'"),
        ("B/A/a/B/A", None, "the rarest is 'a', at line 3"),
        ("A/A/NA/A/A", None, "line 3 has no value"),
        ("1,B/2,A/3,/4,B/5,A", None, "line 3 has 1 entries"),
        ("1,1/2,-1/2,-1/4,1/5,-1", None, "names each vertex once"),
        ("4,1/NA,1/2,-1/5,-1/3,-1", None, "line 2 has 'NA'"),
        ("40,1/10,1/20,-1/50,-1/30,-1", None, "not in order"),
        ("al,A/bo,A/cy,A/di,B/ed,B", NAMES, "'ed'"),
        ("al,A/bo,A/cy,A/di,B/eve,B", None, "'al' and 'eve'.*name the matrix's rows"),
        ("al,A/bo,A/cy,A/di,B/eve,B", list("01234"), "'al'.*use the matrix's names"),
        ("r1c2,A/r2c1,A/r1c1,A/r2c2,B/r3c1,B", None, "do not differ in one number alone"),
        ("a3,A/b1,A/a2,A/b5,B/a4,B", None, "do not differ in one number alone"),
        ("1.png,A/01.png,A/2.png,A/3.png,B/4.png,B", None, "do not differ in one number alone"),
        ("40.png,1/10.png,1/20.png,-1/50.png,-1/30.png,-1", None, "not in order"),
        ("3.png,A/1.png,A/2.png,A/5.png,B/4.png,B", NAMES, "'3.png'"),
        (",0/0,1/1,-1/2,-1/3,1/4,-1", list("41032"), "head them 'vertex'"),
    ],
)
def test_refusals_name_the_cause(read, text, names, cause):
    with pytest.raises(SymnefError, match=cause):
        read(text, names)


def test_an_array_has_no_heading(tmp_path):
    np.save(tmp_path / "s.npy", [0, 1, 1])
    with pytest.raises(SymnefError, match="2 finite numbers"):
        read_vector(tmp_path / "s.npy", 2)


def test_a_vector_with_decimal_commas(tmp_path):
    (path := tmp_path / "m.csv").write_text("2;-0,5\n1;0,75\n3;1,25\n")
    assert read_vector(path, 3).tolist() == [0.75, -0.5, 1.25]
    path.write_text("0,75\n-0,5\n1,25\n")
    with pytest.raises(SymnefError, match="use points for decimals"):
        read_vector(path, 3)


def test_endless_text_is_refused():
    with pytest.raises(SymnefError, match="must be 5 values"):
        read_vertex_values(repeat("1"), 5)
