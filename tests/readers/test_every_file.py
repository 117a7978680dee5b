"""The formats that need an extra, regions, and files as people save them."""

import gzip
import os
import sys

import numpy as np
import pytest
from xopen import xopen

import entcli
from tests.data import LAMBDA, ROOT, real
from tests.samples import spelled


@pytest.mark.parametrize(
    ("name", "records", "length", "gaps"),
    [
        ("ypestis_pPCP1.gb", 1, 9609, 0),
        ("cor6_6", 6, 2819, 2),
        ("alpha_globin", 2, 136_001, 1481),
        ("sequence.littleendian", 6, 1723, 139),
        ("sequence.bigendian", 6, 1723, 139),
        ("100.hea", 2, 2 * 650_000, 0),
        ("100.dat", 2, 2 * 650_000, 0),
        ("100.atr", 1, 2272, 0),
        ("100_3chan.dat", 3, 3 * 999, 0),
        ("test01_00s.hea", 4, 4 * 4000, 0),
        ("eeg_S001R01.edf", 64, 64 * 9760, 0),
        ("eeg_fp1", 1, 89_344, 0),
        ("eeg_25ch", 25, 25 * 1228, 0),
    ],
)
def test_real_files_are_recognised(name, records, length, gaps):
    table = entcli.run("correlation", real(name), lags=1, pool=True)
    assert (table["records"][0], table["length"][0], table["gaps"][0]) == (records, length, gaps)


def test_each_format_agrees_with_its_plain_copy():
    def same(first, second, error=0):
        for one, other in zip(first, second, strict=True):
            assert one.values[: len(other)] == pytest.approx(other.values, abs=error)

    same(
        entcli.run("genbank", real("ypestis_pPCP1.gb")),
        entcli.run("fasta", real("ypestis_pPCP1.fna")),
    )
    masked = entcli.run("2bit", real("sequence.big"), soft_mask=True)
    same(masked, entcli.run("fasta", real("sequence.fa"), soft_mask=True))
    eeg = entcli.run("edf", real("eeg_S001R01.edf"), channel="fz,Cz,Pz,Oz")
    same(eeg, entcli.run("numbers", real("eeg_S001R01.csv")), 1e-9)
    assert eeg[0].time[160] == 1
    same(entcli.run("wfdb", real("100.hea")), entcli.run("numbers", real("ecg_mitdb100")), 1e-9)
    same(
        entcli.run("wfdb", real("100.hea"), annotations="atr"),
        entcli.run("numbers", real("rr_mitdb100")),
        1e-6,
    )


@pytest.mark.parametrize("name", ["made_up.gb", "made_up.2bit"])
def test_a_file_cut_short_is_an_error(cli, saved, name):
    content = (ROOT / "examples" / name).read_bytes()
    cut = content[: -2 if name.endswith("2bit") else -12]
    assert cli("correlation", saved(cut, name)).fails(1, "cannot be read as")


def test_a_2bit_index_longer_than_its_file(cli, saved):
    content = (ROOT / "examples/made_up.2bit").read_bytes()
    assert cli("block", saved(content[:11] + b"\x7f" + content[12:])).fails(1, "damaged")


def test_annotations_cut_short(cli, saved):
    saved(real("100.hea").read_bytes(), "100.hea")
    assert cli("sampen", saved(real("100.atr").read_bytes()[:2000], "100.atr")).fails(
        1, "cut short"
    )


def test_the_other_files_of_a_record_are_not_overwritten(cli, saved):
    header, signal = (
        saved((ROOT / "examples" / name).read_bytes(), name)
        for name in ("made_up.hea", "made_up.dat")
    )
    assert cli(f"sampen -o {signal}", header).fails(2, "overwrite")
    assert signal.stat().st_size == 800


def test_a_missing_extra_names_the_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "edfio", None)
    assert cli("sampen", ROOT / "examples/made_up.edf").fails(1, "pip install edfio")


def test_regions_and_soft_masking(saved):
    path = saved(">a\nACGTacgtNN\n>b:1\nGGCC\n")

    def read(**options):
        return [(*r.labels.values(), spelled(r)) for r in entcli.run("fasta", path, **options)]

    assert read(region="b:1") == [("b:1", "GGCC")]
    assert read(region=["a:2-3", "a:8-1e3", "b:1:4-"]) == [
        ("a", 1, 3, "CG"),
        ("a", 7, 10, "T--"),
        ("b:1", 3, 4, "C"),
    ]
    assert read(bed=saved("track x\na\t1\t6\tgene\n", "x.bed"), soft_mask=True) == [
        ("a", 1, 6, "gene", "CGT--")
    ]
    for options, words in [
        ({"region": "c"}, "no record 'c'"),
        ({"region": "a:0-5"}, "from 1"),
        ({"region": "a:11-12"}, "past the end"),
        ({"bed": saved("a 5\n", "y.bed")}, "line 1"),
    ]:
        with pytest.raises(entcli.EntcliError, match=words):
            read(**options)


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_every_compression_by_file_pipe_and_process_substitution(shell, tmp_path, ending):
    with xopen(path := tmp_path / f"x.{ending}", "wb", threads=0) as packed:
        packed.write(LAMBDA.read_bytes())
    lines = [
        f"entcli block {LAMBDA}",
        f"entcli block {path}",
        f"cat {path} | entcli block",
        f"entcli block <(cat {path})",
    ]
    assert len({shell(line).out for line in lines}) == 1


@pytest.mark.parametrize(
    "name", ["a b'\t\n[c].txt", "=1.txt", "ё", os.fsdecode(b"caf\xe9.txt"), "then"]
)
@pytest.mark.parametrize("style", ["tsv", "csv", "json", "table"])
def test_odd_file_names(cli, saved, name, style):
    path = saved("1\n2\n1\n2\n", name)
    outcome = cli(f"apen --format {style}", path, path)
    assert (outcome.status, outcome.out.count("\n")) == (0, {"json": 2, "table": 5}.get(style, 3))


def test_no_result_comes_from_a_record_that_was_cut(cli, saved):
    bases = "".join(np.random.default_rng(0).choice(list("ACGT"), 300_000))
    outcome = cli("block", saved(gzip.compress(f">cut\n{bases}".encode())[:-999]))
    assert outcome.fails(1, "cut short")
    assert not outcome.out
