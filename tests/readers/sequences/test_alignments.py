"""The formats that Biopython reads, and GFF3."""

import gzip

import pytest

import entcli
from tests.data import real
from tests.readers.cases import CASES, read_symbols, recognise

ROWS = [("one", "ACGTACGTAC-TAC"), ("two", "ACCTACGAACGTTC")]
ALIGNMENTS = {
    "clustal": "CLUSTAL O(1.2.4) multiple sequence alignment\n\n"
    "one   ACGTACGTAC\t10\ntwo   ACCTACGAAC\t10\n      ** ****\n\none   -TAC\ntwo   GTTC\n",
    "muscle": "MUSCLE (3.8) multiple sequence alignment\n\n"
    "one ACGTACGTAC-TAC\ntwo ACCTACGAACGTTC\n",
    "stockholm": "# STOCKHOLM 1.0\n#=GF ID x\none ACGTACGTAC.tac\ntwo\tACCTACGAACGTTC\n"
    "#=GC SS_cons ..<<>>\n//\n",
    "interleaved": " 2 14\none       ACGTACGTAC\ntwo       ACCTACGAAC\n\n-TAC\nGTTC\n",
    "sequential": "2 14\none       ACGTACGTAC\n-TAC\ntwo       ACCTACGAAC\nGTTC\n",
    "relaxed": "2 14 I\none ACGTACGTAC-TAC\ntwo ACCTACGAACGTTC\n",
    "paml": "  2  14\n\none\nACG TAC GTA C-T AC\ntwo\nACC TAC GAA CGT TC\n",
    "nexus": "#nexus\nbegin data;\ndimensions ntax=2 nchar=14;\n"
    "format datatype=dna gap=- matchchar=.;\nmatrix\none ACGTACGTAC-TAC\ntwo ..C....A..G.T.\n;\n"
    "end;\nbegin mrbayes;\nlset nst=6;\nend;\n",
    "msf": " x.msf MSF: 14 Type: N Check: 1 ..\n\n Name: one Len: 14 Check: 1 Weight: 1.0\n"
    " Name: two Len: 14 Check: 1 Weight: 1.0\n\n//\n\n    1      14\n"
    "one ACGTACGTAC .TAC\ntwo ACCTACGAAC GTTC\n",
    "pir": ">DL;one\nfirst gene\nACGTACGTAC-TAC*\n>DL;two\n\nACCTACGAAC GTTC\n*\n",
}
EMBL = "".join(
    f"ID   {name}; SV 1; linear; mRNA; STD; PLN; 14 BP.\nXX\nAC   {name};\nXX\n"
    "FH   Key             Location/Qualifiers\nFH\nFT   source          1..14\nXX\n"
    f"SQ   Sequence 14 BP;\n     {row.lower().replace('-', 'n')}        14\n//\n"
    for name, row in ROWS
)
FEATURES = "##gff-version 3\none\tx\tCDS\t1\t9\t.\t+\t0\tID=a\n"
FASTA = "".join(f">{name}\n{row}\n" for name, row in ROWS)
WAYS_TO_SAVE = [
    str.encode,
    lambda text: ("\ufeff\n" + text).replace("\n", "\r\n").encode(),
    lambda text: gzip.compress(text.rstrip().encode("utf-16")),
]


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
@pytest.mark.parametrize("name", ALIGNMENTS)
def test_alignments(cli, saved, name, save):
    path = saved(save(ALIGNMENTS[name]))
    assert recognise(cli, path) == [("one", 14), ("two", 14)]
    assert read_symbols("alignment", path) == ROWS


@pytest.mark.parametrize("name", ALIGNMENTS)
def test_an_alignment_cut_short_is_an_error(cli, saved, name):
    text = ALIGNMENTS[name]
    assert cli("alignment", saved(text[: max(text.rfind("TC"), text.rfind(".T."))])).fails(1)


@pytest.mark.parametrize(
    ("name", "entropies"),
    [
        ("clustal_gi_names.aln", [1.9922, 1.9956, 1.9912, 1.9950]),
        ("protein.phy", [4.2186, 4.1273, 4.2163]),
    ],
)
def test_cases(name, entropies):
    table = entcli.run("block", CASES / name, lengths=1)
    assert table["block_entropy"] == pytest.approx(entropies, abs=5e-5)


