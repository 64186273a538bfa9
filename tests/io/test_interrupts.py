"""Ctrl-C leaves a writer's file with whole records only."""

import random
import signal
import sys

import pytest

import minidata as md
from minidata.io.interrupts import uninterrupted

RECORDS = [random.Random(n).randbytes(50_000) for n in range(4)]


def write_until_interrupted(path, compression, moment):
    """Send Ctrl-C at the given call or return. Tell whether the writing lasted that long."""

    def count(*_):
        nonlocal moment
        if (moment := moment - 1) == 0:
            signal.raise_signal(signal.SIGINT)

    try:
        with md.io.TFRecordWriter(path, compression) as writer:
            sys.setprofile(count)
            for record in RECORDS:
                writer.write(record)
            writer.flush()
            sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    assert moment > 0, "the interrupt was lost"
    return False


@pytest.mark.parametrize(("scheme", "compression"), [("", ""), ("", "GZIP"), ("memory://", "ZLIB")])
def test_an_interrupt_at_any_moment_leaves_whole_records(scheme, compression, tmp_path):
    path, counts, moment = f"{scheme}{tmp_path}/records", set(), 1
    options = md.io.TFRecordOptions(compression, 0)
    while write_until_interrupted(path, options, moment):
        found = list(md.TFRecordDataset(path, compression))
        assert found == RECORDS[: len(found)]
        counts.add(len(found))
        moment += 1
    assert counts == {0, 1, 2, 3, 4}


def test_a_second_interrupt_gets_through():
    reached = []
    with pytest.raises(KeyboardInterrupt), uninterrupted():
        for count in range(3):
            signal.raise_signal(signal.SIGINT)
            reached.append(count)
    assert reached == [0] and signal.getsignal(signal.SIGINT) is signal.default_int_handler
