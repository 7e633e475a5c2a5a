import bz2
import gzip
import lzma
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from symnef import SymnefError
from symnef.experiments.delimited import read_table
from symnef.experiments.files import read_matrix, read_vector, write_arrays

MATRIX = [[0, 1.5, -2], [1.5, 0, 0.25], [-2, 0.25, 0]]
SAVED = {
    "numpy": "# a header\n0.0e+00 1.5e+00 -2.0e+00\n1.5e+00 0.0e+00 2.5e-01\n-2e0 2.5e-01 0e0\n",
    "aligned": "   0  1.5   -2\n 1.5    0 0.25\n  -2 0.25    0",
    "pandas": ",0,1,2\n0,0.0,1.5,-2.0\n1,1.5,0.0,0.25\n2,-2.0,0.25,0.0\n",
    "pandas, named index": "id,0,1,2\n0,0.0,1.5,-2.0\n1,1.5,0.0,0.25\n2,-2.0,0.25,0.0\n",
    "pandas, no index": "0,1,2\n0.0,1.5,-2.0\n1.5,0.0,0.25\n-2.0,0.25,0.0\n",
    "pandas, no header": "0,0.0,1.5,-2.0\n1,1.5,0.0,0.25\n2,-2.0,0.25,0.0\n",
    "pandas, spaces": " 0 1 2\n0 0.0 1.5 -2.0\n1 1.5 0.0 0.25\n2 -2.0 0.25 0.0\n",
    "pandas, tabs": "\ta b\tc\td\na b\t0\t1.5\t-2\nc\t1.5\t0\t0.25\nd\t-2\t0.25\t0\n",
    "write.csv": '"","V1","V2","V3"\n"1",0,1.5,-2\n"2",1.5,0,0.25\n"3",-2,0.25,0\n',
    "write.csv2": '"";"V1";"V2";"V3"\n"1";0;1,5;-2\n"2";1,5;0;0,25\n"3";-2;0,25;0\n',
    "write.table": '"V1" "V2" "V3"\n"1" 0 1.5 -2\n"2" 1.5 0 0.25\n"3" -2 0.25 0\n',
    "write.table, commas": "0 1,5 -2\n1,5 0 0,25\n-2 0,25 0\n",
    "spreadsheet": "\ufeffsep=;\r\nMy data;;;\r\n0;1,5;−2;\r\n1,5;0;0,25;\r\n-2;0,25;0;\r\n;;;\r\n",
    "quoted commas": '0,"1,5",-2\n"1,5",0,"0,25"\n-2,"0,25",0\n',
    "a blank diagonal": ",1.5,-2\n1.5,,0.25\n-2,0.25,\n",
    "a blank diagonal, tabs": "\t1.5\t-2\n1.5\t\t0.25\n-2\t0.25\t\n",
    "a blank diagonal, pandas": ",0,1,2\n0,,1.5,-2\n1,1.5,,0.25\n2,-2,0.25,\n",
    "a blank diagonal, no index": "0,1,2\n,1.5,-2\n1.5,,0.25\n-2,0.25,\n",
    "a diagonal of NA": '"V1" "V2" "V3"\n"1" NA 1.5 -2\n"2" 1.5 NA 0.25\n"3" -2 0.25 NA\n',
    "a diagonal that is not finite": "nan 1.5 -2\n1.5 Inf 0.25\n-2 0.25 -\n",
    "Fortran": " 0.0D+00 +1.5D+00 -2.0D+00\n 1.5D+00 0.0D+00 2.5D-01\n-2.0d0 2.5D-01 0\n",
    "a diagonal": "9,1.5,-2\n1.5,8,0.25\n-2,0.25,7\n",
}


