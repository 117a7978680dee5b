"""The well-known layouts: what the lines above a device's or a portal's table mean."""

import re

from entcli import DataError
from entcli_plugins.readers.tables.frame import Facts
from entcli_plugins.readers.tables.text.headings import Heading
from entcli_plugins.readers.tables.text.layout import Hints

Preamble = tuple[Hints, Facts]

_HEAD_LINES = 200
_SECONDS = {"": 1, "m": 1e-3, "u": 1e-6, "µ": 1e-6, "micro": 1e-6}
# What the digits of SMode switch on, after the heart rate.
_POLAR_CHANNELS = ("speed", "cadence", "altitude", "power")
_YEAR_AND_MONTHS = "Year Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
# The date, the same as a decimal year, the number, its deviation and the count of observers.
_SILSO_ROW = r"(\d{4})([; ]+\d\d?){1,2}[; ]\1\.\d{3}[; ]+-?\d+(\.\d)?[; ]+-?\d+\.\d[; ]+-?\d+\b"
_YEAR_ROW = r"""\s*"?[12]\d{3}"?([,;\t]|\s+([-+*]|\.?\d|N[Aa]))"""


def read_preamble(lines: list[str], hints: Hints) -> Preamble:
    """The hints, with what a known layout adds to them, and what it says of its table."""
    readers = (
        _read_empatica_intervals,
        _read_polar_hrm,
        _read_polar_flow,
        _read_biopac,
        _read_muse,
        _read_openbci,
        _read_labchart,
        _read_campbell,
        _read_silso,
        _read_psl,
        _read_giss,
    )
    for read in readers:
        if found := read(lines, hints):
            known, facts = found
            return known._replace(skip=max(hints.skip, known.skip)), facts._replace(is_known=True)
    return hints, Facts()


def _split(line: str) -> list[str]:
    separator = next((each for each in "\t;," if each in line), None)
    return [cell.strip('" ') for cell in line.split(separator)]


def _read_empatica_intervals(lines: list[str], hints: Hints) -> Preamble | None:
    """The E4 writes the start and `IBI` above the time and the interval of each beat."""
    start, *rest = _split(lines[0][:80]) or [""]
    if rest != ["IBI"] or not re.match(r"\d{4}", start):
        return None
    facts = Facts(start=float(start) if re.fullmatch(r"\d{10}(\.\d*)?", start) else 0)
    return hints._replace(skip=1, heading=Heading(["time", "IBI"], ["s", "s"])), facts


def _read_polar_hrm(lines: list[str], hints: Hints) -> Preamble | None:
    """Sections of settings, and last the samples. The interval 238 stands for beat by beat."""
    if lines[0].strip() != "[Params]":
        return None
    stripped = [line.strip() for line in lines]
    if "[HRData]" not in stripped:
        raise DataError("it is a Polar file with no [HRData]; export the recording again")
    skip = stripped.index("[HRData]") + 1
    settings = {key: value for key, _, value in (x.partition("=") for x in stripped[:skip])}
    interval = settings.get("Interval", "")
    if interval == "238":
        return hints._replace(skip=skip, heading=Heading([""], ["ms"])), Facts(intervals="ms")
    switches = zip(_POLAR_CHANNELS, settings.get("SMode", ""), strict=False)
    names = ["HR", *(name for name, switch in switches if switch == "1")]
    # 204 stands for one row a lap.
    is_sampled = re.fullmatch("[1-9][0-9]{0,2}", interval) and interval != "204"
    facts = Facts(rate=1 / int(interval) if is_sampled else None, column_marks=(("HR", 0),))
    return hints._replace(skip=skip, heading=Heading(names, ["bpm"])), facts


def _read_polar_flow(lines: list[str], hints: Hints) -> Preamble | None:
    """Two lines that sum the session up, and then the table."""
    if len(lines) < 4 or not lines[2].startswith("Sample rate") or "HR" not in lines[2]:
        return None
    facts = Facts(bookkeeping="Sample rate", column_marks=(("HR (bpm)", 0),))
    return hints._replace(skip=3, heading=Heading(_split(lines[2]), [])), facts


def _read_biopac(lines: list[str], hints: Hints) -> Preamble | None:
    """AcqKnowledge: the step, each channel's title and unit, a header, and a row of counts."""
    place = next((i for i, line in enumerate(lines[:8]) if "sec/sample" in line), None)
    if place is None:
        return None
    pattern = r"(\d*[.,]?\d+(?:[eE]-?\d\d?)?) (m|u|µ|micro|)sec/sample.*\n(\d{1,3}) channels?"
    found = re.match(pattern, "\n".join(lines[place : place + 2]))
    if not found or not (step := float(found[1].replace(",", ".")) * _SECONDS[found[2]]):
        return None
    skip = place + 2 + 2 * int(found[3])
    described = [line.strip('\t;," ') for line in lines[place + 2 : skip]]
    names, units = described[::2], described[1::2]
    header, counts = map(_split, [*lines[skip : skip + 2], "", ""][:2])
    if any(cell.startswith("CH") for cell in header):
        names = [cell for cell in header if cell]
        has_counts = re.fullmatch(r" *(\d\d+( samples)? *)+", " ".join(counts))
        skip += 1 + bool(has_counts and (len(names) == len(units) or not counts[0]))
    elif len(list(filter(None, header))) > len(names):
        names = ["time", *names]
    # The column of times has too few digits for a long recording.
    timed = len(names) > len(units)
    facts = Facts(rate=1 / step, bookkeeping=re.escape(names[0]) if timed else None)
    return hints._replace(skip=skip, heading=Heading(names, [""] * timed + units)), facts


