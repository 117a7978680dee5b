import bz2
import gzip
import lzma

import pytest

import entcli
from tests.data import real
from tests.samples import spelled


def read(path, **options):
    return [(r.labels["record"], spelled(r)) for r in entcli.run("fasta", path, **options)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (">s\r\nAC\r\nGT\r\n", [("s", "ACGT")]),
        (">s\rAC\rGT\r", [("s", "ACGT")]),
        ("\ufeff>s\nAC GT\n", [("s", "ACGT")]),
        (">s\r\nACGT\r\n".encode("utf-16"), [("s", "ACGT")]),
        (">a <b>\nAC\n\n>c\nGT", [("a", "AC"), ("c", "GT")]),
        (">s\nACGTacgtNN-R", [("s", "ACGTACGT----")]),
        (">a\nAC\n>a\n>a\nG\n", [("a", "AC"), ("a", ""), ("a", "G")]),
        ("A title\n>s\n;note\nACGU\n", [("s", "ACGU")]),
        (">p\nMEEPXQ*\n", [("p", "MEEP-Q-")]),
        ("ACGT\nacn\n", [("input", "ACGTAC-")]),
        ("ACG\nACGT\nAC\n", [("1", "ACG"), ("2", "ACGT"), ("3", "AC")]),
        (">s\n01-1\n", [("s", "01-1")]),
        ("@r one\nACGT\n+\n@III\n@q\nAC\nG\n+\n+I\nI\n", [("r", "ACGT"), ("q", "ACG")]),
    ],
)
def test_files_as_people_save_them(saved, content, expected):
    assert read(saved(content)) == expected


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(saved, compress):
    assert read(saved(compress(b">s\nACGT\n"), "misnamed.zst")) == [("s", "ACGT")]


@pytest.mark.parametrize("layout", [">r{}\n{}\n", "@r{0}\n{1}\n+\n{1}\n"])
def test_records_that_cross_blocks(saved, monkeypatch, layout):
    monkeypatch.setattr("entcli.formats.input._BLOCK_SIZE", 37)
    expected = [(f"r{index}", "ACGTA" * (index % 40)) for index in range(1000)]
    content = "".join(layout.format(name[1:], bases) for name, bases in expected)
    assert read(saved(content.replace("\n", "\r\n"))) == expected


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (">s\n" + "ACGT" * 9 + "E", "'E' at position 37"),
        ("just words\n", "not FASTA"),
        ("ACGTACGTACGT\n>s\nAC\n", "above its first header"),
        (">a\nACGT>b\nAC\n", "mid-line"),
        ("@r\nACGT\n+\nII", "cut short"),
        ("@r\nACGT\n+\nIIIII\n", "line 1"),
        (gzip.compress(b">s\n" + b"ACGT" * 999)[:-9], "cut short"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_malformed_files(saved, content, words):
    with pytest.raises(entcli.DataError, match=words):
        read(saved(content))


def test_the_alphabet_can_be_named(saved):
    assert len(entcli.run("fasta", saved(">p\nGAGA\n"), alphabet="protein")[0].alphabet) == 20


@pytest.mark.parametrize(
    ("name", "records", "residues"),
    [
        ("f002", 3, 1517),
        ("aster_blast", 1, 107),
        ("aster_pearson", 1, 107),
        ("fa01", 2, 760),
        ("dups", 5, 24),
        ("spaced_fasta", 37, 12637),
        ("forward_reverse", 2, 35),
        ("P02456", 1, 53),
        ("example.fastq.bgz", 3, 75),
        ("tricky", 4, 144),
        ("wrapping", 3, 410),
        ("zero_length", 5, 280),
        ("misc_rna", 4, 153),
        ("reads_ERR", 1000, 234066),
        ("yeast", 16, 12071326),
    ],
)
def test_real_files_are_recognised(name, records, residues):
    lengths = entcli.run("block", real(name), lengths=1)["length"]
    assert (len(lengths), lengths.sum()) == (records, residues)