def saved(folder, content, name="y.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("form", SAVED)
def test_text_as_programs_save_it(tmp_path, form):
    assert read_matrix(saved(tmp_path, SAVED[form])).entries.tolist() == MATRIX


def test_a_first_row_that_looks_like_a_header_is_data_in_a_square_table(tmp_path):
    found = read_matrix(saved(tmp_path, "0,1,2\n1,0,1\n2,1,0\n"))
    assert found.entries.tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


@settings(suppress_health_check=list(HealthCheck))
@given(
    arrays(float, (4, 4), elements=st.floats(-1e300, 1e300)),
    st.sampled_from(["npy", "mtx", "csv", "tsv", "txt", "NPY"]),
)
def test_no_digit_is_lost(tmp_path, entries, suffix):
    Y = np.triu(entries, 1) + np.triu(entries, 1).T
    matrix, vector = tmp_path / f"y.{suffix}", tmp_path / f"m.{suffix}"
    write_arrays({matrix: Y, vector: entries[0]})
    assert np.array_equal(read_matrix(matrix).entries, Y)
    assert np.array_equal(read_vector(vector, 4), entries[0])


def test_other_binary_layouts(tmp_path):
    for Y in (np.asfortranarray(MATRIX), np.array(MATRIX, "f4"), np.array(MATRIX, ">f8")):
        np.save(tmp_path / "y.npy", Y)
        assert read_matrix(tmp_path / "y.npy").entries.tolist() == MATRIX
    sparse = "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n2 1 1.5\n3 1 -2\n3 2 .25\n"
    assert read_matrix(saved(tmp_path, sparse, "y.mtx")).entries.tolist() == MATRIX


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("y.csv", "", "no numbers"),
        ("y.csv", "0,1.5,2\n1.5,0,3\n", "square, but is 2 by 3"),
        ("y.csv", "0,1\n2,0\n", "symmetric, but row 1, column 2 is 1 and row 2, column 1 is 2"),
        ("y.csv", "0,nan\nnan,0\n", "finite, but row 1, column 2 is nan"),
        ("y.csv", "0,inf\ninf,0\n", "finite, but row 1, column 2 is inf"),
        ("y.csv", "0,1,2\n1,0,3\n2,\n", "line 3 has 1 entries"),
        ("y.csv", "0;0,5;1.234\n0,5;0;1\n1.234;1;0\n", "decimals or thousands"),
        ("y.txt", "0 1\n0 2\n1 2\n2 3\n", "edge list"),
        ("y.txt", "0 1 {'weight': 2}\n0 2 {}\n1 2 {}\n2 3 {}\n", "edge list"),
        ("y.csv", "from,to,weight\na,b,.5\na,c,1\nb,c,-1\nc,d,2\n", "edge list"),
        ("y.csv", "ann,bo\nann,cy\nbo,cy\ncy,di\n", "edge list"),
        ("y.csv.gz", gzip.compress(b"0,1\n1,0\n", mtime=0)[:-6], "not a sound .gz"),
        ("y.csv.xz", "0,1\n1,0\n", "not a sound .xz"),
        ("y.tar.gz", "", "unpack it"),
        ("y.xlsx", "", "xlsx files are not read"),
        ("y.csv", "0,1,2\n1,0,NA\n2,3,0\n", "line 2, column 3 is missing"),
        ("y.csv", "0,1,2\n#DIV/0!,0,3\n2,3,0\n", "line 2, column 1 is '#DIV/0!'"),
        ("y.csv", "0,1,2\n1,0\n2,3,0\n", "line 2 has 2 entries"),
        ("y.tsv", "0\t1,234\n1,234\t0\n", "decimals or thousands"),
        ("y.txt", "0\t1\n1\t0\n".encode("utf-16"), "not UTF-8"),
        ("y.npy", "0,1\n1,0\n", "not a sound .npy"),
        ("y.npy", "", "not a sound .npy"),
        ("y.mtx", "%%MatrixMarket matrix coordinate real general\n9999999 9999999 0\n", "memory"),
        ("y.mtx", "%%MatrixMarket matrix array complex general\n1 1\n1 1\n", "real numbers"),
    ],
)
def test_refusals_name_the_cause(tmp_path, name, content, cause):
    with pytest.raises(SymnefError, match=cause):
        read_matrix(saved(tmp_path, content, name))


def test_endless_text_is_refused_from_its_first_lines():
    with pytest.raises(SymnefError, match="memory"):
        read_table(repeat("0," * 10**6))
    with pytest.raises(SymnefError, match="must be square"):
        read_table(repeat("1 2 0.5"))


def test_what_is_read_serves_as_an_array(tmp_path):
    assert np.array_equal(read_matrix(saved(tmp_path, SAVED["numpy"])), MATRIX)
    np.save(tmp_path / "s.npy", [True, False])
    assert read_vector(tmp_path / "s.npy", 2).tolist() == [1, 0]


def test_a_pickle_is_not_loaded(tmp_path):
    np.save(tmp_path / "y.npy", np.array(MATRIX, object))
    with pytest.raises(SymnefError, match="objects"):
        read_matrix(tmp_path / "y.npy")


def test_one_failure_leaves_every_old_file(tmp_path):
    old = saved(tmp_path, "old")
    with pytest.raises(SymnefError):
        write_arrays({old: MATRIX, tmp_path / "labels.xlsx": [1, 1, 1]})
    assert old.read_text() == "old"
    assert list(tmp_path.iterdir()) == [old]


@pytest.mark.parametrize("suffix", ["npy", "mtx", "csv"])
def test_compressed_files(tmp_path, suffix):
    write_arrays({(plain := tmp_path / f"y.{suffix}"): MATRIX})
    for ending, module in {"gz": gzip, "bz2": bz2, "XZ": lzma}.items():
        path = saved(tmp_path, module.compress(plain.read_bytes()), f"y.{suffix}.{ending}")
        assert read_matrix(path).entries.tolist() == MATRIX


@pytest.mark.parametrize("suffix", ["npy", "mtx", "csv"])
def test_a_named_pipe(tmp_path, suffix):
    os.mkfifo(path := tmp_path / f"y.{suffix}")
    with ThreadPoolExecutor() as pool:
        written = pool.submit(write_arrays, {path: MATRIX})
        assert read_matrix(path).entries.tolist() == MATRIX
        written.result()


def test_an_npy_file_is_one_whole_array(tmp_path):
    np.save(path := tmp_path / "y.npy", MATRIX)
    whole = path.read_bytes()
    for content, cause in [(whole[:-1], "cut short"), (whole * 2, "more after")]:
        with pytest.raises(SymnefError, match=cause):
            read_matrix(saved(tmp_path, content, "y.npy"))
    np.save(path, [[0, 1], [1, 2], [2, 3], [0, 3]])
    with pytest.raises(SymnefError, match="edge list"):
        read_matrix(path)
