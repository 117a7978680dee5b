"""Lists of numbers as Python, numpy, R, MATLAB and JSON write them."""

import re

_SCALAR = re.compile(r"np\.\w+\d\(([^()]*)\)")
_INNERMOST = re.compile(r"[\[(]([^\[\]()]*)[\])]")
_SURROUNDINGS = re.compile(r"(\w+ *(=|<-))?([\s\[\](),;']|(np\.)?array|tensor|c|dtype=[\w.]+)*+")


def remove_brackets(text: str) -> str | None:
    """A line for each innermost list, or None if there is more to the text than lists."""
    text = _SCALAR.sub(r"\1", text)
    if not _SURROUNDINGS.fullmatch(_INNERMOST.sub("", text).strip()):
        return None
    rows = [row for inner in _INNERMOST.findall(text) for row in inner.split(";") if row.strip()]
    # In a list a comma always parts cells, and a line may be wrapped anywhere.
    return "\n".join("\t".join(re.split(r"\s*,\s*|\s+", row.strip().rstrip(","))) for row in rows)
