"""Project 4's game: its counts, its claims, and its scoreboard."""

import json
import os
import threading

import pytest

from minidata import exercise, tutor
from minidata.datasets import challenge
from minidata.datasets.challenge import disk as disks
from minidata.errors import UsageError
from minidata.school.workspace import storage
from minidata.tutor import pasting
from minidata.viz import scoreboard
from tests.school.lessons import designs

LESSON = "project4_challenge"
PROVIDED = designs.run(designs.whole(LESSON))
DESIGNS = {str(d): d for d in designs.designs() if d.contract in challenge.MEDALS}
HELPERS = designs.run(DESIGNS["gold-a stream for each label"].text)


def lesson_17(slots, count, buffer, **threads):
    return lambda disk: (
        HELPERS["lesson_17"](disk, slots, count, buffer, **threads).batch(32).repeat(4)
    )


@pytest.mark.parametrize("medal", challenge.MEDALS)
def test_each_provided_pipeline_wins_just_its_own_medal(medal):
    assert challenge.attempt(PROVIDED[medal]).medal == medal


def test_a_seed_changes_the_ids_and_no_measure():
    assert challenge.Disk(0).test_ids != challenge.Disk(1).test_ids
    assert challenge.attempt(PROVIDED["gold"], 0) == challenge.attempt(PROVIDED["gold"], 1)


def test_threaded_stages_change_no_count_and_are_threaded_again_afterwards():
    exercise.plug("prefetch", own := lambda elements, size: iter(elements))
    try:
        threaded = lesson_17(30, 6, 30, num_parallel_calls=4)
        before = threading.active_count()
        made = challenge.attempt(lambda disk: threaded(disk).prefetch(8))
        assert exercise.answers() == {"prefetch": own} and threading.active_count() <= before
    finally:
        exercise.restore()
    assert made == challenge.attempt(lesson_17(30, 6, 30))


@pytest.mark.parametrize("cores", [1, 30])
def test_the_machines_cores_change_no_count(cores, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: cores)
    assert challenge.attempt(lesson_17(None, 6, 30)) == challenge.attempt(lesson_17(4, 6, 30))


@pytest.mark.slow
def test_other_numbers_in_lesson_17s_pipeline_do_not_win_gold():
    """Under 20 records a request, no pipeline is fast enough unless it writes or keeps records."""
    assert challenge.MEDALS["gold"].throughput > 5600_000 // (4 * (30 * 4 * 20 + 1797))
    for count, slots in (20, 10), (20, 12), (20, 15), (20, 30), (30, 7), (30, 30), (60, 4):
        for buffer in 1, 60:
            made = challenge.attempt(lesson_17(slots, count, buffer))
            assert made.held > challenge.ROOM or made.mix < 8.5, (count, slots, buffer)


def test_the_numbers_in_the_lesson():
    disk = challenge.Disk()
    examples = [e for shard in range(30) for e in HELPERS["due"](disk, disk.read(shard))]
    assert len(examples) == 1400 and round(sum(disk.lengths) / challenge.ROOM) == 9
    gold = challenge.attempt(PROVIDED["gold"])
    assert (gold.requests, gold.moved, gold.throughput, gold.held) == (198, 10_782, 379, 181)
    next(iter(PROVIDED["gold"](rewritten := challenge.Disk())))
    assert round((rewritten.clock - 170) / 1000, 1) == 6.6  # Less the first spare shard's read.
    list(HELPERS["streams"](once := challenge.Disk(), epochs=1))
    assert round(once.clock / 1000, 1) == 3.6


