import numpy as np
import pytest
from scipy.stats import entropy

import entcli
from entcli import GAP, Symbols
from tests.data import ROOT, real
from tests.samples import alphabet, random_codes


def test_each_column_has_shannons_entropy(rng):
    rows = np.array([random_codes(rng, 60, 5, 0.2) for _ in range(12)])
    table = entcli.run("marginal", [Symbols(row, alphabet(5)) for row in rows])
    known = [column[column != GAP] for column in rows.T]
    expected = [entropy(np.bincount(x), base=2) if len(x) else np.nan for x in known]
    np.testing.assert_allclose(table["entropy"], expected)
    np.testing.assert_allclose(table["gap_share"], (rows == GAP).mean(axis=0))
    moments = [(x.mean(), x.var(ddof=1)) for x in known if len(x) > 1]
    found = np.column_stack([table["mean"], table["variance"]])[table["replicates"] > 1]
    np.testing.assert_allclose(found, moments)
    assert table["position"].tolist() == list(range(1, 61))
    assert table["status"].tolist() == ["ok" if len(x) > 1 else "too few replicates" for x in known]


def test_records_of_unequal_lengths_are_no_alignment(cli, saved):
    rows = cli("marginal", saved(">a\nAC\n>b\nAGT\n")).rows
    assert [(row["entropy"], row["status"]) for row in rows] == [
        ("0.0", "unequal lengths"),
        ("1.0", "unequal lengths"),
        ("0.0", "too few replicates"),
    ]


def test_a_family_of_kinases():
    table = entcli.run("marginal", real("Pkinase"))
    assert table.height == 419
    assert table["entropy"][:2] == pytest.approx([2.078492, 3.454797], abs=1e-6)


def test_the_plot_is_along_the_positions(cli):
    outcome = cli("marginal --plot", ROOT / "examples/made_up.aln")
    assert outcome.status == 0
    assert "position" in outcome.out + outcome.err
