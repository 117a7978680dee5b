"""Hard surroundings: no memory, no writable home, crowds, filters and interruptions."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests.data import LAMBDA


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
@pytest.mark.parametrize(
    "line",
    [
        "fibm --alpha 0.5 -n 1e8",
        "chain --mu 0.1 --order 9 -n 1e10",
        f"correlation {LAMBDA} --max-lag 1e7",
        f"window {LAMBDA} --size 100 then block --max-length 1e6 --mean",
        f"bytes {LAMBDA} then memory --order 4e4",
    ],
)
def test_too_much_is_refused_with_what_would_fit(shell, line):
    assert shell(f"ulimit -v 3000000; entcli {line}").fails(2, "GB of memory", "would fit")


def test_a_mean_too_large_is_refused_after_its_first_record(cli):
    outcome = cli("window --size 100 --step 1 then block --max-length 1e6 --mean", LAMBDA)
    assert outcome.fails(2, "48,403,000,000 rows")


@pytest.mark.parametrize(
    "line",
    ["correlator --max-lag 1e8", "memory --order 1e8", "block --max-length 1e7", "apen -m 1e4"],
)
def test_stated_limits(cli, line):
    assert cli(line, LAMBDA).fails(2, "must be at most")


def test_no_writable_home(shell):
    variables = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], "/dev/null/none") | {"ENTCLI_CACHE": ""}
    assert shell(f"entcli purine {LAMBDA}", **variables).out.startswith(">gi")


def test_twenty_processes_on_an_empty_cache(shell, tmp_path):
    line = "seq 20 | xargs -P 20 -I N sh -c 'seq 50 | entcli numbers | cksum' | uniq -c"
    outcome = shell(line, ENTCLI_CACHE=tmp_path, ENTCLI_KERNELS="")
    assert (outcome.err, outcome.out.split()[0]) == ("", "20")
    assert any(path.name.startswith("_copy-") for path in tmp_path.iterdir())
    # Every draft has been renamed.
    assert {path.suffix for path in tmp_path.iterdir()} == {""}


@pytest.mark.parametrize(
    ("source", "sieve", "records"),
    [
        (f"window {LAMBDA} --size 160", "head -n 6", 2),
        (f"window {LAMBDA} --size 160", "awk '/^>/ {on = /start=320 /} on'", 1),
        (f"window {LAMBDA} --size 160", "seqkit range -r 3:5 -w 50", 3),
        ("fibm --alpha 0.5 -n 200 then window --size 50", "awk 'NR == 1 || $3 >= 100'", 2),
        ("fibm --alpha 0.5 -n 200 then window --size 50", "head -n 70", 2),
    ],
)
def test_filtered_output_still_reads(shell, source, sieve, records):
    if not shutil.which(sieve.split()[0]):
        pytest.skip("the filter is not installed")
    rows = shell(f"set +o pipefail; entcli {source} | {sieve} | entcli correlation --lags 1").rows
    assert len({(row["start"], row["end"]) for row in rows}) == records


@pytest.mark.parametrize(
    "line", ["apen", "fibm --alpha 0.5 -n 1e6 then fuzzy", "chain --mu 0.1 --order 9 -n 1e9"]
)
def test_ctrl_c_is_quick_and_leaves_nothing(tmp_path, line):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    command = [sys.executable, "-m", "entcli", *line.split(), "-o", tmp_path / "out"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        signal.signal(signal.SIGINT, before)
        try:
            while not any(tmp_path.iterdir()):
                assert run.poll() is None
                time.sleep(0.05)
            time.sleep(0.5)
            run.send_signal(signal.SIGINT)
            assert (run.wait(2), run.stderr.read(), list(tmp_path.iterdir())) == (130, b"", [])
        finally:
            run.kill()