@pytest.mark.parametrize(
    "title", ["CLUSTAL W\n\n", "#NEXUS\nbegin trees;\ntree a = (b,c);\nend;\n"]
)
def test_an_alignment_without_rows(cli, saved, title):
    assert cli("block", saved(title)).fails(1, "no sequences")


def test_real_files(cli):
    assert [length for _, length in recognise(cli, real("Pkinase"))] == [419] * 38
    assert sum(length for _, length in recognise(cli, real("prokka"))) == 897_863


def test_characters_that_are_not_residues(saved):
    nexus = "#NEXUS\nbegin data;\ndimensions ntax=1 nchar=4;\nformat datatype=standard;\n"
    path = saved(nexus + "matrix\n'a b' 01(01)1\n;\nend;\n")
    assert read_symbols("alignment", path) == [("a_b", "01-1")]


@pytest.mark.parametrize(
    "table", ["3 150\n4 120\n5 130\n", "1 20\nNA 3.5\n2 4.5\n3 1\n", "ID   x\n1    2\n1    3\n"]
)
def test_tables_are_not_taken_for_sequences(cli, saved, table):
    assert cli("sampen", saved(table)).status == 0


def test_fasta_with_the_names_of_pir(cli, saved):
    assert recognise(cli, saved(f">P1;a\n{'MEEPQ' * 12}\nMEEPQ*\n")) == [("P1;a", 66)]


def test_uniprot(saved):
    entry = "ID   X_MADE   Reviewed;   6 AA.\nAC   P1;\nSQ   SEQUENCE   6 AA;  1 MW;  0 CRC64;\n"
    assert read_symbols("genbank", saved(entry + "     GAGSGA\n//\n")) == [("P1", "GAGSGA")]


def test_embl_and_gff(cli, saved):
    assert recognise(cli, saved(EMBL)) == [("one.1", 14), ("two.1", 14)]
    assert [row for _, row in read_symbols("genbank", saved(EMBL))] == [row for _, row in ROWS]
    assert recognise(cli, gff := saved(f"{FEATURES}##FASTA\n{FASTA}")) == [("one", 14), ("two", 14)]
    assert read_symbols("fasta", gff) == ROWS


@pytest.mark.parametrize("features", [FEATURES, FEATURES.partition("\n")[2]])
@pytest.mark.parametrize("command", ["block", "fasta --alphabet dna"])
def test_gff_without_sequences(cli, saved, features, command):
    assert cli(command, saved(features)).fails(1, "no sequences")


def test_a_record_of_contigs(cli):
    outcome = cli("block", CASES / "contig_only.gb")
    assert outcome.fails(1, "lists contigs and holds no bases", "FASTA")
    assert "new copy" not in outcome.err


@pytest.mark.parametrize(
    ("content", "wrong", "right"),
    [
        (ALIGNMENTS["pir"], "fasta", "alignment"),
        (ALIGNMENTS["clustal"], "genbank", "alignment"),
        (EMBL, "alignment", "genbank"),
        (FASTA, "genbank", "fasta"),
    ],
    ids=lambda value: value[:7],
)
def test_the_wrong_source_names_the_right_one(cli, saved, content, wrong, right):
    assert cli(wrong, saved(content)).fails(1, f"try `{right}`")
    assert read_symbols(right, saved(content))[1][1] == ROWS[1][1]


@pytest.mark.parametrize("name", ["x.fasta", "x.fa.gz", "x.fastq", "x.gb", "x.aln", "x.edf"])
@pytest.mark.parametrize("message", ["Error: rate limit exceeded\n", "<html>Not Found</html>\n"])
def test_a_failed_download_is_no_record(cli, saved, name, message):
    outcome = cli("block", saved(message, name))
    assert outcome.fails(1, message.strip())
    assert not outcome.out


def test_bare_residues_in_a_file_named_as_fasta(cli, saved):
    path = saved("MEEPQSDPSV\n", "p53.fasta")
    assert cli("block", path).fails(1, "fasta --alphabet protein")
    assert read_symbols("fasta", path, alphabet="protein") == [("p53", "MEEPQSDPSV")]
