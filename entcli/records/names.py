"""The labels and columns that mean something to the core.

A name that is taken gets its command as a prefix, so `shuffle_seed` is a seed too.
"""

# What a row stands on. These follow its labels.
SIZES = ("records", "length", "gaps")
# What tells the windows of a record apart, or comes with them.
OF_A_WINDOW = ("start", "end", "start_time", "end_time", "record_sd")
# Labels that are text even where they look like numbers.
NAMES = ("record", "file")
# Columns that tables and record streams have besides the labels.
NOT_LABELS = (*SIZES, "index", "time", "beats", "value")


def is_seed(name: str) -> bool:
    return _is("seed", name)


def is_replicate(name: str) -> bool:
    return _is("replicate", name)


def is_status(name: str) -> bool:
    return _is("status", name)


def _is(word: str, name: str) -> bool:
    return name == word or name.endswith(f"_{word}")
