"""Leaving out what Project Gutenberg puts around a book."""

import re

_START = re.compile(
    r"\*\*\* ?START OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG[^*]{0,300}\*\*\*"
)
_END = re.compile(r"\*\*\* ?END OF TH(?:E|IS) (?:COPYRIGHTED )?PROJECT GUTENBERG")
_SIGN_OFF = re.compile(r"(?i)(?:The )?End of (?:the |this )?Project Gutenberg")
# Older files have neither of the marks above, and their licence is "the small print".
_SMALL_PRINT_START = re.compile(r"\*\*\*START\*\* ?THE SMALL PRINT")
_SMALL_PRINT_END = re.compile(
    r'\*END[* ]+THE SMALL PRINT(?:[^\r\n]|\s(?=[^\r\n]{0,40}\*END\*))*|\["Small Print" V\.[\d.]+\]'
)
_SIGN_OFF_REACH = 500


def strip_gutenberg(text: str) -> str:
    """The books between Project Gutenberg's marks, or all of a text that has none."""
    if "Gutenberg" not in text and "GUTENBERG" not in text:
        return text
    front, *books = _START.split(text)
    if not books:
        front, *books = _SMALL_PRINT_END.split(text)
    if not books:
        return _strip_footer(front) if _END.search(front) else front
    if not any(map(str.strip, books)):
        # The small print follows the book.
        books = _SMALL_PRINT_START.split(front)[:1]
    return "\n".join(map(_strip_footer, books))


def _strip_footer(book: str) -> str:
    if end := _END.search(book):
        end = _SIGN_OFF.search(book, max(end.start() - _SIGN_OFF_REACH, 0), end.start()) or end
    else:
        end = _SIGN_OFF.search(book)
    return book[: end.start()] if end else book
