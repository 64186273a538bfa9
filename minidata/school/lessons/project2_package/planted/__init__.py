"""Packages for a learner's tests to run on, and the formats as the checks know them.

A package is made from a set of traits: choices that the contracts leave open, and at most one
fault. Nothing here uses the library's slots, which may be blank in a student kit. Nor is it an
answer: it needs `known_crc32c`, holds whole files in memory, and has its faults woven in. The
checks use this folder only while they run, so a kit without the project can leave it empty.
"""

from collections.abc import Collection
from typing import Any

from minidata.school.lessons.project2_package.planted import datasets, examples, files
from minidata.school.lessons.project2_package.planted.datasets import OutsideContract, TooLong
from minidata.school.lessons.project2_package.planted.examples import field, parse, varint
from minidata.school.lessons.project2_package.planted.files import checksum, frames, masked

__all__ = [
    "OutsideContract",
    "TooLong",
    "checksum",
    "field",
    "frames",
    "masked",
    "package",
    "parse",
    "varint",
]


def package(traits: Collection[str] = ()) -> dict[str, Any]:
    """Return the public names of a new package. Its random numbers are the same every time.

    >>> list(package(["no short batch"])["Dataset"].range(3).batch(2))
    [array([0, 1])]
    """
    names, dataset_of = datasets.names(traits)
    return names | files.names(traits, dataset_of) | examples.names(traits)
