"""Misuse of a belt or a pool is an error, where a bare queue would wait for ever."""

import threading

import pytest

from minidata.runtime.thread_scope import Belt, Pool


def test_a_belt_refuses_to_wait_in_vain():
    with Belt(1) as belt:
        with pytest.raises(RuntimeError, match="never started"):
            belt.get()
        with pytest.raises(RuntimeError, match="own thread"):
            belt.put(1)
        with pytest.raises(TypeError, match="Do not call it"):
            belt.start(None)
        belt.start(belt.put, 1)
        assert belt.get() == 1
        with pytest.raises(RuntimeError, match="has ended"):
            belt.get()


@pytest.mark.parametrize("crew", [Belt, Pool])
def test_a_size_of_zero_is_refused(crew):
    with pytest.raises(ValueError, match="at least 1"):
        crew(0)


def test_a_closed_pool_drops_what_has_not_begun():
    begun = threading.Event()

    def until_closed():
        begun.set()
        while not pool.closed:
            threading.Event().wait(0.001)
        return "done"

    with Pool(1) as pool:
        first, second = pool.submit(until_closed), pool.submit(abs, 1)
        assert begun.wait(60)
    assert first.result() == "done" and second.cancelled()
    with pytest.raises(RuntimeError, match="has stopped"):
        pool.submit(abs, 1)