def _read_muse(lines: list[str], hints: Hints) -> Preamble | None:
    """Mind Monitor writes the state of the headband beside the signals."""
    if not lines[0].lstrip('"').startswith("TimeStamp") or "_TP9" not in lines[0]:
        return None
    return hints, Facts(bookkeeping=r"Battery|HeadBandOn|HSI_\w+")


def _read_openbci(lines: list[str], hints: Hints) -> Preamble | None:
    """Comments with the rate, and then a counter, the channels, and sensors at other rates."""
    if not lines[0].startswith(("%OpenBCI", "%OBCI")):
        return None
    skip = next((i for i, line in enumerate(lines) if line.strip()[:1] not in ("%", "")), 0)
    comments, first = "\n".join(lines[:skip]), _split(lines[skip])
    if first[0].isdigit():
        stated = re.search(r"Number of channels = (\d{1,3})", comments)
        count = int(stated[1]) if stated else 16 if len(first) > 16 else 8 if len(first) > 10 else 4
        names = ["Sample Index", *(f"EXG Channel {number}" for number in range(count))]
    else:
        names, skip = first, skip + 1
    row = _split(lines[skip])[1:5] if skip < len(lines) else []
    # The first row is often written before the board has sent anything.
    skip += bool(row) and not "".join(row).strip("0.-")
    rate = re.search(r"Sample Rate = ([1-9]\d{0,6}(\.\d+)?)", comments)
    facts = Facts(
        rate=float(rate[1]) if rate else None,
        counter=names[0],
        bookkeeping=r"(Sample ?Index|Accel|Other|Not Used|Digital|Analog|Timestamp|Marker).*|",
    )
    return hints._replace(skip=skip, heading=Heading(names, [])), facts


def _read_labchart(lines: list[str], hints: Hints) -> Preamble | None:
    """Settings with a cell for each channel, and then rows that may open with their time."""
    if not lines[0].startswith("Interval=\t"):
        return None
    skip = next((i for i, line in enumerate(lines) if "=\t" not in line), 0)
    titles = next((_split(x)[1:] for x in lines[:skip] if x.startswith("ChannelTitle=")), [])
    unnamed = len(_split(lines[skip].partition("#")[0].strip())) - len(titles)
    if not titles or unnamed not in (0, 1):
        return None
    return hints._replace(skip=skip, heading=Heading(["time"] * unnamed + titles, [])), Facts()


def _read_campbell(lines: list[str], hints: Hints) -> Preamble | None:
    """The logger, the names, the units, and how each column was summed up."""
    if not lines[0].lstrip('"').startswith("TOA5") or len(lines) < 5:
        return None
    return hints._replace(skip=4, heading=Heading(_split(lines[1]), [])), Facts()


def _read_silso(lines: list[str], hints: Hints) -> Preamble | None:
    """Sunspot numbers have no header, and nothing in the file says that -1 is a mark."""
    return (hints, Facts(outer_marks=(-1,))) if re.match(_SILSO_ROW, lines[0][:80]) else None


def _read_psl(lines: list[str], hints: Hints) -> Preamble | None:
    """NOAA's indices: the first and last year, a row a year, the missing mark, and remarks."""
    years = lines[0][:80].split()
    if len(years) != 2 or len(lines) < 2 or not re.fullmatch(r"[12]\d{3}" * 2, "".join(years)):
        return None
    if lines[1].split()[:1] != years[:1] or len(lines[1].split()) != 13:
        return None
    below = next((line.split() for line in lines[1:] if len(line.split()) == 1), [""])
    marks = (float(below[0]),) if re.fullmatch(r"-?\d+\.?\d*", below[0]) else ()
    pattern = r"\s*[12]\d{3}(\s+[-+.\d]\S*){3}"
    heading = Heading(_YEAR_AND_MONTHS.split(), [])
    known = hints._replace(skip=1, separator=" ", heading=heading, row_pattern=pattern)
    return known, Facts(marks=marks)


def _read_giss(lines: list[str], hints: Hints) -> Preamble | None:
    """A row a year, parted by blanks, with the header repeated and remarks at the end."""
    for place, line in enumerate(lines[:_HEAD_LINES]):
        if line[:80].lower().split()[:4] == ["year", "jan", "feb", "mar"] and "\t" not in line:
            known = hints._replace(separator=" ", ragged=True, row_pattern=_YEAR_ROW)
            return known._replace(skip=place + 1, heading=Heading(line.split(), [])), Facts()
    return None
