import numpy as np
import pytest

from tests.readers.cases import CASES, measure_sampen, read_series, recognise


def make_edf(onsets, kind="EDF+D", duration=1):
    """A channel of 4 samples a record and one of 1, whose values count up from 0."""
    fields = [(8, 0), (160, "X"), (16, "01.01.2000.00.00"), (8, 1024), (44, kind)]
    fields += [(8, len(onsets)), (8, duration), (4, 3)]
    fields += [(16, label) for label in ("fast", "slow", "EDF Annotations")] + [(88 * 3, "")]
    fields += [(8, limit) for limit in (-999, 999, -999, 999) for _ in range(3)]
    fields += [(80 * 3, ""), (8, 4), (8, 1), (8, 15), (32 * 3, "")]
    header = "".join(str(value).ljust(width) for width, value in fields)
    records = (
        np.array([*range(4 * index, 4 * index + 4), index], "<i2").tobytes()
        + f"+{onset}\x14\x14".encode().ljust(30, b"\0")
        for index, onset in enumerate(onsets)
    )
    return header.encode() + b"".join(records)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("edf_records_minus1.edf", {"Fz": 2.1327, "Cz": 2.3674}),
        ("edf_dummy_channel.edf", {"Fz": 2.1327, "Cz": 2.1927}),
        ("edf_comma_limits.edf", {"Fz": 2.1327, "Cz": 2.3674}),
    ],
)
def test_headers_with_lapses(name, expected):
    assert measure_sampen(CASES / name) == expected


def test_limits_with_decimal_commas():
    values = read_series("edf", CASES / "edf_comma_limits.edf")["Fz"].values
    assert values[:2] == pytest.approx([2.3087, -6.3767], abs=5e-5)


def test_whole_records_are_read_with_a_note(cli, saved):
    assert measure_sampen(path := CASES / "edf_cut_record.edf")["Fz"] == 2.1767
    assert "7 whole data records" in cli("sampen", path).err
    for size in (300, 800):
        assert cli("sampen", saved(path.read_bytes()[:size])).fails(1, "cut short")


def test_channels_of_one_name(cli):
    assert recognise(cli, CASES / "dup.edf") == [("T8-P8", 4), ("T8-P8_2", 4)]
    (second,) = read_series("edf", CASES / "dup.edf", channel="t8-p8_2").values()
    both = read_series("edf", CASES / "dup.edf")
    assert second.values.tolist() == both["T8-P8_2"].values.tolist()
    assert second.values.tolist() != both["T8-P8"].values.tolist()


def test_the_trigger_is_left_out_unless_named(cli):
    outcome = cli("sampen", CASES / "status.bdf")
    assert outcome.column("record") == ["A1"]
    assert "--channel" in outcome.err
    assert len(read_series("edf", CASES / "status.bdf", channel="Status")["Status"]) == 4


def test_rounded_onsets_are_no_pauses(cli, saved):
    assert recognise(cli, CASES / "rounded_onsets.edf") == [("A", 8)]
    for content in [
        make_edf([0, 0.333, 0.667, 1.0], duration=0.333333),
        make_edf([0, 0, 0, 0], "EDF+C"),
    ]:
        assert recognise(cli, saved(content)) == [("fast", 16), ("slow", 4)]


@pytest.mark.parametrize("kind", ["EDF+D", "EDF+C"])
def test_pauses_are_gaps(saved, kind):
    channels = read_series("edf", saved(make_edf([0.5, 1.5, 4.5], kind)))
    np.testing.assert_allclose(channels["fast"].values, [*range(8), *[np.nan] * 8, 8, 9, 10, 11])
    np.testing.assert_allclose(channels["fast"].time, np.arange(20) / 4)
    np.testing.assert_allclose(channels["slow"].values, [0, 1, np.nan, np.nan, 2])


def test_a_pause_shorter_than_a_sample_is_a_gap_too(saved):
    slow = read_series("edf", saved(make_edf([0, 1.2, 2.2])))["slow"]
    np.testing.assert_allclose([slow.values, slow.time], [[0, np.nan, 1, 2], [0, 0.6, 1.2, 2.2]])


@pytest.mark.parametrize(
    ("onsets", "words"), [([0, 5, 2], "overlap"), ([0, "x"], "damaged"), ([0, 10**15], "memory")]
)
def test_onsets_that_cannot_be(cli, saved, onsets, words):
    outcome = cli("sampen", saved(make_edf(onsets)))
    assert outcome.status
    assert outcome.fails(outcome.status, words)
