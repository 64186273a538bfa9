"""Overlap is shown by barriers and events, which a pipeline without it can never pass."""

import gc
import itertools
import subprocess
import sys
import threading

import psutil
import pytest

import minidata as md
from minidata.runtime import thread_scope

D = md.Dataset
LONG = 60  # Seconds. Only a failing test waits for them.

THREADED = {
    "prefetch": lambda d: d.prefetch(2),
    "map": lambda d: d.map(lambda x: x, num_parallel_calls=3),
    "interleave": lambda d: d.interleave(D.from_tensors, 3, num_parallel_calls=3),
    "inside interleave": lambda d: D.range(1).interleave(lambda _: d, 2, num_parallel_calls=2),
    "nested": lambda d: d.prefetch(1).map(lambda x: x, md.AUTOTUNE).prefetch(md.AUTOTUNE),
}
each_kind = pytest.mark.parametrize("threaded", THREADED.values(), ids=THREADED)


def threads():
    return [thread for thread in threading.enumerate() if thread.name == "minidata"]


def is_open(path):
    return str(path) in [file.path for file in psutil.Process().open_files()]


def counted(generator, *args):
    return D.from_generator(generator, md.int64, (), args=args)


def failing_at(place, error):
    def check(x):
        if int(x) == place:
            raise error
        return x

    return check


@pytest.fixture(autouse=True)
def no_thread_is_left():
    """And not thanks to the garbage collector, which may come at any time or never."""
    before = threads()
    gc.disable()
    yield
    gc.enable()
    assert set(threads()) <= set(before)


@pytest.fixture
def lines(tmp_path):
    path = tmp_path.resolve() / "numbers.txt"
    path.write_text("".join(f"{n}\n" for n in range(50_000)))
    return path


def test_prefetch_works_while_the_consumer_does():
    made = [threading.Event() for _ in range(9)]
    elements = iter(D.range(9).map(lambda x: made[x].set() or x).prefetch(3))
    assert not threads()
    assert next(elements) == 0
    assert made[3].wait(LONG)
    assert not made[5].is_set()


def test_map_makes_its_calls_at_once():
    barrier = threading.Barrier(3, timeout=LONG)
    assert list(D.range(9).map(lambda x: (barrier.wait(), x)[1], 3)) == list(range(9))


def test_map_keeps_order_when_later_calls_end_first():
    done = [threading.Event() for _ in range(4)]
    done[3].set()

    def after_the_next(x):
        assert done[x + 1].wait(LONG)
        done[x].set()
        return x

    assert list(D.range(3).map(after_the_next, 3)) == [0, 1, 2]


def test_interleave_reads_its_inputs_at_once_in_every_cycle():
    barrier = threading.Barrier(3, timeout=LONG)

    def meet(x):
        barrier.wait()
        yield x

    assert list(D.range(9).interleave(lambda x: counted(meet, x), 3, 1, 3)) == list(range(9))


def test_interleave_keeps_to_its_number_of_calls():
    alone = threading.Lock()

    def read(x):
        assert alone.acquire(blocking=False)
        threading.Event().wait(0.001)
        alone.release()
        return x

    assert len(list(D.range(4).interleave(lambda _: D.range(5).map(read), 4, 1, 1))) == 20


def test_a_reader_reads_its_files_at_once(monkeypatch):
    barrier = threading.Barrier(2, timeout=LONG)

    def read_lines(path, compression):
        barrier.wait()
        yield path.encode()

    monkeypatch.setattr("minidata.io.text_datasets.read_lines", read_lines)
    assert list(md.TextLineDataset(["a", "b"], num_parallel_reads=2)) == [b"a", b"b"]


@pytest.mark.parametrize(("cycle", "block"), list(itertools.product([1, 2, 5], [1, 3])))
def test_interleave_gives_the_same_order_with_threads(cycle, block):
    def passes(calls):
        shared = D.range(7).shuffle(7, seed=1)
        mixed = D.range(8).shuffle(8, seed=2).interleave(shared.take, cycle, block, calls)
        return list(mixed), list(mixed)

    assert passes(2) == passes(md.AUTOTUNE) == passes(None)


@each_kind
def test_seeded_orders_are_kept(threaded):
    plain, dataset = D.range(30).shuffle(9, seed=3), threaded(D.range(30).shuffle(9, seed=3))
    assert dataset.element_spec == plain.element_spec
    assert [list(dataset) for _ in range(3)] == [list(plain) for _ in range(3)]


@each_kind
@pytest.mark.parametrize("error", [KeyError("five"), SystemExit(3)], ids=repr)
def test_an_error_keeps_its_place(threaded, error):
    elements = iter(threaded(D.range(9).map(failing_at(5, error))))
    if isinstance(error, Exception):
        assert list(itertools.islice(elements, 5)) == [0, 1, 2, 3, 4]
    with pytest.raises(type(error)) as raised:
        list(elements)
    assert raised.value is error
    assert not threads()


def test_an_error_in_a_parallel_function_keeps_its_place():
    fail = failing_at(4, KeyError())
    for dataset in (
        D.range(9).map(fail, 3),
        D.range(9).interleave(lambda x: D.from_tensors(fail(x)), 3, 1, 3),
    ):
        seen = []
        with pytest.raises(KeyError):
            seen.extend(dataset)
        assert seen == [0, 1, 2, 3]


