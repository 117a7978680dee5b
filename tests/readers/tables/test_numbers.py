import io

import numpy as np
import pytest

import entcli
from tests.data import real
from tests.readers.tables.helpers import NA, NOISE, follow_advice, read, read_one, write_table

AB = {"a": [1.5, 3.0], "b": [2.0, -4.0]}
ONE = {"input": [0.812, 0.79, 1.003]}


def test_a_header_longer_than_the_sample(saved):
    names = [f"channel_{number}" for number in range(8000)]
    path = saved(",".join(names) + "\n" + (",".join(["1.5"] * len(names)) + "\n") * 9)
    assert read(path, column="channel_7999") == {"channel_7999": [1.5] * 9}


@pytest.mark.usefixtures("either_engine")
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
        ("time;x\n0;1.234,5\n1;2.345,5\n2;1.000\n", {"x": [1234.5, 2345.5, 1000]}),
        ('a,b\n1.5,"1,234"\n2,"12,34,567"\n3,9\n', {"a": [1.5, 2, 3], "b": [1234, 1234567, 9]}),
        (
            "x\ty\n1'234.5\t1 234\n-2’000\t2\xa0000\n".encode(),
            {"x": [1234.5, -2e3], "y": [1234, 2e3]},
        ),
        ("price\n1,234.5\n2,345.5\n", {"price": [1234.5, 2345.5]}),
        ("1,234.5\n1,034.5\n", {"input": [1234.5, 1034.5]}),
        ("1,234.5\n987.5\n", {"input": [1234.5, 987.5]}),
        ("1,234.5\n2,345.5\n", {"1": [1, 2], "2": [234.5, 345.5]}),
        ("a,b\n1.5%,$2\n3 %,-$4\n", AB),
        ("a;b\n1,5%;2 €\n3%;(4)\n", AB),
        ("81.2%\n79%\n", {"input": [81.2, 79]}),
        ("[0.812, 0.79, 1.003]", ONE),
        ("[\n  0.812,\n  0.79,\n  1.003\n]\n", ONE),
        ("array([0.812, 0.79 ,\n       1.003], dtype=float32)", ONE),
        ("[0.812 0.79\n 1.003]", ONE),
        ("rr = [np.float64(0.812), np.float64(0.79), np.float64(1.003)]", ONE),
        ("[0.812]\n[0.79]\n[1.003]\n", ONE),
        ("[0,812]", {"input": [0, 812]}),
        ("[1, null, 3]", {"input": [1, NA, 3]}),
        ("[[1.5, 2], [3, -4]]", {"1": AB["a"], "2": AB["b"]}),
        ("x = [1.5 2; 3 -4];", {"1": AB["a"], "2": AB["b"]}),
        ("a    b\n=======\n1.5  2\n3   -4\n", AB),
        ("a    b\n---  ---\n1.5  2\n3   -4\n", AB),
        ("------\na,b\n------\n1.5,2\n3,-4\n", AB),
        ("| a | b |\n|---|--:|\n| 1.5 | 2 |\n| 3 | -4 |\n", AB),
        ("x\n-----\n1\n2\n", {"x": [1, 2]}),
        ("a\t\tb\n1.5\t2\n3\t-4\n", AB),
        ("a;b;c;\n1,5;2\n3;-4\n", AB),
        ("a,b\n1,****\n2,3\n", {"a": [1, 2], "b": [NA, 3]}),
        (",0,1\n0,1.5,2\n1,3,-4\n", {"0": AB["a"], "1": AB["b"]}),
        ("0,1,2\n1.5,2,3\n", {"0": [1.5], "1": [2], "2": [3]}),
        ("Made up, in May\nUnits: none\na,b\n1.5,2\n3,-4\n", AB),
        ("#a b\n#mV m/s\n1.5 2\n3 -4\n", AB),
        ("My study\nV,RR\n20,420\n89,329\n", {"V": [20, 89], "RR": [420, 329]}),
        ("My study\nt V m\n0 1 2\n1 3 4\n", {"V": [1, 3], "m": [2, 4]}),
        ("Subject: 5\n1 2\n3 4\n", {"1": [1, 3], "2": [2, 4]}),
        ("a,b,event\n1.5,2\n,,blink\n3,-4\n", AB),
        ("time,x,note\n0,1,\n.5,,go\n1,2,\n2,3,\n3,4,\n", {"x": [1, 2, 3, 4]}),
        ("x,note\n1,\n,lead off\n2,\n", {"x": [1, NA, 2]}),
    ],
)
def test_files_as_people_save_them(saved, content, expected):
    np.testing.assert_equal(read(saved(content)), expected)


