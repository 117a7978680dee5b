import pytest

import entcli
from tests.readers.cases import CASES, read_symbols

DNA, PROTEIN = 4, 20


@pytest.mark.parametrize(
    ("name", "content", "size"),
    [
        ("x.fa", ">s\nGAGAGSGAGAGS", PROTEIN),
        ("x.fa", ">s\n" + "GAGAGSGAGAGYGAGVGT" * 9, PROTEIN),
        ("x.faa", ">s\nGAGATC", PROTEIN),
        ("x.fa", ">sp|P1|X\nGAGATC", PROTEIN),
        ("x.fa", ">XP_000001.1 made up\nGAGATC", PROTEIN),
        ("x.fna", ">s\nMEEPQSDPSV", PROTEIN),
        ("x.faa", ">s\n" + "GATTACA" * 9, DNA),
        ("x.fa", ">primer\nGGWACWGGWTGAACWGTWTAYCCYCC", DNA),
        ("x.fna", ">primer\nGAYGAYMGRGAY", DNA),
        ("x.fa", ">s\n" + "AT" * 40 + "R", DNA),
        ("x.fa", ">s\n" + "N" * 99, DNA),
    ],
)
def test_protein_is_told_from_dna(saved, name, content, size):
    assert len(entcli.run("fasta", saved(content, name))[0].alphabet) == size


def test_cases():
    for source, name in [("fasta", "silk.fa"), ("genbank", "pep.gp")]:
        assert read_symbols(source, CASES / name)[0][1].startswith("GAGAGSGAGAGS")


def test_a_declaration_is_believed_unless_overruled(saved):
    path = saved(">P1;p\npeptide\nGATTACA*\n>DL;d\ngene\nGAYGAYMGR*\n")
    assert [len(record.alphabet) for record in entcli.run("alignment", path)] == [PROTEIN, DNA]
    assert len(entcli.run("alignment", path, alphabet="dna")[0].alphabet) == DNA


def test_letters_that_fit_both_are_asked_about(cli, saved):
    path = saved(">s\nMKTAYSGCRA\n")
    assert cli("block", path).fails(1, "--alphabet protein")
    assert read_symbols("fasta", path, alphabet="protein") == [("s", "MKTAYSGCRA")]
