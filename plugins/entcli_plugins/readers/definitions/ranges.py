"""Ranges of positive numbers, such as `8:12`."""

import math
import re

from entcli import UsageError

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})?[:-]({_NUMBER})?")


def parse_range(flag: str, text: str) -> tuple[float, float]:
    """Its two ends. One may be left out, and is then 0 or infinite."""
    if match := _RANGE.fullmatch(text.strip()):
        low, high = float(match[1] or 0), float(match[2] or math.inf)
        if low < high and (low, high) != (0, math.inf):
            return low, high
    raise UsageError(f"{flag} takes a rising range such as 8:12, not {text!r}")
