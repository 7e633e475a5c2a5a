import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.io import mmwrite
from scipy.sparse import coo_array

from symnef import SymnefError
from symnef.experiments import matrix_market
from symnef.experiments.files import read_matrix

MATRIX = [[0, 0.15, -2], [0.15, 0, 0.07], [-2, 0.07, 0]]
DENSE = "%%MatrixMarket matrix array real symmetric\n3 3\n0\n0.15\n-2\n0\n0.07\n0\n"
SPARSE = "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n2 1 0.15\n3 1 -2\n3 2 0.07\n"
BOTH_HALVES = SPARSE.replace("3 3 3", "3 3 6") + "1 2 0.15\n1 3 -2\n2 3 0.07\n"
PATTERN = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n"
CHANGES = {
    "Fortran": lambda text: text.replace("0.15", "1.5D-01"),
    "decimal commas": lambda text: text.replace(".", ","),
    "a plus sign": lambda text: text.replace("0.07", "+0.07"),
    "a typeset minus": lambda text: text.replace("-2", "−2"),
    "a last space": lambda text: text.rstrip() + " ",
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "capitals": str.upper,
    "padding": lambda text: text.replace(" ", " \t").replace("\n", " \n  "),
    "comments": lambda text: text.replace("\n", "\n% a, b\n\n").replace("-2", "-2 % c"),
    "a blank first line": lambda text: "\n" + text,
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="y.mtx"):
        (tmp_path / name).write_bytes(text.encode())
        return read_matrix(tmp_path / name).entries.tolist()

    return read


@pytest.mark.parametrize("change", CHANGES)
def test_spellings(read, change):
    for text in (DENSE, SPARSE, BOTH_HALVES):
        assert read(CHANGES[change](text)) == MATRIX


def test_other_forms(read):
    assert read(PATTERN) == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    assert read(SPARSE.replace("3 1 -2", "1 3 -2")) == MATRIX
    assert read(DENSE.replace("\n0\n", "\nNaN\n")) == MATRIX
    assert read(SPARSE, "y.txt") == MATRIX


@settings(suppress_health_check=list(HealthCheck))
@given(
    arrays(float, (5, 5), elements=st.floats(-1e300, 1e300)),
    st.sampled_from([np.array, coo_array]),
    st.sampled_from(["general", "symmetric"]),
    st.integers(1, 200),
)
def test_what_scipy_writes_in_blocks_of_any_size(tmp_path, monkeypatch, X, form, symmetry, block):
    monkeypatch.setattr(matrix_market, "_BLOCK", block)
    Y = np.triu(X, 1) + np.triu(X, 1).T
    mmwrite(tmp_path / "y.mtx", form(Y), symmetry=symmetry)
    assert np.array_equal(read_matrix(tmp_path / "y.mtx"), Y)


@given(st.text("0123456789.-+eE", min_size=1, max_size=7))
@settings(max_examples=200, suppress_health_check=list(HealthCheck))
def test_an_entry_is_what_python_reads_or_is_refused(read, word):
    try:
        value = float(word)
    except ValueError:
        value = np.nan
    if np.isfinite(value):
        assert read(DENSE.replace("0.15", word))[0][1] == value
    else:
        with pytest.raises(SymnefError, match=r"line 4|finite"):
            read(DENSE.replace("0.15", word))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DENSE.removesuffix("0.07\n0\n"), "cut short: it has 4 of the 6"),
        (SPARSE.replace("3 3 3", "3 3 4"), "cut short"),
        (DENSE + "1\n", "more than the 6"),
        (DENSE.replace("real", "integer"), "says integer, but entry 2 is 0.15"),
        (DENSE.replace("0.15", "15%"), "line 4 has '15%'"),
        (DENSE.replace("0.15", "1,500"), "decimals or thousands"),
        (DENSE.replace("0.15", "0.15 3"), "line 4 has 2 numbers"),
        (DENSE.replace("3 3", "3 4"), "says symmetric"),
        (DENSE.replace("3 3\n", ""), "line 2 must give"),
        (DENSE.replace("array", "list"), "banner"),
        (SPARSE.replace("real", "pattern"), "line 3 has 3 numbers"),
        (SPARSE.replace("2 1 ", "2 0 "), "from 1 to 3"),
        (SPARSE.replace("2 1 ", "2.5 1 "), "row 2.5"),
        (SPARSE.replace("2 1 ", "3 1 "), "row 3, column 1 is listed more than once"),
        (SPARSE.replace("symmetric", "skew-symmetric"), "must be symmetric"),
        (SPARSE.replace("symmetric", "general"), "must be symmetric"),
        (BOTH_HALVES.replace("1 3 -2", "1 3 5"), "must be symmetric"),
    ],
)
def test_refusals_name_the_cause(read, text, cause):
    with pytest.raises(SymnefError, match=cause):
        read(text)
