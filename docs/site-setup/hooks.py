"""MkDocs hooks that make pages written for a forge, such as GitHub, work on the site too.

A file or folder outside docs/ that a page links to becomes a page under repository/, so that the
site needs no other server.
"""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

DOCS = Path(__file__).resolve().parents[1]
ROOT = DOCS.parent
# The path in a relative link, without its anchor.
LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = [ROOT / "README.md", *DOCS.rglob("*.md")]
    targets = {
        (page.parent / link).resolve() for page in pages for link in LINK.findall(page.read_text())
    }
    for path in sorted(targets):
        # A link to nothing is left for MkDocs to report.
        if path.exists() and not path.is_relative_to(DOCS):
            name = locate_on_site(path).relative_to(DOCS).as_posix()
            hidden = InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, name, content=make_page(path), inclusion=hidden))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.generated_by:
        return markdown
    return unescape_bars(redirect_links(markdown, DOCS / page.file.src_uri))


def unescape_bars(markdown: str) -> str:
    """A forge needs a backslash before a bar in a table's code, and MkDocs would show it."""

    def unescape(row: re.Match[str]) -> str:
        return re.sub(r"`[^`]+`", lambda code: code[0].replace(r"\|", "|"), row[0])

    return re.sub(r"(?m)^\|.*", unescape, markdown)


def locate_on_site(path: Path) -> Path:
    if path.is_relative_to(DOCS):
        return path
    name = path.relative_to(ROOT).as_posix().removesuffix(".md")
    return DOCS / "repository" / f"{name}.md"


def redirect_links(markdown: str, source: Path) -> str:
    def redirect(link: re.Match[str]) -> str:
        target = locate_on_site((source.parent / link[0]).resolve())
        return os.path.relpath(target, locate_on_site(source).parent)

    return LINK.sub(redirect, markdown)


def make_page(path: Path) -> str:
    """Markdown is shown as a page, and any other file, or each file of a folder, as a listing."""
    if path.suffix == ".md":
        return redirect_links(path.read_text(), path)
    page = f"# {path.relative_to(ROOT)}\n"
    if path.is_file():
        return page + format_listing(path)
    for file in sorted(path.rglob("*")):
        name = file.relative_to(path)
        if file.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            page += f"\n## `{name}`\n{format_listing(file)}"
    return page


def format_listing(file: Path) -> str:
    return f"\n````{file.suffix.lstrip('.')}\n{file.read_text().rstrip()}\n````\n"
