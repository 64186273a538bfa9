"""`tf.train`: the messages that build and show Examples, and the checkpoints of an iterator.

`minidata.io.example` does the messages' bytes.

>>> example = Example(features={"feature": {"label": {"int64_list": {"value": [7]}}}})
>>> example.features.feature["name"].bytes_list.value.append(b"seven")
>>> copy = Example.FromString(example.SerializeToString())
>>> copy == example, copy.features.feature["label"].int64_list.value
(True, [7])
"""

import array
import operator
from collections.abc import Callable, Iterable, Mapping, MutableSequence, Sequence
from functools import partial
from typing import Any, ClassVar

from minidata.io.example import KINDS, decode_map, encode_map
from minidata.io.messages import (
    DecodeError,
    Message,
    MessageMap,
    Repeated,
    block,
    decode_list,
    encode_list,
    quoted,
)
from minidata.io.wire import encode_field, sized_fields
from minidata.resume.checkpoint import Checkpoint, CheckpointManager, latest_checkpoint

__all__ = [
    "BytesList",
    "Checkpoint",
    "CheckpointManager",
    "DecodeError",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
    "latest_checkpoint",
]


class _List(Message):
    """A message whose one field is a list of values. Numbers are kept in an `array`."""

    _fields = ("value",)
    _number: ClassVar[int]
    _show: Callable[[Any], str] = staticmethod(str)
    value: Repeated

    def _clear(self, name: str) -> None:
        self.__dict__[name] = Repeated(self._converted([]), self._checked, self._changed)

    def _fill(self, name: str, value: Any) -> None:
        self.value.extend(value)

    def _encode(self) -> bytes:
        feature = encode_list(KINDS[self._number], self.value._items)
        return sized_fields(feature, self._number)[0]

    def _decode(self, data: bytes) -> None:
        self.value.extend(decode_list(encode_field(self._number, data))[1])

    def __repr__(self) -> str:
        return "".join(f"value: {self._show(value)}\n" for value in self.value)

    @classmethod
    def _checked(cls, values: Any) -> MutableSequence[Any]:
        if isinstance(values, list | array.array):
            return cls._converted(values)
        if isinstance(values, str | bytes) or not isinstance(values, Iterable):
            raise TypeError(f"{cls.__name__} takes a list of values: write [{values!r:.40}].")
        if getattr(values, "ndim", 1) > 1:
            raise TypeError(f"{cls.__name__} takes a flat list: call .ravel() on the array.")
        return cls._converted(list(values))

    @staticmethod
    def _converted(values: Sequence[Any]) -> MutableSequence[Any]:
        raise NotImplementedError


class BytesList(_List):
    """A list of `bytes`, in `.value`."""

    _number = 1
    _show = staticmethod(quoted)

    @staticmethod
    def _converted(values: Sequence[Any]) -> MutableSequence[Any]:
        for value in values:
            if not isinstance(value, bytes):
                advice = " Call .encode() on text." if isinstance(value, str) else ""
                raise TypeError(f"BytesList holds bytes, not {value!r:.40}.{advice}")
        return [bytes(value) for value in values]


class FloatList(_List):
    """A list of floats, each rounded to float32, in `.value`."""

    _number = 2

    @staticmethod
    def _converted(values: Sequence[Any]) -> MutableSequence[Any]:
        return array.array("f", values)

    @staticmethod
    def _show(value: Any) -> str:
        short = f"{value:.6g}"
        return short if array.array("f", [float(short)])[0] == value else f"{value:.9g}"


class Int64List(_List):
    """A list of integers from -2**63 to 2**63 - 1, in `.value`."""

    _number = 3

    @staticmethod
    def _converted(values: Sequence[Any]) -> MutableSequence[Any]:
        try:
            return array.array("q", values)
        except OverflowError:
            number = next(n for n in map(operator.index, values) if not -(2**63) <= n < 2**63)
            raise ValueError(f"{number} does not fit in an int64.") from None


