import io

import numpy as np
import pytest

import entcli
from tests.data import real

NA = np.nan
AB = {"a": [1.5, 3.0], "b": [2.0, -4.0]}
ONE = {"input": [0.812, 0.79, 1.003]}


def read(path, **options):
    return {r.labels["record"]: r.values.tolist() for r in entcli.run("numbers", path, **options)}


def test_a_header_longer_than_the_sample(saved):
    names = [f"channel_{number}" for number in range(8000)]
    path = saved(",".join(names) + "\n" + (",".join(["1.5"] * len(names)) + "\n") * 9)
    assert read(path, column="channel_7999") == {"channel_7999": [1.5] * 9}


@pytest.fixture(params=["general", "numpy", "polars"])
def either_reader(request, monkeypatch):
    if request.param == "general":
        monkeypatch.setattr(
            "entcli_plugins.readers.tables.columns.read_regular_columns", lambda *_: None
        )
    else:
        monkeypatch.setattr("entcli_plugins.readers.tables.columns._ENOUGH_LINES", 0)
    if request.param == "polars":
        monkeypatch.setattr("entcli_plugins.readers.tables.regular._LARGE", 0)


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0.812\n0.79\n1.003", ONE),
        (" 8.12e-001\r\n 0.79\r\n 1.003\r\n\r\n", ONE),
        ("1\nNA\n3\nNA\n", {"input": [1, NA, 3, NA]}),
        ("1\r\nNA\r\n3\r\n\r\n", {"input": [1, NA, 3]}),
        ("0.812 0.79 1.003\n", ONE),
        ("0.812,0.79,1.003\n", ONE),
        ("0,812\n0,79\n1,003\n", ONE),
        ("0.812\n\n0.79\n\n1.003\n", ONE),
        ("RR in s\n0,812\n0,79\n", {"RR in s": [0.812, 0.79]}),
        ("1;0,812\n2;0,79\n", {"1": [1, 2], "2": [0.812, 0.79]}),
        ("a,b\n1.5,2\n3,-4\n", AB),
        ("a\tb\n1.5\t2\n3\t-4\n", AB),
        ("a  b\n1.5  2\n3   -4\n", AB),
        ("a;b\n1,5;2\n3;−4\n", AB),
        ('"a","b"\n"1,5","2"\n"3","-4"\n', AB),
        ("My study, 2020\n\n# made by hand\na,b\n-,-\n1.5,2\n# so far\n,\n3,-4\n", AB),
        (",a,b\n0,1.5,2\n1,3,-4\n", AB),
        ("a,kind,b,\n1.5,N,2,\n3,V,-4,\n", AB),
        ("time_s,a,b\n0,1.5,2\n0.5,3,-4\n", AB),
        ("when,a,b\n2020-01-01,1.5,2\n2020-01-02,3,-4\n", AB),
        ("a,b\r\n1.5,2\r\n3,-4\r\n".encode("utf-16"), AB),
        ("a,b\n1,\nNA,2\n3,nan\n", {"a": [1, NA, 3], "b": [NA, 2, NA]}),
        ('a,note,b\n1.5,"two\nlines",2\n3,"""x""",-4\n', AB),
        ("subject,x\na,1.5\nb,2\n#a,9\na,3\nb,-4\n", AB),
        ('a\tnote\n1\tlie\n2\t"\n3\t"\n4\tsit\n', {"a": [1, 2, 3, 4]}),
        ("subject,x\nNA,1\nNA,2\n", {"NA": [1, 2]}),
        ("# a b\n1.5 2\n3 -4\n", AB),
        ("subject,x\na,1.5\nb,2\na,3\nb,-4\n", AB),
        ("a,b\n80,60\n79\n85\n", {"a": [80, 79, 85], "b": [60, NA, NA]}),
        ("800\n810\nNaN\n600\n", {"input": [800, 810, NA, 600]}),
        ("t,x\n21.5,1\n20.1,2\n", {"t": [21.5, 20.1], "x": [1, 2]}),
    ],
)
def test_files_as_people_save_them(saved, content, expected):
    np.testing.assert_equal(read(saved(content)), expected)


