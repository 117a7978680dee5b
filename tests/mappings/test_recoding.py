import numpy as np
import pytest

import entcli
from tests.samples import spelled


@pytest.mark.parametrize(
    ("command", "expected"), [("purine", "0101-1"), ("hydrogen-bond", "0110-0"), ("keto", "0011-1")]
)
@pytest.mark.parametrize("bases", ["ACGTNT", "acgunu"])
def test_nucleotide_splits(command, bases, expected):
    assert spelled(entcli.run(command, bases)[0]) == expected


def test_protein_has_no_purines():
    with pytest.raises(entcli.DataError, match="DNA and RNA"):
        entcli.run("purine", ">p\nMEEPQLF\n")


@pytest.mark.parametrize(("prose", "expected"), [("Am, no Z!", "00111"), ("ап ря", "0011")])
def test_halves(prose, expected):
    assert spelled(entcli.run("halves", entcli.run("text", prose))[0]) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("AG=0,CT=1", "0101-"),
        ("ag = R, ct = Y", "RYRY-"),
        ("A=1,*=0", "1000-"),
        ("A=,C=-,*=x", "-xx-"),
    ],
)
def test_recode(rule, expected):
    assert spelled(entcli.run("recode", "ACGTN", rule=rule)[0]) == expected


def test_recode_blanks_and_words():
    assert spelled(entcli.run("recode", entcli.run("text", "a bc"), rule="_=0,*=1")[0]) == "1011"
    words = entcli.run("text", "to be or not", words=True)
    assert spelled(entcli.run("recode", words, rule="to or=0,*=1")[0]) == "0101"


@pytest.mark.parametrize(
    ("rule", "error", "words"),
    [
        ("AG", entcli.UsageError, "AG=0,CT=1"),
        ("A=0,A=1", entcli.UsageError, "two new"),
        ("AG=0", entcli.DataError, "'C', 'T'"),
    ],
)
def test_bad_rules(rule, error, words):
    with pytest.raises(error, match=words):
        entcli.run("recode", "ACGT", rule=rule)


@pytest.mark.parametrize("levels", [2, 3, 7])
def test_quantize_equals_numpy(rng, levels):
    values = rng.normal(size=101).round(1)
    cuts = {
        "quantiles": np.quantile(values, np.arange(1, levels) / levels),
        "width": values.min() + np.ptp(values) * np.arange(1, levels) / levels,
    }
    for by, thresholds in cuts.items():
        expected = [*np.digitize(values, thresholds, right=True), entcli.GAP]
        for options in ({"by": by, "levels": levels}, {"thresholds": thresholds}):
            assert (
                entcli.run("quantize", [*values, np.nan], **options)[0].values.tolist() == expected
            )
