"""Tracks: shorter ways through the course, each with a finish of its own."""

from minidata.school import catalogue

DEFAULT = "all"
PURPOSES = {
    "tour": "why order and buffer size matter",
    "core": "slices, iterators, ordering and TFRecord, in a package of your own",
    "all": "the core, and electives on TensorFlow 1, text, images, the Estimator, speed and scale",
}
_SHORT_NAMES = {
    "tour": {"00", "01", "06", "07", "08"},
    "core": {*(f"{number:02}" for number in range(12)), "project1", "project2", "project3"},
}


def holds(track: str, lesson: str) -> bool:
    """Tell whether a lesson or a project is on a track.

    >>> [track for track in PURPOSES if holds(track, "09_bytes")]
    ['core', 'all']
    """
    return track == "all" or catalogue.short_name(lesson) in _SHORT_NAMES[track]


def heading(part: str, lesson: str) -> str:
    """Return the title of the part that `lesson` stands in, marked if it is beyond the core."""
    return part if holds("core", lesson) else f"{part} (elective)"
