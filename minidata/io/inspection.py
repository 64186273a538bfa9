"""What a TFRecord file holds, found in one streaming pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from minidata.errors import DataLossError
from minidata.io import tfrecord
from minidata.io.compression import SIGNATURES, detect_compression
from minidata.io.files import first_chunk, without_name
from minidata.io.paths import PathLike, path_text
from minidata.io.record_file import read_record_file, starts_with_header
from minidata.io.strict import known_fields, strict_entries, strict_feature
from minidata.runtime.fast_path import replaceable

MAX_NAMES = 10_000  # Names that differ in every record must not make memory grow with the file.
MAX_DECODED_BYTES = 64 << 20  # Each level of nesting holds its own copy of a record's bytes.
SAMPLE_VALUES, SAMPLE_BYTES = 8, 40
BATCH_BYTES = 1 << 20


@dataclass
class Span:
    """The least and the greatest of the counts seen so far."""

    min: int | None = None
    max: int | None = None

    def add(self, count: int) -> None:
        """Take one more count into account."""
        self.min = count if self.min is None else min(self.min, count)
        self.max = count if self.max is None else max(self.max, count)


@dataclass
class FeatureSummary:
    """One name over all records. For a feature list, `lengths` are those of its steps."""

    kinds: set[str] = field(default_factory=set)  # "none" stands for a Feature with no list.
    present: int = 0
    lengths: Span = field(default_factory=Span)
    steps: Span = field(default_factory=Span)
    sample: list[Any] = field(default_factory=list)

    def add(self, kind: str | None, values: list[Any]) -> None:
        """Take one more Feature into account."""
        self.kinds.add(kind or "none")
        if kind:
            self.lengths.add(len(values))
        if not self.sample:
            first = values[:SAMPLE_VALUES]
            self.sample = [v[: SAMPLE_BYTES + 1] if isinstance(v, bytes) else v for v in first]


@dataclass
class FileSummary:
    """All that `summarize` found. The counts are those of the whole records."""

    file: str
    compression: str
    kind: str = "empty"  # Or "example", "sequence_example", "other".
    record_count: int = 0
    record_bytes: Span = field(default_factory=Span)
    whole_bytes: int = 0
    first_record: bytes = b""
    features: dict[str, FeatureSummary] = field(default_factory=dict)
    feature_lists: dict[str, FeatureSummary] = field(default_factory=dict)
    why_other: str | None = None
    damage: str | None = None

    def add(self, *records: bytes) -> None:
        """Take one or more records into account."""
        if not self.record_count:
            self.first_record, self.kind = records[0][: SAMPLE_BYTES + 1], "example"
        if self.kind != "other":
            add_features(self, records)
        sizes = list(map(len, records))
        self.record_count += len(sizes)
        self.record_bytes.add(min(sizes))
        self.record_bytes.add(max(sizes))
        self.whole_bytes += tfrecord.FRAME_BYTES * len(sizes) + sum(sizes)

    def _add_features(self, record: bytes) -> None:
        if len(record) > MAX_DECODED_BYTES:
            raise ValueError(f"it is over {MAX_DECODED_BYTES:,} bytes, too large to look into")
        for name, data in strict_entries(record, 1).items():
            kind, values = strict_feature(data)
            summary = self.features.setdefault(name, FeatureSummary())
            summary.present += kind is not None
            summary.add(kind, values)
        for name, data in strict_entries(record, 2).items():
            steps = known_fields(data, 1)
            self.kind = "sequence_example"
            summary = self.feature_lists.setdefault(name, FeatureSummary())
            summary.present += 1
            summary.steps.add(len(steps))
            for _, step in steps:
                summary.add(*strict_feature(step))
        if len(self.features) + len(self.feature_lists) > MAX_NAMES:
            raise ValueError(f"the file has over {MAX_NAMES:,} names, too many to list")


@replaceable
def add_features(summary: FileSummary, records: Sequence[bytes]) -> None:
    """Look into the records that follow those counted, up to one that is no Example."""
    for number, record in enumerate(records, summary.record_count + 1):
        try:
            summary._add_features(record)
        except ValueError as error:
            summary.kind, summary.features, summary.feature_lists = "other", {}, {}
            summary.why_other = f"record {number:,}: {error}"
            return


def summarize(path: PathLike, on_count: Callable[[int], None] | None = None) -> FileSummary:
    """Read a file to its end, or to its first damage, and say what it holds."""
    name = path_text(path)
    summary = FileSummary(name, "")
    try:
        summary.compression = _compression(first_chunk(name))
        for batch in _batches(read_record_file(name, summary.compression)):
            summary.add(*batch)
            if on_count:
                on_count(summary.record_count)
    except DataLossError as error:
        summary.damage = without_name(error, name)
    return summary


def _batches(records: Iterable[bytes]) -> Iterator[list[bytes]]:
    """Group records by their size. The whole ones before any damage come before its error."""
    batch, size = [], 0
    try:
        for record in records:
            batch.append(record)
            size += tfrecord.FRAME_BYTES + len(record)
            if size >= BATCH_BYTES:
                yield batch
                batch, size = [], 0
    except DataLossError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def _compression(start: bytes) -> str:
    if starts_with_header(start):
        return ""
    # By its first bytes alone, a compressed file that is damaged early on is still known.
    return detect_compression(start) or SIGNATURES.get(start[:2], "")
