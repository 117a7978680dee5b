"""The options that belong to a whole run, in the shell and in Python."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

from entcli.plugin.options import Option, read_parameters, resolve


@dataclass(frozen=True)
class Settings:
    pool: Annotated[bool, Option("Add up the counts of each file's records.")] = False
    summary: Annotated[bool, Option("One row a record, instead of a curve.")] = False
    null: Annotated[
        str | None, Option("Test against surrogates from this mapping, as 'shuffle --block 3000'.")
    ] = None
    null_count: Annotated[int, Option("The number of surrogates.", min=1, max=10**6)] = 99
    fdr: Annotated[bool, Option("Add q: p adjusted for the false discovery rate.")] = False
    ci: Annotated[
        float | None,
        Option("Add _se, _low and _high: the interval at this level, as 0.95.", min=0.5, max=0.999),
    ] = None
    max_gaps: Annotated[
        float | None,
        Option("Give NA past this share of gaps; by default 0.5, in windows only.", min=0, max=1),
    ] = None
    mean: Annotated[
        bool, Option("Average the replicates, else the windows, else the records of each file.")
    ] = False
    mean_where: Annotated[
        str | None, Option("Let --mean use only the rows that meet this, as 'status == \"ok\"'.")
    ] = None
    by: Annotated[
        list[str] | None, Option("The labels that --mean or --pool keeps apart, across all files.")
    ] = None
    where: Annotated[
        str | None, Option("Keep the rows that meet this, as 'h < 1.5 and status == \"ok\"'.")
    ] = None
    wide: Annotated[bool, Option("One row a sample, with a column for each point of a curve.")] = (
        False
    )
    pairs: Annotated[
        list[str] | None, Option("The pairs to measure, as O1:O2,Fz:Cz; by default all in a file.")
    ] = None
    against: Annotated[
        list[str] | None,
        Option("Pair each record with each of these files, pooled.", excludes=("pairs",)),
    ] = None
    nearest: Annotated[
        bool, Option("Keep each record's closest other, with the margin to the next.")
    ] = False
    label: Annotated[
        list[str] | None, Option("Give every record this label. It may be repeated.")
    ] = None
    labels: Annotated[
        str | None, Option("Add a sheet's columns as labels; its first names the record or file.")
    ] = None
    threads: Annotated[
        int | None, Option("Threads to use; by default one for each core.", min=1, max=1024)
    ] = None
    scheduler: Annotated[
        str | None, Option("Run on Dask: the scheduler's address, or `local` for a cluster here.")
    ] = None

    @classmethod
    def from_options(cls, given: dict[str, Any]) -> Self:
        if isinstance(labels := given.get("label"), dict):
            given = given | {"label": [f"{key}={value}" for key, value in labels.items()] or None}
        if isinstance(path := given.get("against"), str):
            given = given | {"against": [path]}
        return cls(**resolve("a run", RUN_OPTIONS, given)) if given else cls()


RUN_OPTIONS = read_parameters(Settings)
PAIR_OPTIONS = ("pairs", "against", "nearest")
TABLE_OPTIONS = (
    "pool",
    "summary",
    "mean",
    "mean_where",
    "null",
    "fdr",
    "ci",
    "by",
    "where",
    "wide",
    *PAIR_OPTIONS,
)
