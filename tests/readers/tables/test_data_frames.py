"""A data frame gives what its CSV file gives."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import entcli
from tests.readers.tables.helpers import CASES, NOISE
from tests.samples import spelled

DAYS = pd.date_range("2020-01-01", periods=300)
LONG = pd.DataFrame(
    {
        "subject": np.repeat(["007", "b", "c"], 100),
        "age": np.repeat([30, 40, 50], 100),
        "time": np.tile(np.arange(100) / 4, 3),
        "x": NOISE,
        "y": (NOISE[::-1] * 10).astype(int),
    }
)
HOLED = LONG.assign(x=LONG.x.mask(LONG.x > 2), y=LONG.y.astype("Int64").mask(LONG.y > 15))
FRAMES = {
    "long": LONG,
    "interleaved": LONG.sort_values("time", kind="stable", ignore_index=True),
    "dropouts": LONG.drop(range(20, 25)),
    "named index": LONG.set_index("subject"),
    "two levels": LONG.set_index(["subject", "time"]),
    "categories": LONG.astype({"subject": "category", "age": "category", "y": "category"}),
    "nullable": HOLED.convert_dtypes(),
    "objects": HOLED.astype(object),
    "numbers as text": LONG.astype(str),
    "decimals": LONG.assign(x=[Decimal(str(x)) for x in NOISE]),
    "flags": LONG.assign(flag=NOISE > 0),
    "missing subject": LONG.assign(subject=np.repeat([1.5, 2.5, np.nan], 100)),
    "dates": pd.DataFrame({"x": NOISE}, DAYS),
    "dates with a hole": pd.DataFrame({"x": NOISE}, DAYS).drop(DAYS[50:53]),
    "newest first": pd.DataFrame({"when": DAYS[::-1], "x": NOISE}),
    "python's dates": pd.DataFrame({"when": DAYS.date, "x": NOISE}),
    "time zone": pd.DataFrame({"x": NOISE}, DAYS.tz_localize("Europe/Kyiv")),
    "periods": pd.DataFrame({"x": NOISE}, DAYS.to_period("D")),
    "calendar": pd.DataFrame(
        {"year": 1990 + np.arange(300) // 12, "month": np.arange(300) % 12 + 1, "x": NOISE}
    ).set_index(["year", "month"]),
    "milliseconds": pd.DataFrame({"time_ms": np.arange(300) * 4, "x": NOISE}),
    "beats": pd.DataFrame({"rr": NOISE + 9, "beat": np.where(NOISE > 2, "V", "N")}),
    "series": pd.Series(NOISE, DAYS, name="x"),
    "series of subjects": LONG.set_index(["subject", "time"]).x,
    "marks": pd.DataFrame({"x": np.r_[NOISE[:50], -9999, NOISE[50:]]}),
    "runs": LONG.rename(columns={"subject": "run"}),
}


def read(data, **options):
    """The records, or the words of the refusal after the place that it names."""
    try:
        records = entcli.run("numbers", data, **options)
    except entcli.DataError as error:
        return str(error).rpartition(": ")[2]
    return [(x.labels, x.values, x.time, x.beats) for x in records]


def save(frame, folder):
    is_numbered = frame.index.names == [None] and frame.index.dtype.kind == "i"
    frame.to_csv(folder / "data.csv", index=not is_numbered)
    return folder / "data.csv"


@pytest.mark.parametrize("name", FRAMES)
def test_pandas(name, tmp_path):
    np.testing.assert_equal(read(FRAMES[name]), read(save(FRAMES[name], tmp_path)))


@pytest.mark.parametrize(
    "options",
    [
        {"columns": ["x"], "rate": 10},
        {"time": "none", "group": "none", "columns": "x"},
        {"group": ["subject", "age"], "missing": [0]},
        {"columns": "x,y", "rows": True},
    ],
)
def test_options(options, tmp_path):
    found = read(LONG, **options)
    assert isinstance(found, list)
    np.testing.assert_equal(found, read(save(LONG, tmp_path), **options))


@pytest.mark.parametrize("name", ["long", "dropouts", "nullable", "flags", "newest first"])
def test_polars_dicts_and_fields(name, tmp_path):
    expected = read(path := save(FRAMES[name], tmp_path))
    kinds = {"subject": pl.Categorical} if "subject" in FRAMES[name] else {}
    frame = pl.read_csv(path, try_parse_dates=True, schema_overrides=kinds)
    for data in (
        frame,
        frame.to_dict(),
        frame.to_dict(as_series=False),
        frame.to_numpy(structured=True),
    ):
        np.testing.assert_equal(read(data), expected)


@pytest.mark.parametrize("path", sorted(CASES.glob("*.csv")), ids=lambda path: path.name)
def test_exports_as_pandas_reads_them(path, tmp_path):
    separator = ";" if b";" in path.read_bytes() else ","
    frame = pd.read_csv(path, sep=separator, encoding="latin-1", on_bad_lines="skip")
    np.testing.assert_equal(read(frame), read(save(frame, tmp_path)))


def test_an_index_is_no_signal():
    for index in (np.arange(300) * 7, NOISE, pd.Index(NOISE, name="depth")):
        assert entcli.run("apen", pd.DataFrame({"x": NOISE}, index))["record"].tolist() == ["x"]
    for index in (np.arange(300) / 4, pd.to_timedelta(np.arange(300) * 250, "ms")):
        assert entcli.run("numbers", pd.Series(NOISE, index))[0].time[4] == 1


def test_an_index_that_repeats_is_asked_about():
    stacked = pd.concat({"a": pd.Series(NOISE), "b": pd.Series(NOISE)})
    assert "group=['level_0']" in read(stacked)
    assert entcli.run("apen", stacked, group="level_0")["length"].tolist() == [300, 300]
    assert entcli.run("apen", stacked, group="none")["length"].tolist() == [600]


def test_a_frame_of_rows_needs_its_axis():
    frame = pd.DataFrame(NOISE.reshape(3, 100), ["Fz", "Cz", "Pz"])
    assert "pass axis=1" in read(frame)
    table = entcli.run("apen", frame, axis=1)
    assert table["record"].tolist() == ["Fz", "Cz", "Pz"]
    assert table["apen"].tolist() == entcli.run("apen", frame.to_numpy(), axis=1)["apen"].tolist()


def test_words_keep_their_subjects_and_their_order_in_time():
    stages = np.resize(np.array(["W", "R", None, "N", "N"], object), 300)
    frame = LONG[["subject", "time"]].assign(stage=stages)
    expected = [(name, spelled(entcli.code_words(stages[:100]))) for name in ("007", "b", "c")]
    backwards = frame.sort_values("time", ascending=False, kind="stable")
    for data, options in [
        (frame, {}),
        (backwards, {}),
        (frame.assign(x=NOISE), {"column": "stage"}),
    ]:
        records = entcli.run("numbers", data, **options)
        assert [(x.labels["record"], spelled(x)) for x in records] == expected


def test_several_frames_are_like_files_and_several_series_like_columns():
    table = entcli.run("apen", {"one": LONG, "two": LONG}, columns="x")
    assert table["file"].tolist() == ["one"] * 3 + ["two"] * 3
    assert entcli.run("cross-sampen", [LONG.x, LONG.y])["other"].tolist() == ["2"]
    assert entcli.run("apen", {"a": NOISE, "b": NOISE[:9]})["length"].tolist() == [300, 9]


def test_the_frame_is_left_as_it_was():
    frame = LONG.copy()
    entcli.run("mask --max 1 then apen", frame, missing=0)
    pd.testing.assert_frame_equal(frame, LONG)
