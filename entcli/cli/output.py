"""Where results go, and in what form."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, BinaryIO, Literal

from entcli.cli.display import progress_hidden
from entcli.errors import EntcliError, UsageError
from entcli.formats.bedgraph import bedgraph_text
from entcli.formats.input import opened
from entcli.formats.streams import stream_text
from entcli.formats.tables import table_text
from entcli.plugin.options import Option, parameters_of
from entcli.records.batch import Batch
from entcli.records.table import Table

Format = Literal["table", "tsv", "csv", "json", "bedgraph"]
_FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "json",
    ".bedgraph": "bedgraph",
}


@dataclass(frozen=True)
class Output:
    format: Annotated[
        Format | None, Option("By default a table on a terminal, and TSV elsewhere.")
    ] = None
    value: Annotated[str | None, Option("The column for bedgraph; by default the main one.")] = None
    output: Annotated[
        str | None, Option("Write to this file, which is replaced once the result is complete.")
    ] = None

    @property
    def path(self) -> Path | None:
        return None if self.output in (None, "-") else Path(str(self.output))

    def protect(self, inputs: Iterable[str]) -> None:
        """Refuse to overwrite one of these files."""
        if self.path and self.path.is_file():
            for name in inputs:
                source = Path("/dev/stdin" if name == "-" else name)
                if os.path.exists(source) and self.path.samefile(source):  # noqa: PTH110
                    raise _overwriting(self.path)

    def discard_draft(self) -> None:
        """Remove what a run that did not finish has written."""
        if self.path:
            with suppress(OSError):
                _draft(self.path).unlink()

    def write_records(self, batches: Iterable[Batch]) -> None:
        if self.format:
            raise UsageError("--format is for tables; records are always written as FASTA or TSV")
        self._write(stream_text(batches))

    def write_tables(self, tables: Iterable[Table]) -> None:
        on_terminal = not self.path and sys.stdout.isatty()
        suffixes = self.path.suffixes[-2:] if self.path else []
        usual = next(filter(None, (_FORMAT_OF_SUFFIX.get(x.lower()) for x in suffixes)), None)
        style = self.format or usual or ("table" if on_terminal else "tsv")
        if self.value and style != "bedgraph":
            raise UsageError("--value chooses the column of --format bedgraph; add that")
        if style == "bedgraph":
            self._write(bedgraph_text(tables, self.value))
        elif style == "table":
            from entcli.formats.terminal import terminal_text

            self._write(map(str.encode, terminal_text(tables, styled=on_terminal)))
        else:
            self._write(table_text(tables, style))

    def _write(self, texts: Iterable[bytes]) -> None:
        try:
            with _replacing(self.path) if self.path else _standard_output() as stream:
                for text in texts:
                    with progress_hidden(stream.isatty()):
                        stream.write(text)
                        stream.flush()
        except BrokenPipeError:
            pass
        except OSError as error:
            where = self.path or "standard output"
            raise EntcliError(f"cannot write {where}: {error.strerror or error}") from error


OUTPUT_OPTIONS = parameters_of(Output)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    # Our own buffer: Python would try to flush what is left in its own again at exit, noisily.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        # Linux lets a pipe hold more than its 64 kB, which spares both ends most of their waits.
        with suppress(ImportError, AttributeError, OSError):
            import fcntl

            fcntl.fcntl(stream, fcntl.F_SETPIPE_SZ, 1 << 20)
        yield stream


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file, and take its place only if all went well."""
    if path.exists() and not path.is_file():
        with path.open("wb") as stream:
            yield stream
        return
    from xopen import xopen

    with xopen(_draft(path), "wb", threads=0) as stream:
        yield stream
    if path.exists():
        # A source may have read more than the files that were named.
        if (path.stat().st_dev, path.stat().st_ino) in opened:
            raise _overwriting(path)
        shutil.copymode(path, _draft(path))
    _draft(path).replace(path.resolve())


def _overwriting(path: Path) -> UsageError:
    return UsageError(f"-o would overwrite the input {path}; choose another name")


def _draft(path: Path) -> Path:
    return path.resolve().with_name(f".entcli-{os.getpid()}{path.suffix}")
