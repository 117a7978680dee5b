from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from entcli import NO_ORIGIN, Batch, DataError, Option, Origin, mapping
from entcli_plugins.readers.regions.events import choose_events, convert_events
from entcli_plugins.readers.regions.loading import (
    NAME_THE_FILE,
    Schedule,
    align_events,
    check_names,
    load_regions,
    shift_events,
)
from entcli_plugins.readers.regions.timing import cut_by_events


@mapping()
def regions(
    records: Batch,
    bed: Annotated[str | None, Option("A BED file.", excludes=("gff", "events", "feature"))] = None,
    gff: Annotated[str | None, Option("A GFF3, GTF or GenBank file.", excludes=("events",))] = None,
    events: Annotated[
        str | None,
        Option("A table of onset, duration and label, or EDF+ or WFDB annotations.", objects=True),
    ] = None,
    feature: Annotated[
        list[str] | None,
        Option(
            "The types or labels to cut, as CDS,tRNA; by default all that are part of no other."
        ),
    ] = None,
    delay: Annotated[
        float | None,
        Option(
            "Seconds to add to each onset; by default what the starts of two EDF files differ by.",
            excludes=("bed", "gff"),
        ),
    ] = None,
    rest: Annotated[bool, Option("Also what lies between, as the feature `rest`.")] = False,
    origin: Origin = NO_ORIGIN,
) -> Iterator[Batch]:
    """Cut each record into genes, sleep stages or other regions, labelled `feature` and `name`.

    If no file is named, they are the input's own features or annotations. A region on the minus
    strand is its reverse complement, and each part of a spliced one is a record.

    Example: entcli regions examples/made_up.edf --events examples/made_up.tsv then permutation
    """
    records = _keep_outer_label(_keep_outer_label(records, "feature"), "name")
    are_own = origin.data is not None and not (bed or gff) and events is None
    if are_own or not isinstance(events, str | None):
        chosen = choose_events(convert_events(events, origin.data), feature or ())
        return cut_by_events(records, shift_events(chosen, delay or 0), rest)
    named = [each for each in [("bed", bed), ("gff", gff), ("events", events)] if each[1]]
    option, path = named[0] if named else (None, origin.path)
    if path is None:
        raise DataError(f"records from a pipe have no regions of their own; {NAME_THE_FILE}")
    found = load_regions(option, str(path), tuple(feature or ()))
    if isinstance(found, Schedule):
        return cut_by_events(records, align_events(found, str(path), origin.path, delay), rest)
    check_names(found, records, origin.path)
    return found.cut(records, rest)


def _keep_outer_label(records: Batch, label: str) -> Batch:
    """Regions may be cut from regions, whose `feature` then becomes `outer_feature`."""
    if label not in records.labels:
        return records
    outer = f"outer_{label}"
    records = _keep_outer_label(records, outer)
    labels = {outer if name == label else name: x for name, x in records.labels.items()}
    scope = records.get_scopes()[label]
    return replace(records, labels=labels, scopes={**records.scopes, outer: scope})
