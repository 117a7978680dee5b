import gzip
import sys

import numpy as np
import pytest
from scipy.io import savemat

import entcli
from tests.data import ROOT
from tests.readers.cases import read_series, recognise

HEADER = (ROOT / "examples/made_up.vhdr").read_text(encoding="utf-8")
SAMPLES = (ROOT / "examples/made_up.eeg").read_bytes()
MICROVOLTS = np.frombuffer(SAMPLES, "<i2").reshape(-1, 2).T / 2
BOTH = [("Fz", 200), ("Cz", 200)]


def assert_values(path, expected=MICROVOLTS, **options):
    found = [record.values for record in entcli.run("mne", path, **options)]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def save_eeglab(path, data, trials=1, events=()):
    fields = {"nbchan": 2, "pnts": 200 // trials, "trials": trials, "srate": 100.0, "data": data}
    fields["chanlocs"] = np.rec.fromarrays([["Fz", "Cz"]], names="labels")
    fields["event"] = np.array(
        list(events), [(name, object) for name in ("type", "latency", "duration", "epoch")]
    )
    fields["epoch"] = np.array(
        [(k + 1, "go", 0) for k in range(trials)],
        [(name, object) for name in ("event", "eventtype", "eventlatency")],
    )
    savemat(path, {"EEG": fields | {"xmin": 0.0, "xmax": (fields["pnts"] - 1) / 100}})
    return path


def make_raw():
    import mne

    info = mne.create_info(["Fz", "Cz", "STI"], 100, ["eeg", "eeg", "stim"])
    return mne.io.RawArray([*MICROVOLTS / 1e6, np.zeros(200)], info, 50, verbose="error")


@pytest.mark.parametrize("name", ["damaged.set", "damaged.mat"])
def test_a_file_that_crashes_scipy(cli, tmp_path, name):
    path = save_eeglab(tmp_path / name, MICROVOLTS)
    assert "cannot be read as" not in cli("mean", path).err
    doubles = np.array([9, MICROVOLTS.nbytes], "=i4").tobytes()
    for kind in 0, 14, 236:
        tag = np.array([kind, MICROVOLTS.nbytes], "=i4").tobytes()
        path.write_bytes(save_eeglab(path, MICROVOLTS).read_bytes().replace(doubles, tag))
        assert cli("mean", path).fails(1, "it cannot be read as")


def test_brainvision(cli, saved):
    header = saved(HEADER, "made_up.vhdr")
    assert cli("sampen", header).fails(1, "made_up.eeg is missing")
    samples = saved(SAMPLES, "made_up.eeg")
    assert recognise(cli, header) == recognise(cli, samples) == BOTH
    assert_values(header)
    assert read_series("mne", header, channel="cz")["Cz"].time[100] == 1
    assert cli(f"sampen -o {samples}", header).fails(2, "overwrite")
    samples.unlink()
    saved(gzip.compress(SAMPLES), "made_up.eeg.gz")
    assert_values(header)


def test_brainvision_files_that_were_renamed(cli, saved):
    saved(SAMPLES, "subject1.eeg")
    header = saved(HEADER, "subject1.vhdr")
    assert "subject1.eeg is read" in cli("sampen", header).err
    assert_values(header)


def test_a_new_segment_follows_a_gap(saved):
    saved(SAMPLES, "made_up.eeg")
    markers = "Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n"
    saved(markers + "Mk1=New Segment,,1,1,0\nMk2=New Segment,,51,1,0\n", "made_up.vmrk")
    header = HEADER.replace("DataFormat", "MarkerFile=made_up.vmrk\nDataFormat")
    assert_values(saved(header, "made_up.vhdr"), np.insert(MICROVOLTS, 50, np.nan, axis=1))


def test_eeglab(cli, tmp_path):
    path = save_eeglab(tmp_path / "x.set", MICROVOLTS)
    assert recognise(cli, path) == BOTH
    assert_values(path)
    save_eeglab(path, "x.fdt", events=[("boundary", 50.5, 30, 1)])
    assert cli("sampen", path).fails(1, "x.fdt", "missing")
    MICROVOLTS.T[:150].astype("<f4").tofile(tmp_path / "x.fdt")
    assert cli("sampen", path).fails(1, "cannot be read as EEGLAB")
    MICROVOLTS.T.astype("<f4").tofile(tmp_path / "x.fdt")
    assert_values(tmp_path / "x.fdt", np.insert(MICROVOLTS, 50, np.nan, axis=1))


def test_epochs_are_records(tmp_path):
    import mne

    epochs = mne.make_fixed_length_epochs(make_raw(), 1, verbose="error")
    epochs.save(fif := tmp_path / "x-epo.fif", verbose="error")
    events = [("go", 1, 0, 1), ("go", 101, 0, 2)]
    data = MICROVOLTS.reshape(2, 2, 100).transpose(0, 2, 1)
    for path in (fif, save_eeglab(tmp_path / "x.set", data, 2, events)):
        assert_values(path, MICROVOLTS.reshape(4, 100))
        assert entcli.run("mne", path)[1].labels.items() >= {("record", "Fz"), ("epoch", 2)}


def test_fif(cli, saved, tmp_path):
    make_raw().save(path := tmp_path / "x_raw.fif", verbose="error")
    assert recognise(cli, path) == BOTH
    assert_values(saved(gzip.compress(path.read_bytes()), "misnamed.gz"), channel="Fz,Cz")
    assert cli("mne --channel STI then apen", path).column("record") == ["STI"]
    assert cli("sampen", saved(path.read_bytes()[:-1000], "cut.fif")).fails(
        1, "cannot be read as FIF"
    )


def test_what_is_marked_bad_is_left_out(cli, tmp_path):
    import mne

    raw = make_raw().set_annotations(mne.Annotations(0.5, 0.1, "BAD_blink"))
    raw.info["bads"] = ["Cz"]
    raw.save(path := tmp_path / "x_raw.fif", verbose="error")
    assert "--keep-bad" in cli("sampen", path).err
    assert_values(path, [np.where(np.arange(200) // 10 == 5, np.nan, MICROVOLTS[0])])
    assert_values(path, keep_bad=True)


@pytest.mark.parametrize(("module", "name"), [("mne", "vhdr"), ("Bio.SeqIO", "aln")])
def test_a_missing_extra_is_named(cli, monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    assert cli("correlation", ROOT / f"examples/made_up.{name}").fails(1, "pip install")
