"""Just enough of protobuf's Python classes for `minidata.train` to stand on."""

from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSequence, Sequence
from textwrap import indent
from typing import Any, ClassVar, Self

import numpy as np

from minidata.io.example import decode_feature, encode_feature
from minidata.runtime.fast_path import replaceable

_ESCAPES = {byte: f"\\{byte:03o}" for byte in range(256) if not 32 <= byte < 127}
_ESCAPES |= str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t", '"': r"\"", "'": r"\'"})
_ESCAPES[ord("\\")] = r"\\"


class DecodeError(ValueError):
    """Bytes are not a message of the class that was asked to read them."""


def quoted(data: bytes) -> str:
    r"""Show bytes as protobuf's text format does.

    >>> print(quoted(b"a\n\xff"))
    "a\n\377"
    """
    return f'"{data.decode("latin-1").translate(_ESCAPES)}"'


def block(name: str, body: object) -> str:
    """Show a nested message as protobuf's text format does."""
    return f"{name} {{\n{indent(str(body), '  ')}}}\n"


@replaceable
def encode_list(kind: str, values: Sequence[Any]) -> bytes:
    """Return the Feature for a message's list, which holds any numbers in an `array`."""
    return encode_feature(kind, list(values))


@replaceable
def decode_list(data: bytes) -> tuple[str | None, Sequence[Any]]:
    """Return a Feature's kind, and its values as a list or an `array`."""
    return decode_feature(data)


class Message:
    """A message. As in protobuf, a part can be read before it is set, and changing it sets it."""

    _fields: ClassVar[tuple[str, ...]] = ()
    _on_change: Callable[[], None] | None = None

    def __init__(self, *unnamed: Any, **fields: Any) -> None:
        if unnamed:
            example = f"{type(self).__name__}({self._fields[0]}=...)"
            raise TypeError(f"A message's fields are given by name. Write {example}.")
        self._reset()
        for name, value in fields.items():
            self._check_field(name)
            if value is not None:
                self._fill(name, value)

    @classmethod
    def FromString(cls, serialized: bytes) -> Self:
        """Return the message that `serialized` holds, or raise `DecodeError`."""
        message = cls()
        message.MergeFromString(serialized)
        return message

    def ParseFromString(self, serialized: bytes) -> int:
        """Replace the content with what `serialized` holds; return the number of bytes read."""
        self.CopyFrom(self.FromString(serialized))
        return len(serialized)

    def MergeFromString(self, serialized: bytes) -> int:
        """Add what `serialized` holds; return the number of bytes read."""
        if not isinstance(serialized, bytes | bytearray | memoryview):
            raise TypeError(f"A serialized message is bytes, not {type(serialized).__name__}.")
        try:
            self._decode(bytes(serialized))
        except ValueError as error:
            raise DecodeError(f"Not a serialized {type(self).__name__}: {error}.") from None
        self._changed()
        return len(serialized)

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        """Return the message as bytes. Names are always written in sorted order."""
        return self._encode()

    def ByteSize(self) -> int:
        """Return the length of the serialized message."""
        return len(self._encode())

    def MergeFrom(self, other: Self | dict[str, Any]) -> None:
        """Add a copy of the content of `other`. Lists are extended, and names are replaced."""
        for name, value in self._convert(other)._content():
            self._fill(name, value)
        self._changed()

    def CopyFrom(self, other: Self | dict[str, Any]) -> None:
        """Replace the content with a copy of that of `other`."""
        source = self._convert(other)
        if source is not self:
            self._reset()
            self.MergeFrom(source)

    def Clear(self) -> None:
        """Remove all content."""
        self.CopyFrom({})

    def ClearField(self, name: str) -> None:
        """Remove the content of one field."""
        self._check_field(name)
        self._clear(name)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._encode() == other._encode()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).FromString, (self._encode(),)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise AttributeError(
                f"{type(self).__name__}.{name} cannot be assigned. Change it in place, with "
                "append, extend or CopyFrom."
            )
        super().__setattr__(name, value)

    @classmethod
    def _convert(cls, value: object) -> Self:
        if isinstance(value, dict):
            return cls(**value)
        if not isinstance(value, cls):
            raise TypeError(f"Expected a {cls.__name__} or a dict, not {type(value).__name__}.")
        return value

    @classmethod
    def _copy_of(cls, value: object) -> Self:
        return cls(**dict(cls._convert(value)._content()))

    def _check_field(self, name: str, error: type[Exception] = ValueError) -> None:
        if name not in self._fields:
            known = ", ".join(self._fields)
            raise error(f"{type(self).__name__} has no field {name!r}. It has {known}.")

    def _changed(self) -> None:
        if self._on_change:
            self._on_change()

    def _reset(self) -> None:
        for name in self._fields:
            self._clear(name)

    def _content(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in self._fields]

    def _clear(self, name: str) -> None:
        raise NotImplementedError

    def _fill(self, name: str, value: Any) -> None:
        raise NotImplementedError

    def _encode(self) -> bytes:
        raise NotImplementedError

    def _decode(self, data: bytes) -> None:
        raise NotImplementedError


class Repeated(MutableSequence[Any]):
    """A repeated field: a list that checks what is put in it. `items` is a list or an `array`."""

    def __init__(
        self,
        items: MutableSequence[Any],
        convert: Callable[[Any], MutableSequence[Any]],
        changed: Callable[[], None],
    ) -> None:
        self._items, self._convert, self._changed = items, convert, changed

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Give the array that a list of the values would, without a Python number for each."""
        if dtype is None and getattr(self._items, "typecode", None) == "f":
            dtype = np.float64
        return np.array(self._items, dtype)

    def __getitem__(self, index: Any) -> Any:
        return list(self._items[index]) if isinstance(index, slice) else self._items[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        is_slice = isinstance(index, slice)
        self._items[index] = self._convert(value) if is_slice else self._convert([value])[0]
        self._changed()

    def __delitem__(self, index: Any) -> None:
        del self._items[index]

    def insert(self, index: int, value: Any) -> None:
        self[index:index] = [value]

    def extend(self, values: Iterable[Any]) -> None:
        self[len(self) :] = values._items if isinstance(values, Repeated) else values

    def add(self, **fields: Any) -> Any:
        """Append a new message to a list of messages, and return it."""
        self.append(fields)
        return self[-1]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Repeated) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


class MessageMap(MutableMapping[str, Any]):
    """A map from names to messages. As in protobuf, looking up a new name adds it."""

    def __init__(self, value_class: type[Message], changed: Callable[[], None]) -> None:
        self._entries: dict[str, Message] = {}
        self._value_class, self._changed = value_class, changed

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __getitem__(self, name: str) -> Any:
        if name not in self._entries:
            self[name] = {}
        return self._entries[_as_name(name)]

    def __setitem__(self, name: str, value: Any) -> None:
        self._entries[_as_name(name)] = self._value_class._copy_of(value)
        self._changed()

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self._entries.get(name, default)

    def pop(self, name: str, *default: Any) -> Any:
        return self._entries.pop(name, *default)

    def __repr__(self) -> str:
        return repr(self._entries)


def _as_name(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"A feature's name must be a str, not {name!r}.")
    if not name.isascii() and name != name.encode("utf-8", "replace").decode("utf-8"):
        raise ValueError(f"the name {name!r} is not valid UTF-8")
    return name