@pytest.mark.usefixtures("either_reader")
@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("x\n1\n2\n3o\n4\n", "line 4: '3o'"),
        ("a;b\n1,25;2,5\n3,5;4,5\n1.500;2,5\n", "line 4: '1.500'"),
        ("1.o\n2\n3\n", "line 1: '1.o'"),
        ("a,b\n1,2\n#DIV/0!,3\n4,5\n", "line 3"),
        ("1\n2\ninf\n", "line 3: 'inf'"),
        ("1\n2\n1_000\n", "line 3"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ("12,34\n56,78\n", "--decimal"),
        ("a;b\n1,234;1\n999;2\n", "thousands"),
        ("1\n2\n\n3\n4\n", "--empty-rows"),
        ("a,b\n", "no numbers"),
        ("time;x\n0;1.234,5\n1;2.345,5\n", "line 2"),
        ("time,x\n0,0.8 s\n1,0.7 s\n", "line 2"),
        ("1 234,5\n2 345,5\n", "thousands"),
    ],
)
def test_bad_and_ambiguous_files_name_the_cause(saved, content, words):
    with pytest.raises(entcli.DataError, match=words):
        read(saved(content))


def test_options_settle_what_is_ambiguous(saved):
    assert read(saved("12,34\n56,78\n"), decimal=",") == {"input": [12.34, 56.78]}
    assert read(saved("12,34\n56,78\n"), decimal=".") == {"1": [12, 56], "2": [34, 78]}
    np.testing.assert_equal(
        read(saved("1\n2\n\n3\n4\n"), empty_rows="gap")["input"], [1, 2, NA, 3, 4]
    )
    assert read(saved("1\n2\n\n3\n4\n"), empty_rows="skip")["input"] == [1, 2, 3, 4]


def test_a_missing_interval_leaves_the_time_unknown(saved):
    with pytest.raises(entcli.DataError, match="interval is missing"):
        read(saved("0.8\nNA\n0.7\n"), rr="s")


def test_a_clock_passes_midnight(saved):
    (series,) = entcli.run("numbers", saved("time,x\n23:59:59,2\n00:00:00,3\n"))
    assert series.time.tolist() == [86399, 86400]


def test_choosing_columns_and_time(saved):
    path = saved("time_ms,a,b\n0,1,2\n500,3,4\n")
    assert entcli.run("numbers", path)[0].time.tolist() == [0, 0.5]
    assert list(read(path, column=["B", "2"])) == ["b", "a"]
    assert list(read(path, time="none")) == ["time_ms", "a", "b"]
    assert entcli.run("numbers", path, time="a", column="b")[0].time.tolist() == [1, 3]
    with pytest.raises(entcli.DataError, match="choose among time_ms, a, b"):
        read(path, column="c")


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        ([1, 2], {"x": [1, 2]}),
        ([[1, 2]], {"x": [1, 2]}),
        ([[1, 2], [3, 4]], {"1": [1, 3], "2": [2, 4]}),
    ],
)
def test_npy(saved, array, expected):
    np.save(content := io.BytesIO(), array)
    assert read(saved(content.getvalue(), "x.npy")) == expected
    with pytest.raises(entcli.DataError, match="cannot load"):
        read(saved(content.getvalue()[:-3], "x.npy"))


@pytest.mark.parametrize(
    ("name", "records", "length", "gaps"),
    [
        ("co2_weekly", ["co2"], 2284, 59),
        ("ecg_mitdb100", ["MLII_mV", "V5_mV"], 108_000, 0),
        ("rr_nsr001_labelled", ["rr_ms"], 106_459, 0),
        ("physionet_sampentest", ["physionet_sampentest"], 1024, 0),
        ("nist_e_bits", ["nist_e_bits"], 1_004_882, 0),
    ],
)
def test_real_files_are_recognised(name, records, length, gaps):
    table = entcli.run("apen", real(name))
    assert (table["record"].tolist(), table["length"][0], table["gaps"][0]) == (
        records,
        length,
        gaps,
    )