class _Parent(Message):
    """A message whose fields, numbered from 1, are messages that may be set or not."""

    _classes: ClassVar[tuple[type[Message], ...]]

    def HasField(self, name: str) -> bool:
        """Tell whether a field is set."""
        self._check_field(name)
        return name in self._set

    def __getattr__(self, name: str) -> Any:
        self._check_field(name, AttributeError)
        part = self.__dict__[name] = self._classes[self._fields.index(name)]()
        part._on_change = partial(self._mark_set, name, part)
        return part

    def _mark_set(self, name: str, part: Message) -> None:
        if self.__dict__.get(name) is part:  # A part that was cleared no longer belongs here.
            self._set.add(name)
            self._changed()

    def _reset(self) -> None:
        self._set: set[str] = set()
        super()._reset()

    def _clear(self, name: str) -> None:
        self.__dict__.pop(name, None)
        self._set.discard(name)

    def _content(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in self._fields if name in self._set]

    def _fill(self, name: str, value: Any) -> None:
        getattr(self, name).MergeFrom(value)

    def _encode(self) -> bytes:
        return b"".join(
            encode_field(self._fields.index(name) + 1, part._encode())
            for name, part in self._content()
        )

    def _decode(self, data: bytes) -> None:
        for number, name in enumerate(self._fields, 1):
            for payload in sized_fields(data, number):
                getattr(self, name)._decode(payload)
                getattr(self, name)._changed()

    def __repr__(self) -> str:
        return "".join(block(name, part) for name, part in self._content())


class Feature(_Parent):
    """At most one of `.bytes_list`, `.float_list` and `.int64_list`."""

    _fields = tuple(KINDS.values())
    _classes = (BytesList, FloatList, Int64List)

    def WhichOneof(self, group: str) -> str | None:
        """Return the name of the list that is set, or None. The one group is "kind"."""
        if group != "kind":
            raise ValueError(f'Feature has no group {group!r}. It has "kind".')
        return next(iter(self._set), None)

    def _mark_set(self, name: str, part: Message) -> None:
        super()._mark_set(name, part)
        if name in self._set:
            for other in self._set - {name}:
                self._clear(other)

    def _encode(self) -> bytes:
        kind = self.WhichOneof("kind")
        return encode_list(kind, getattr(self, kind).value._items) if kind else b""

    def _decode(self, data: bytes) -> None:
        kind, values = decode_list(data)
        if kind:
            getattr(self, kind).value.extend(values)


class FeatureList(Message):
    """A Feature for each step of a sequence, in `.feature`."""

    _fields = ("feature",)
    feature: Repeated

    def _clear(self, name: str) -> None:
        self.__dict__[name] = Repeated(
            [], lambda new: list(map(Feature._copy_of, new)), self._changed
        )

    def _fill(self, name: str, value: Any) -> None:
        self.feature.extend(value)

    def _encode(self) -> bytes:
        return b"".join(encode_field(1, step._encode()) for step in self.feature)

    def _decode(self, data: bytes) -> None:
        for payload in sized_fields(data, 1):
            self.feature.add()._decode(payload)

    def __repr__(self) -> str:
        return "".join(block("feature", step) for step in self.feature)


class _Map(Message):
    """A message whose one field is a map from names to messages."""

    _value_class: ClassVar[type[Message]]

    @property
    def _map(self) -> MessageMap:
        entries: MessageMap = self.__dict__[self._fields[0]]
        return entries

    def _clear(self, name: str) -> None:
        self.__dict__[name] = MessageMap(self._value_class, self._changed)

    def _fill(self, name: str, value: Any) -> None:
        if not isinstance(value, Mapping):
            raise TypeError(f"{name} must be a dict, not {type(value).__name__}.")
        self._map.update(value)

    def _encode(self) -> bytes:
        return encode_map({name: self._map[name]._encode() for name in sorted(self._map)})

    def _decode(self, data: bytes) -> None:
        for name, payload in decode_map(data).items():
            self._map.pop(name, None)
            self._map[name]._decode(payload)

    def __repr__(self) -> str:
        return "".join(
            block(self._fields[0], f"key: {quoted(name.encode())}\n{block('value', value)}")
            for name, value in sorted(self._map.items())
        )


class Features(_Map):
    """A Feature for each name, in `.feature`."""

    _fields = ("feature",)
    _value_class = Feature
    feature: MessageMap


class FeatureLists(_Map):
    """A FeatureList for each name, in `.feature_list`."""

    _fields = ("feature_list",)
    _value_class = FeatureList
    feature_list: MessageMap


class Example(_Parent):
    """One row of data: `.features`."""

    _fields = ("features",)
    _classes = (Features,)


class SequenceExample(_Parent):
    """One sequence: `.context` holds for all of it, and `.feature_lists` go step by step."""

    _fields = ("context", "feature_lists")
    _classes = (Features, FeatureLists)
