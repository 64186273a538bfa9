"""`minidata inspect FILE`: what a TFRecord file holds. The status is 1 if it is damaged."""

import argparse
import json
import math
from dataclasses import asdict
from typing import Any

from tqdm import tqdm

from minidata.io.inspection import (
    SAMPLE_BYTES,
    SAMPLE_VALUES,
    FeatureSummary,
    FileSummary,
    Span,
    summarize,
)
from minidata.io.spec_text import parse_spec
from minidata.wording import aligned, printable

FORMAT_VERSION = 1
_KIND_NAMES = {"example": "Examples", "sequence_example": "SequenceExamples"}


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", metavar="FILE", help="a path or URL; compression is detected")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")


def run(options: argparse.Namespace) -> int:
    """Print the findings."""

    def show(count: int) -> None:
        shown.update(count - shown.n)

    text = "{n:,} records so far"
    with tqdm(bar_format=text, delay=1, mininterval=1, leave=False, disable=None) as shown:
        summary = summarize(options.file, show)
    print(json.dumps(as_json(summary), indent=2) if options.json else as_text(summary))
    return 1 if summary.damage else 0


def as_json(summary: FileSummary) -> dict[str, Any]:
    """Return the findings as plain data. Bytes are shown as Python literals."""
    damage = {
        "record": summary.record_count + 1,
        "offset": summary.whole_bytes,
        "message": summary.damage,
    }
    return {
        "format_version": FORMAT_VERSION,
        "file": summary.file,
        "compression": summary.compression,
        "record_count": summary.record_count,
        "record_bytes": asdict(summary.record_bytes),
        "kind": summary.kind,
        "why_other": summary.why_other,
        "first_record": _shown(summary.first_record) if summary.record_count else None,
        "features": {name: _feature_json(f) for name, f in sorted(summary.features.items())},
        "feature_lists": {
            name: {**_feature_json(found), "steps": asdict(found.steps)}
            for name, found in sorted(summary.feature_lists.items())
        },
        "spec": parse_spec(summary),
        "damage": damage if summary.damage else None,
    }


def _feature_json(found: FeatureSummary) -> dict[str, Any]:
    return {
        "kinds": sorted(found.kinds),
        "present": found.present,
        "lengths": asdict(found.lengths),
        "sample": [
            value if not isinstance(value, bytes) and math.isfinite(value) else _shown(value)
            for value in found.sample
        ],
    }


def as_text(summary: FileSummary) -> str:
    """Return the findings for a person to read."""
    count = f"{summary.record_count:,}{' whole' if summary.damage else ''}"
    if summary.record_count:
        count += f", of {_span(summary.record_bytes)} bytes each"
    facts = [("file", printable(summary.file))]
    facts += [("compression", summary.compression or "none"), ("records", count)]
    if summary.kind == "other":
        facts.append(("content", f"not read as Examples ({summary.why_other})"))
        facts.append(("first record", _shown(summary.first_record)))
    elif summary.record_count:
        facts.append(("content", _KIND_NAMES[summary.kind]))
    if summary.damage:
        facts.append(("DAMAGED", summary.damage))
    if summary.damage and summary.record_count:
        unit = "bytes of the decompressed data" if summary.compression else "bytes"
        facts.append(("whole", f"the first {summary.whole_bytes:,} {unit}"))
    sections = [aligned(facts)]
    if summary.features:
        heading = "feature" if summary.kind == "example" else "context"
        rows = [_row(name, found, summary) for name, found in sorted(summary.features.items())]
        sections.append(aligned([(heading, "kind", "present in", "length", "sample"), *rows]))
    if summary.feature_lists:
        lists = sorted(summary.feature_lists.items())
        rows = [_row(name, found, summary, _span(found.steps)) for name, found in lists]
        headings = ("feature list", "kind", "present in", "steps", "length", "sample")
        sections.append(aligned([headings, *rows]))
    if spec := parse_spec(summary):
        sections.append(["To parse it:", "", spec.rstrip()])
    return "\n\n".join("\n".join(lines) for lines in sections)


def _row(name: str, found: FeatureSummary, summary: FileSummary, *steps: str) -> tuple[str, ...]:
    kinds = " and ".join(sorted(found.kinds - {"none"})) or "none"
    present = f"{found.present:,} of {summary.record_count:,}"
    sample = ", ".join(map(_shown, found.sample))
    if len(sample) > 48:
        sample = sample[:45] + "..."
    elif len(found.sample) == SAMPLE_VALUES < (found.lengths.max or 0):
        sample += ", ..."
    return printable(name) or "''", kinds, present, *steps, _span(found.lengths), sample


def _span(span: Span) -> str:
    if span.min is None:
        return "-"
    return f"{span.min:,}" if span.min == span.max else f"{span.min:,} to {span.max:,}"


def _shown(value: bytes | float) -> str:
    if isinstance(value, bytes):
        return repr(value[:SAMPLE_BYTES]) + ("..." if len(value) > SAMPLE_BYTES else "")
    return f"{value:.7g}" if isinstance(value, float) else str(value)
