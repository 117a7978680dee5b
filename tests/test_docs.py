"""The commands and programs in the manual run, and print what it shows."""

import re

import pytest

from tests.data import ROOT, real
from tests.reference import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RECIPE_FILES = {
    "ecoli.fa.gz": "ecoli",
    "bsubtilis.fa.gz": "bsubtilis",
    "yeast.fa.gz": "yeast",
    "chr3.fa.gz": "human_chr3",
    "contigs.gff.gz": "prokka",
    "reads.fq.gz": "reads_ERR",
    "Pkinase.sto": "Pkinase",
    "nsr001.csv.gz": "rr_nsr001_labelled",
    "S001R01.edf.gz": "eeg_S001R01.edf",
    "bible.txt.gz": "kjv",
    "war.txt.gz": "war_and_peace_en",
    "oliver.txt.gz": "oliver",
}
DECIMAL = re.compile(r"(?<!\S)-?\d+\.\d+(?:e-\d+)?(?!\S)")


def blocks(language, pages=PAGES):
    found = (re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text()) for page in pages)
    return [block for page in found for block in page]


@pytest.mark.parametrize("page", [x for x in PAGES if blocks("console", [x])], ids=lambda x: x.name)
def test_commands(shell, tmp_path, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    for name, start in RECIPE_FILES.items() if page.name == "recipes.md" else ():
        (tmp_path / name).symlink_to(real(start))
    transcript = "".join(blocks("console", [page])).replace("\\\n", "")
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", transcript):
        outcome = shell(f"cd {tmp_path} && {command}")
        assert outcome.status == 0, (command, outcome.err)
        assert outcome.out or re.search(r" (-o|--plot-file|new) ", command), command
        if shown:
            printed, expected = (list(map(float, DECIMAL.findall(x))) for x in (outcome.out, shown))
            assert printed == pytest.approx(expected, abs=1e-6), command


@pytest.mark.parametrize("program", blocks("python"), ids=len)
def test_programs(program, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(program, {})


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
