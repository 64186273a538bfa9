"""The program that parses a file, written from what `inspection` found in it."""

from minidata.io.features import DTYPES
from minidata.io.inspection import FeatureSummary, FileSummary
from minidata.tensors import dtype_name


def parse_spec(summary: FileSummary) -> str | None:
    """Return Python text that defines a spec and a `dataset` that parses every whole record."""
    context = _spec_lines(summary, summary.features, is_list=False)
    lists = _spec_lines(summary, summary.feature_lists, is_list=True)
    if all(line.startswith("#") for line in context + lists):
        return None
    if summary.kind == "example":
        specs = {"features": context}
        call = "md.io.parse_single_example(record, features)"
    else:
        specs = {"context_features": context, "sequence_features": lists}
        call = "md.io.parse_single_sequence_example(record, context_features, sequence_features)"
    text = ["import minidata as md", ""]
    for variable, lines in specs.items():
        text += [f"{variable} = {{", *(f"    {line}" for line in lines), "}"]
    option = f", compression_type={summary.compression!r}" if summary.compression else ""
    text += [f"records = md.TFRecordDataset({summary.file!r}{option})"]
    text += ["dataset = records.map(", f"    lambda record: {call}", ")", ""]
    return "\n".join(text)


def _spec_lines(summary: FileSummary, names: dict[str, FeatureSummary], is_list: bool) -> list[str]:
    return [
        _spec_line(name, found, found.present == summary.record_count, is_list)
        for name, found in sorted(names.items())
    ]


def _spec_line(name: str, found: FeatureSummary, is_always_there: bool, is_list: bool) -> str:
    kinds = sorted(found.kinds - {"none"})
    if len(kinds) != 1:
        problem = f"is stored as {' and '.join(kinds)}" if kinds else "never has a list"
        return f"# {name!r} is left out: it {problem}."
    dtype = f"md.{dtype_name(DTYPES[kinds[0]])}"
    is_fixed = found.lengths.min == found.lengths.max != 0 and "none" not in found.kinds
    shape = [] if found.lengths.max == 1 else [found.lengths.max]
    if is_fixed and is_list:
        option = "" if is_always_there else ", allow_missing=True"
        return f"{name!r}: md.io.FixedLenSequenceFeature({shape}, {dtype}{option}),"
    if is_fixed and is_always_there:
        return f"{name!r}: md.io.FixedLenFeature({shape}, {dtype}),"
    return f"{name!r}: md.io.VarLenFeature({dtype}),"
