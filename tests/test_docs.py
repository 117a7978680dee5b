"""The commands and programs in the manual run."""

import re

import pytest

from tests.data import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    found = (re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text()) for page in PAGES)
    return [block for page in found for block in page]


@pytest.mark.parametrize(
    "command", [line[2:] for block in blocks("console") for line in block.splitlines()]
)
def test_commands(shell, command):
    outcome = shell(command)
    assert outcome.status == 0, outcome.err
    assert outcome.out


@pytest.mark.parametrize("program", blocks("python"), ids=len)
def test_programs(program, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(program, {})
