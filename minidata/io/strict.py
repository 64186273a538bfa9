"""Reading that refuses whatever is no Example, to tell Examples from other messages."""

from itertools import islice
from typing import Any

from minidata.io.example import KINDS, decode_feature, decode_map
from minidata.io.wire import SIZED, read_fields

MAX_NUMBER_BYTES = 16 << 20  # A list of Python numbers takes many times the room of its bytes.
MAX_FIELDS = 1_000_000


def _fields(data: bytes) -> list[tuple[int, int, Any]]:
    fields = list(islice(read_fields(data), MAX_FIELDS + 1))
    if len(fields) > MAX_FIELDS:
        raise ValueError(f"it has over {MAX_FIELDS:,} fields, too many to look into")
    return fields


def known_fields(data: bytes, *numbers: int) -> list[tuple[int, bytes]]:
    """Return a message's fields, refusing unknown ones.

    A parser skips them, and so would take many other kinds of message for an empty Example.
    """
    fields = []
    for number, wire_type, value in _fields(data):
        if number not in numbers or wire_type != SIZED:
            raise ValueError(f"an Example has no field {number} of wire type {wire_type} there")
        fields.append((number, value))
    return fields


def strict_entries(record: bytes, wanted: int) -> dict[str, bytes]:
    """Return the map in field `wanted`: 1 for the features, 2 for the feature lists."""
    entries = {}
    for number, data in known_fields(record, 1, 2):
        if number == wanted:
            for _, entry in known_fields(data, 1):
                _check_entry(known_fields(entry, 1, 2))
            entries.update(decode_map(data))
    return entries


def _check_entry(parts: list[tuple[int, bytes]]) -> None:
    names = [value.decode("utf-8") for number, value in parts if number == 1]
    # A message that wraps Examples puts a whole entry where an Example has a name.
    if len(names) == len(parts) and not "".join(names).isprintable():
        raise ValueError("it has binary data where an Example has a name and a Feature")


def strict_feature(data: bytes) -> tuple[str | None, list[Any]]:
    """Return a Feature's kind and values."""
    for kind, values in known_fields(data, *KINDS):
        if KINDS[kind] != "bytes_list" and len(data) > MAX_NUMBER_BYTES:
            raise ValueError(f"a list has over {MAX_NUMBER_BYTES:,} bytes, too large to look into")
        if any(number != 1 for number, _, _ in _fields(values)):
            raise ValueError("a Feature's list has a field other than 1")
    return decode_feature(data)
