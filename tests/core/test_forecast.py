import time

import numpy as np
import pytest

import entcli
from entcli import Task
from entcli.compute.forecast import Forecast


def watch(tasks, pace, seconds):
    """Let the last task go at this pace, a tenth of a second at a time."""
    forecast = Forecast()
    for _ in range(10 * seconds):
        forecast.observe(tasks, 0.1)
        tasks[-1].done += pace / 10


@pytest.mark.parametrize(
    ("total", "told"),
    [(590, []), (1800, ["30 minutes"]), (5 * 3600, ["5 hours"]), (1e6, ["12 days"])],
)
def test_long_work_is_announced_once(caplog, total, told):
    watch([Task("pairs", total)], pace=1, seconds=5)
    assert caplog.messages == [f"at this pace the work will take about {each}" for each in told]


def test_the_first_of_many_steps_tells_of_them_all(caplog):
    watch([Task("files", 60, in_steps=True), Task("pairs", 60)], pace=1, seconds=3)
    assert caplog.messages == ["at this pace the work will take about 60 minutes"]


def test_bytes_are_no_steps(caplog):
    watch([Task("genome.fa", 1e9), Task("compiling", None), Task("pairs", 60)], pace=1, seconds=3)
    assert not caplog.messages


def test_a_long_run_says_so_in_a_pipe(shell):
    run = "entcli fibm --alpha 0.1 -n 1e4 --seed 1 --replicates 1e7 then sampen --mean"
    done = shell(f"exec 3< <(exec timeout 100 {run} 2>&1); head -1 <&3; kill $!")
    assert done.out.startswith("entcli: at this pace the work will take about")


@pytest.mark.parametrize("data", [np.ones(5), [1.0, 2.0]], ids=["array", "list"])
def test_a_long_run_says_so_in_python(caplog, monkeypatch, data):
    monkeypatch.setattr("entcli.compute.forecast._WATCHED", 0.1)

    @entcli.estimator()
    def endless(series: entcli.Series):
        deadline = time.monotonic() + 30
        for _ in entcli.tracked(range(10**12), "steps"):
            if caplog.messages or time.monotonic() > deadline:
                break
        return {"value": 1.0}

    endless(data)
    (message,) = caplog.messages
    assert message.startswith("at this pace the work will take about")


def test_a_large_piece_under_way_is_no_slow_pace(caplog):
    task, forecast = Task("records", 3000, in_steps=True), Forecast()
    for done in [0, 1, 33, *[33] * 150, 1057]:
        task.done = done
        forecast.observe([task], 0.1)
    assert not caplog.messages


def test_a_slow_first_piece_is_no_slow_pace(caplog):
    task, forecast = Task("paths", 9000), Forecast()
    for done in [*[0] * 50, *range(1, 9000, 200)]:
        task.done = done
        forecast.observe([task], 0.1)
    assert not caplog.messages
