"""From the files that hold named arrays to columns: .npz and MATLAB."""

import io
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from entcli import Array, DataError, Input, note
from entcli_plugins.readers.extras import explain_library_errors, import_extra
from entcli_plugins.readers.isolation import call_in_child
from entcli_plugins.readers.tables.binary.arrays import holds_columns, make_frame, read_matrix
from entcli_plugins.readers.tables.choice import Choice
from entcli_plugins.readers.tables.frame import Facts, Frame

_RATE_NAME = r"(?i)(.*\.)?(fs|sr|srate|sfreq|fsample|(sampl(e|ing)_?)(rate|freq(uency)?))"
_MATLAB_7_3 = b"\0\x02"


def load_npz(file: Input) -> dict[str, Any]:
    variables = {}
    with explain_library_errors(".npz"), np.load(io.BytesIO(file.read())) as archive:
        for name in archive:
            try:
                variables[name] = archive[name]
            except ValueError as error:
                # Loading Python's objects would run code from the file.
                if "pickle" not in str(error):
                    raise
                variables[name] = None
    return variables


def load_matlab(file: Input) -> dict[str, Any]:
    with explain_library_errors("MATLAB"):
        if file.head[124:126] == _MATLAB_7_3 and file.head.startswith(b"MATLAB"):
            reader = import_extra("pymatreader", "pymatreader", "matlab")
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, "input.mat")).write_bytes(file.read())
                content = reader.read_mat(path)
        else:
            from scipy.io import loadmat

            content = call_in_child(partial(loadmat, io.BytesIO(file.read()), simplify_cells=True))
    public = {name: value for name, value in content.items() if not name.startswith("__")}
    return dict(_unpack("", public))


def check_matlab(path: Path) -> None:
    """Raise a `ValueError` if the file would crash scipy, before another library hands it there."""
    from scipy.io import loadmat

    def parse() -> None:
        with suppress(Exception):
            loadmat(path)

    call_in_child(parse)


def read_variables(
    name: str, variables: dict[str, Any], wanted: list[str] | None, choice: Choice
) -> list[tuple[Frame, Choice]]:
    """Vectors of one length are the columns of a table, and each matrix is a table of its own."""
    rates = [
        title for title, x in variables.items() if re.fullmatch(_RATE_NAME, title) and _is_rate(x)
    ]
    facts = Facts(rate=float(np.ravel(variables[rates[0]])[0]) if len(rates) == 1 else None)
    arrays = {title: x for title, x in variables.items() if holds_columns(x) and x.size > 1}
    if not any(x.dtype.kind in "biuf" or x.dtype.names for x in arrays.values()):
        raise DataError("it holds no vector or matrix of real numbers; save one, or a CSV file")
    if wanted:
        arrays = {title: arrays[title] for each in wanted for title in _find(each, list(arrays))}
    vectors: dict[int, list[tuple[str, Array]]] = {}
    tables = []
    for title, array in arrays.items():
        if array.size == max(array.shape) and not array.dtype.names:
            vectors.setdefault(array.size, []).append((title, array.ravel()))
        else:
            frame, own = read_matrix(name, array, choice, title)
            tables.append((frame._replace(prefix=f"{title}:" * (len(arrays) > 1)), own))
    plain = choice._replace(rows=False, flatten=False, by_column=True)
    tables[:0] = ((make_frame(name, columns, choice), plain) for columns in vectors.values())
    if not wanted and (left := [x for x in variables if x not in (*arrays, *rates[:1])]):
        note(f"{name}: these variables are not series, and are left out: {', '.join(left[:30])}")
    return [(frame._replace(facts=facts), own) for frame, own in tables]


def _is_rate(value: Any) -> bool:
    array = np.asarray(value)
    return array.size == 1 and array.dtype.kind in "iuf" and 1e-12 < array.item() < np.inf


def _find(wanted: str, titles: list[str]) -> list[str]:
    """The variable of this name, or the fields of such a structure."""
    if found := [title for title in titles if f"{title}.".startswith(f"{wanted}.")]:
        return found
    raise DataError(f"it has no variable {wanted!r}; choose among {', '.join(titles[:30])}")


def _unpack(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """What MATLAB's structures and cells hold, under names such as `eeg.data` and `trials.2`."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if isinstance(value, list):
        if value and any(all(isinstance(x, kind) for x in value) for kind in (str, int | float)):
            yield name, np.array(value)
            return
        value = {str(number): item for number, item in enumerate(value, 1)}
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _unpack(f"{name}.{key}".lstrip("."), item)
    else:
        yield name, value
