"""Columns of text, such as sleep stages, as records of symbols."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from entcli import GAP, Series, Symbols, code_words
from entcli_plugins.readers.tables.choice import NONE, Choice
from entcli_plugins.readers.tables.columns import ArrayColumn
from entcli_plugins.readers.tables.frame import Column, Frame
from entcli_plugins.readers.tables.records.building import make_records
from entcli_plugins.readers.tables.records.roles import find_groups


def find_word_columns(frame: Frame, choice: Choice) -> list[Column]:
    """The columns to read as symbols: the chosen ones or else all, if none holds numbers."""
    if choice.rows or choice.flatten or all(x.is_numeric or x.is_time for x in frame.columns):
        return []
    from entcli_plugins.readers.tables.timing.clocks import find_clocks

    columns = list(map(frame.find, choice.columns or ()))
    if not columns:
        taken = find_groups(frame, choice, [])
        taken += [frame.find(choice.time)] if choice.time not in (None, NONE) else []
        columns = [x for x in frame.columns if x not in taken and not x.is_index]
        with np.errstate(all="ignore"):
            timers = {x for clock in find_clocks(frame, columns, choice) for x in clock.columns}
        columns = [column for column in columns if column not in timers]
    return [] if any(column.is_numeric or column.is_time for column in columns) else columns


def read_words(frame: Frame, columns: list[Column], choice: Choice) -> Iterator[Symbols]:
    """Each column is coded as numbers, so that groups and times are handled as for a series."""
    for column in columns:
        name = frame.name_columns()[column]
        is_gap = np.isin(column.texts, ["", *choice.missing])
        words = code_words(np.where(is_gap, np.nan, column.texts).tolist())
        codes = np.where(is_gap, np.nan, words.values)
        coded = [ArrayColumn(column.name, codes) if x is column else x for x in frame.columns]
        own = choice._replace(columns=[name], missing=[NONE], skip=0, beats=NONE)
        for series in cast(Iterator[Series], make_records(frame._replace(columns=coded), own)):
            record = str(series.labels["record"])
            record += f":{name}" * (len(columns) > 1 and record != name)
            values = np.nan_to_num(series.values, nan=GAP).astype(np.int64)
            yield Symbols(
                values, words.alphabet, {**series.labels, "record": record}, series.scopes
            )
