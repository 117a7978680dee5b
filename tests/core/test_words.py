"""A command's words mean the same in the shell, in `--null` and in `plugins check`."""

import pytest

import entcli
from entcli.plugin.registry import load
from entcli.plugin.words import parse_command, parse_words
from tests.data import LAMBDA


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("apen -m3", {"m": "3"}),
        ("apen --delay=2 --circular", {"delay": "2", "circular": True}),
        ("text --no-blanks", {"blanks": False}),
        ("block --lengths 1 --lengths 2,3", {"lengths": "1,2,3"}),
        ("mask --min -3", {"min": "-3"}),
        ("recode -- -=A", {"rule": "-=A"}),
    ],
)
def test_one_parser(line, options):
    name, *words = line.split()
    assert parse_command(line)[1].options == parse_words(load(name), words).options == options


def test_plugins_check_takes_what_the_shell_takes(cli):
    assert set(cli("plugins check 'apen -m3'").column("result")) == {"ok"}


@pytest.mark.parametrize("extra", ["--pool", "--help", "--block", "x.fa"])
def test_a_null_takes_only_its_own_options(cli, extra):
    assert cli(f"block --null 'shuffle {extra}'", LAMBDA).fails(2, "shuffle")


@pytest.mark.parametrize("count", ["2K", "2k", "2e3", "0.002M"])
def test_a_count_is_written_alike_everywhere(cli, saved, count):
    path = saved(">x\n" + "ACGT" * 5000)
    assert entcli.parse_count(count) == 2000
    for cutting in (f"window --size {count}", f"fasta --region x:1-{count}"):
        assert cli(f"{cutting} then block --lengths 1", path).column("length")[0] == "2000"
    line = "purine then dfa --summary --ranges 4:"
    assert cli(line + count, LAMBDA).rows == cli(line + "2000", LAMBDA).rows
