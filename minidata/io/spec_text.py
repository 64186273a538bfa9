"""Programs that parse TFRecord files, as text: what `inspect` and `convert` print."""

from minidata.elements.tensors import dtype_name
from minidata.io.features import DTYPES
from minidata.io.inspection import FileSummary


def program(specs: dict[str, list[str]], files: str, compression: str) -> str:
    """Define each spec from its lines, and the `dataset` that parses `files`, which is code.

    One spec is an Example's, and two are a SequenceExample's.
    """
    text = ["import minidata as md", ""]
    for variable, lines in specs.items():
        text += [f"{variable} = {{", *(f"    {line}" for line in lines), "}"]
    option = f", compression_type={compression!r}" if compression else ""
    parser = "parse_single_example" if len(specs) == 1 else "parse_single_sequence_example"
    call = f"md.io.{parser}(record, {', '.join(specs)})"
    text += [f"records = md.TFRecordDataset({files}{option})"]
    return "\n".join([*text, "dataset = records.map(", f"    lambda record: {call}", ")"])


def entry(name: str, feature: str, shape: object, kind: str, *options: str) -> str:
    """Write one line of a spec, for a feature of the class that is named."""
    shapes = [] if shape is None else [str(shape)]
    arguments = ", ".join([*shapes, f"md.{dtype_name(DTYPES[kind])}", *options])
    return f"{name!r}: md.io.{feature}({arguments}),"


def parse_spec(summary: FileSummary) -> str | None:
    """Return Python text that defines a spec and a `dataset` that parses every whole record."""
    context = [_spec_line(summary, name, is_list=False) for name in sorted(summary.features)]
    lists = [_spec_line(summary, name, is_list=True) for name in sorted(summary.feature_lists)]
    if all(line.startswith("#") for line in context + lists):
        return None
    specs = {"context_features": context, "sequence_features": lists}
    if summary.kind == "example":
        specs = {"features": context}
    return program(specs, repr(summary.file), summary.compression) + "\n"


def _spec_line(summary: FileSummary, name: str, is_list: bool) -> str:
    found = summary.feature_lists[name] if is_list else summary.features[name]
    is_always_there = found.present == summary.record_count
    kinds = sorted(found.kinds - {"none"})
    if len(kinds) != 1:
        problem = f"is stored as {' and '.join(kinds)}" if kinds else "never has a list"
        return f"# {name!r} is left out: it {problem}."
    is_fixed = found.lengths.min == found.lengths.max != 0 and "none" not in found.kinds
    shape = [] if found.lengths.max == 1 else [found.lengths.max]
    if is_fixed and is_list:
        options = [] if is_always_there else ["allow_missing=True"]
        return entry(name, "FixedLenSequenceFeature", shape, kinds[0], *options)
    if is_fixed and is_always_there:
        return entry(name, "FixedLenFeature", shape, kinds[0])
    return entry(name, "VarLenFeature", None, kinds[0])
