import numpy as np
import pytest

import entcli
from tests.data import LAMBDA
from tests.known_sources import DNA
from tests.samples import random_codes


def test_its_mean_is_h_hybrid_and_gaps_stay(rng):
    lengths = [0, 1, 150, 6000, 40, 300]
    records = [entcli.Symbols(random_codes(rng, length, 4, 0.01), DNA) for length in lengths]
    series = entcli.run("surprisal", records)
    for bits, record in zip(series, records, strict=True):
        np.testing.assert_array_equal(np.isnan(bits.values), record.values == entcli.GAP)
    means, rates = entcli.run("mean", series)["mean"], entcli.run("hybrid", records)["h_hybrid"]
    np.testing.assert_allclose(means, rates, rtol=1e-12)


def test_overlapping_windows_are_each_coded_alone():
    windows = entcli.run("window", LAMBDA, size=3000, step=2000)
    table, expected = (
        entcli.run("mean", entcli.run("surprisal", windows)),
        entcli.run("hybrid", windows),
    )
    np.testing.assert_array_equal(table["start"], expected["start"])
    np.testing.assert_allclose(table["mean"], expected["h_hybrid"], rtol=1e-12)


@pytest.mark.parametrize(
    ("reading", "dip"),
    [
        ("fasta", 7000),
        ("fasta --region chr:1001-9000", 7000),
        ("fasta --region chr:1001-9000 then reverse-complement", 2000),
    ],
)
def test_the_second_copy_to_be_read_is_a_dip_in_its_own_place(cli, tmp_path, reading, dip):
    bases = np.random.default_rng(0).choice(list("ACGT"), 10_000)
    bases[7000:8000] = bases[2000:3000]
    fasta, track = tmp_path / "chr.fa", tmp_path / "information.bedgraph"
    fasta.write_text(f">chr\n{''.join(bases)}\n")
    profile = f"surprisal then window --size 1k then mean -o {track}"
    assert cli(f"{reading} then {profile}", fasta).status == 0
    rows = [line.split("\t") for line in track.read_text().splitlines()]
    bits = {(name, int(start), int(end)): float(value) for name, start, end, value in rows}
    assert bits.pop(("chr", dip, dip + 1000)) < 0.15
    assert min(bits.values()) > 1.95


def test_it_is_cut_by_genes_on_both_strands(saved):
    genome = saved(">x\nACGTTGCAAGGCTTAACCGT\n", "x.fa")
    bits = entcli.run("surprisal", genome)
    genes = entcli.run("regions", bits, bed=saved("x\t1\t6\ta\t0\t+\nx\t8\t15\tb\t0\t-\n", "x.bed"))
    values = bits[0].values.tolist()
    assert [each.values.tolist() for each in genes] == [values[1:6], values[8:15][::-1]]