@pytest.mark.usefixtures("either_engine")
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
        ("time,x\n0,0.8 s\n1,0.7 s\n", "line 2"),
        ("1 234,5\n2 345,5\n", "thousands"),
        ("a\tb\n0.812\t1\n1,003\t2\n0.79\t3\n", "line 3: '1,003'"),
        ("x\n1\n2\n3K\n4\n5\n", "line 4: '3K'"),
        ("a b\n1 2\n3\n4 5\n", "line 3 has 1 cells"),
        ("[1, 2, ..., 9]", "'...'"),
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


@pytest.mark.parametrize(
    ("content", "outcomes"),
    [
        ("12,34\n56,78\n", [{"input": [12.34, 56.78]}, {"1": [12, 56], "2": [34, 78]}]),
        ('x\n"1,234"\n998\n', [{"x": [1.234, 998]}, {"x": [1234, 998]}]),
        ("x\n1,234\n998\n", [{"x": [1.234, 998]}, {"x": [1234, 998]}]),
        ("1 234,5\n2 345,5\n", [{"input": [1234.5, 2345.5]}]),
        ("1\n2\n\n3\n4\n", [{"input": [1, 2, NA, 3, 4]}, {"input": [1, 2, 3, 4]}]),
        ("x\n1\nn.d.\n3\n", [{"x": [1, NA, 3]}]),
        ("x\n1\n-Infinity\n3\n", [{"x": [1, NA, 3]}]),
        ("1 2\n3 4\n5\n", [{"1": [1, 2], "2": [3, 4], "3": [5]}, {"input": [1, 2, 3, 4, 5]}]),
    ],
)
def test_advice_on_text_leads_to_the_values(cli, saved, content, outcomes):
    for number, expected in enumerate(outcomes):
        np.testing.assert_equal(follow_advice(cli, saved(content), number), expected)


@pytest.mark.parametrize("separator", [",", "\t", ";", "   "])
def test_the_engines_agree(saved, monkeypatch, rng, separator):
    cells = rng.normal(size=(3, 60)).round(rng.integers(1, 17)).astype(str).astype(object)
    cells[rng.random(cells.shape) < 0.1] = rng.choice(["NA", "nan", "***", "null"])
    if separator == ";":
        cells = np.char.replace(cells.astype(str), ".", ",")
    header = separator.join(["subject", "time", "a", "b", "c"])
    columns = [np.repeat(["007", "7", "1e1"], 20), np.tile(np.arange(20), 3), *cells]
    text = write_table(header, *columns, separator=separator)
    path = saved(f"A title\n{text}".replace("\n", rng.choice(["\n", "\r\n"])))
    careful = read(path)
    monkeypatch.setattr("entcli_plugins.readers.tables.text.reading._LARGE", 0)
    monkeypatch.delattr("entcli_plugins.readers.tables.text.reading.read_carefully")
    np.testing.assert_equal(read(path), careful)
    assert list(careful)[::3] == ["007:a", "7:a", "1e1:a"]


def test_a_long_heading_and_a_long_skip(saved):
    path = saved(
        "A remark that says little\n" * 600 + write_table("a,b", range(30_000), range(30_000))
    )
    assert read(path)["b"] == list(range(30_000))
    assert read(path, skip=20_601, column="2")["b"] == list(range(20_000, 30_000))


def test_a_small_file_needs_no_heavy_library(shell, saved):
    path = saved(write_table("time,x", range(300), NOISE))
    outcome = shell(f"python -X importtime -m entcli numbers {path}")
    assert len(outcome.rows) == 300
    assert not {"polars", "chardet", "scipy"} & set(outcome.err.split())


def test_a_column_that_is_left_out_is_named(cli, saved):
    path = saved("time,x,note,volume,empty\n0,1,a,1.5K,\n1,2,b,2M,\n")
    assert cli("numbers", path).err.endswith("left out: note, volume, empty\n")
    assert not cli("numbers --column x", path).err
    assert read(path, column="volume") == {"volume": [1500, 2e6]}


def test_a_stated_unit_is_a_label_where_there_is_no_time(saved):
    records = entcli.run("numbers", saved("a,b\n[µV],\n1,2\n3,4\n".encode()))
    assert [record.labels["unit"] for record in records] == ["µV", "-"]
    timed = read_one(saved("time,a\nms,mV\n0,2\n500,4\n"))
    assert ("unit" in timed.labels, timed.time.tolist()) == (False, [0, 0.5])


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