@each_kind
def test_each_iterator_keeps_its_own_feed(threaded):
    z, size = md.placeholder(md.int64, []), md.placeholder(md.int64, [])
    dataset = threaded(D.range(3).map(lambda x: x + z, size)).prefetch(size)
    one, two = (dataset.make_initializable_iterator() for _ in range(2))
    one.initializer({z: 10, size: 1})
    two.initializer({z: 20, size: 2})
    assert list(zip(one, two, strict=True)) == [(10, 20), (11, 21), (12, 22)]


@each_kind
@pytest.mark.parametrize("ending", ["drop", "close", "take", "restart"])
def test_a_pass_that_is_left_lets_go(threaded, lines, ending):
    dataset = threaded(md.TextLineDataset(lines))
    elements = iter(dataset.take(2))
    if ending == "restart":
        elements = dataset.make_initializable_iterator()
        elements.initializer()
    next(elements)
    assert is_open(lines)
    match ending:
        case "drop":
            del elements
        case "close":
            elements.close()
        case "take":
            list(elements)
        case "restart":
            elements.initializer()
    assert not threads() and not is_open(lines)


@each_kind
@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("where", ["before", "after"])
def test_an_error_that_is_kept_holds_nothing_open(threaded, lines, kind, where):
    fail, source = failing_at(5, kind()), md.TextLineDataset(lines)
    dataset = threaded(source.map(fail)) if where == "before" else threaded(source).map(fail)
    elements = iter(dataset.batch(2))
    with pytest.raises(kind) as raised:
        list(elements)
    assert not threads() and not is_open(lines)
    assert raised.traceback[-1].locals["x"] == b"5", "a debugger must still see the user's values"


def test_an_error_that_nobody_reaches_holds_nothing_open(lines):
    failed = threading.Event()

    def fail(x):
        if x == b"1":
            failed.set()
            raise KeyError
        return x

    elements = iter(md.TextLineDataset(lines).prefetch(1).map(fail, 2).prefetch(5).prefetch(5))
    assert next(elements) == b"0" and failed.wait(LONG)
    del elements
    assert not threads() and not is_open(lines)


@each_kind
@pytest.mark.parametrize(
    "barren",
    [
        D.range(2**60).filter(lambda x: x < 20),
        D.range(2**60).flat_map(lambda x: D.range(int(x == 0) * 20)),
        D.range(20).concatenate(counted(itertools.count).skip(2**60)),
    ],
    ids=["filter", "flat_map", "generator"],
)
def test_a_thread_that_searches_in_vain_is_stopped(threaded, barren):
    assert len(list(threaded(barren.prefetch(30)).take(2))) == 2
    assert not threads()


def test_a_dataset_that_a_function_reads_in_a_thread_is_stopped():
    def search(x):
        return sum(1 for _ in D.range(2**60 if x else 1).filter(lambda n: n == 0))

    assert list(D.range(9).map(search, 2).take(1)) == [1]
    assert not threads()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_real_interrupt_and_an_exit_with_live_threads():
    program = """
import os, signal, threading
import minidata as md
signal.signal(signal.SIGINT, signal.default_int_handler)
def never(x):
    if x == 1000:
        os.kill(os.getpid(), signal.SIGINT)
    return False
elements = iter(md.Dataset.range(2**60).map(abs, 2).filter(never).prefetch(1).prefetch(1))
try:
    next(elements)
except KeyboardInterrupt:
    print(threading.active_count())
live = iter(md.Dataset.range(2**60).interleave(md.Dataset.range, 2, 1, 2).map(abs, 2).prefetch(9))
print(next(live))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=LONG)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, [b"1", b"0"], b"")


def test_a_stuck_call_does_not_hold_the_consumer(monkeypatch):
    monkeypatch.setattr(thread_scope, "PATIENCE_SECONDS", 0)
    stuck, release = threading.Event(), threading.Event()

    def numbers():
        yield 0
        stuck.set()
        release.wait(LONG)
        yield from itertools.count()

    elements = iter(counted(numbers).prefetch(1))
    assert next(elements) == 0 and stuck.wait(LONG)
    elements.close()
    [thread] = threads()
    release.set()
    thread.join(LONG)


def test_a_pass_may_be_collected_in_its_own_thread():
    dropped = threading.Event()

    def collect(x):
        if x == 1:
            dropped.wait(LONG)
            gc.collect()
        return x

    cycle = [iter(D.range(99).map(collect).prefetch(1).prefetch(1))]
    cycle.append(cycle)
    next(cycle[0])
    running = threads()
    del cycle
    dropped.set()
    for thread in running:
        thread.join(LONG)


def test_asking_for_a_spec_starts_no_thread(monkeypatch):
    monkeypatch.setattr(thread_scope.ThreadScope, "start", None)
    for threaded in THREADED.values():
        assert threaded(D.range(3)).map(abs).output_types == md.int64
    assert list(D.range(2).prefetch(0)) == [0, 1]
