"""Parquet, through polars."""

import os
import pickle
import subprocess
import sys

from entcli import Array, DataError, Input, can_use_polars, note
from entcli_plugins.readers.extras import explain_library_errors
from entcli_plugins.readers.tables.binary.arrays import make_frame
from entcli_plugins.readers.tables.choice import Choice
from entcli_plugins.readers.tables.frame import Frame

# Each column's name, and its values unless they are lists.
_Columns = list[tuple[str, Array | None]]
_ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}


def read_parquet(file: Input, choice: Choice) -> Frame:
    with explain_library_errors("Parquet"):
        columns = (_load if can_use_polars() else _load_in_new_process)(file.read())
    if nested := [name for name, values in columns if values is None]:
        note(f"{file.name}: these columns hold lists, and are left out: {', '.join(nested)}")
    if not (arrays := [(name, values) for name, values in columns if values is not None]):
        raise DataError("it has no column of numbers; save it with one value in each cell")
    return make_frame(file.name, arrays, choice)


def _load(content: bytes) -> _Columns:
    import polars as pl

    try:
        table = pl.read_parquet(content)
    except pl.exceptions.PanicException as error:
        raise ValueError(error) from None
    table = table.cast({pl.Boolean: pl.String, pl.Decimal: pl.Float64, pl.Time: pl.String})
    return [(x.name, None if x.dtype.is_nested() else x.to_numpy()) for x in table]


def _load_in_new_process(content: bytes) -> _Columns:
    command, environment = [sys.executable, "-P", "-m", __name__], os.environ | _ONE_THREAD
    done = subprocess.run(command, input=content, capture_output=True, env=environment, check=False)
    if done.returncode:
        raise ValueError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
    return pickle.loads(done.stdout)


if __name__ == "__main__":
    pickle.dump(_load(sys.stdin.buffer.read()), sys.stdout.buffer)