def test_gold_is_not_the_limit():
    [pipeline] = DESIGNS["gold-longer reads, out of step"].load().values()
    assert challenge.attempt(pipeline).throughput > 379


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda disk: disk.read(-1), "`shard` must be a whole number from 0 up, not -1"),
        (lambda disk: disk.read(0, 0, 7.5), "`count` must be a whole number"),
        (lambda disk: disk.write(3, disk.read(0)), "Write to 30 or higher"),
        (lambda disk: disk.write(30, disk.read(0)[0]), r"pass `\[record\]`"),
        (lambda disk: disk.write(30, map(challenge.parse, disk.read(0))), "only records as"),
        (lambda disk: [], "no batch came"),
        (lambda disk: disk.read(0), r"batch 0 is not \(ids, images, labels\)"),
        (lambda disk: [disk.read(0, 0, 3)], "a list of records"),
        (lambda disk: [list(HELPERS["readable"](disk.read(0)))[:3]], "a list of examples"),
        (lambda disk: (batch[1:] for batch in PROVIDED["silver"](disk)), "has 2 parts"),
        (lambda disk: HELPERS["readable"](disk.read(0)), "a single example"),
        (lambda disk: [PROVIDED["silver"](disk)], "a whole `Dataset` came"),
    ],
)
def test_a_misuse_is_named(use, words):
    with pytest.raises(UsageError, match=words):
        challenge.attempt(use)


@pytest.mark.parametrize(
    ("finish", "words"),
    [
        (lambda examples: examples.batch(32), "every example came 1 time, and there must be 4"),
        (lambda examples: examples.batch(32, True).repeat(4), "Is the short last batch"),
    ],
)
def test_uneven_epochs_get_their_likely_cause(finish, words):
    made = challenge.attempt(lambda disk: finish(HELPERS["lesson_17"](disk, 20, 6, 60)))
    assert words in made.faults[0]


def test_reading_without_end_is_stopped_even_if_errors_are_ignored(monkeypatch):
    def endless(disk):
        while True:
            try:
                disk.read(0, 60)
            except Exception:
                continue

    monkeypatch.setattr(disks, "MAX_REQUESTS", 100)
    with pytest.raises(UsageError, match="Does every loop end"):
        challenge.attempt(endless)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    storage.write(notebook := storage.notebook_path(tmp_path, LESSON), b"{}")
    (tmp_path / storage.PRIVATE).mkdir()
    monkeypatch.chdir(notebook.parent)
    return tmp_path


def test_the_board_outlives_a_kernel_and_run_all_adds_nothing(workspace, capsys):
    tutor.Scoreboard().score(PROVIDED["first_try"])
    assert "Rule 2: 360 test examples leaked" in capsys.readouterr().out
    picture = tutor.Scoreboard().score(PROVIDED["gold"], "$my idea$")
    assert "Try 1 (first_try) breaks rules 2, 6." in picture.alt
    assert "Try 2 ($my idea$) wins gold. Throughput 379" in picture.alt
    assert picture.png
    assert tutor.Scoreboard().score(PROVIDED["first_try"]).alt == picture.alt


def test_a_full_board_keeps_the_best_and_skips_damaged_notes(workspace, monkeypatch):
    tutor.Scoreboard().score(PROVIDED["gold"])
    stored = json.loads((file := workspace / storage.PRIVATE / "tries.json").read_text())
    fields = stored["notes"]["tries"][0][1]
    stored["notes"]["tries"] += [7, ["a", {}], ["b", fields | {"mix": "x"}]]
    stored["notes"]["tries"] += [[f"slow {n}", fields | {"throughput": n}] for n in range(5)]
    file.write_text(json.dumps(stored))
    monkeypatch.setattr(scoreboard, "MAX_TRIES", 3)
    rows = tutor.Scoreboard().score(PROVIDED["first_try"]).alt.splitlines()[1:]
    assert [row.partition(")")[0] for row in rows] == [
        "Try 1 (gold",
        "Try 6 (slow 4",
        "Try 7 (first_try",
    ]


def test_the_board_marks_borrowed_code_and_an_empty_answer(capsys):
    text = pasting.marked(designs.references(LESSON)["gold"], "gold")
    borrowed = designs.run(f"{designs.given(LESSON)}\n{text}")["gold"]
    assert "Try 1 (gold, ours)" in tutor.Scoreboard().score(borrowed).alt
    assert tutor.judge("bronze", borrowed).status == "borrowed"

    def silver(disk):
        raise NotImplementedError

    assert tutor.Scoreboard().score(silver) is None
    assert "`silver` is not written yet" in capsys.readouterr().out
    with pytest.raises(UsageError, match="Pass the function itself"):
        tutor.Scoreboard().score(borrowed(challenge.Disk()))
