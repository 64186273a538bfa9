"""TensorFlow's names that minidata lacks, each with what to use. docs/differences.md lists them."""

from collections.abc import Callable
from typing import Any, NoReturn

_RAGGED = "For rows that differ in length use padded_batch, or a SparseTensor."
_SPARSE = "Use padded_batch, or map to a SparseTensor and then batch."
_SNAPSHOT = "Use cache(filename), or save and load."
_DRAW = "Draw with NumPy in your function, as in image[:, ::-1] if rng.random() < 0.5 else image."
_DEVICES = "Split the work with shard or to_torch, and move batches in your framework."

# By module or class, and then by what to do instead.
LEFT_OUT = {
    "minidata": {
        "data": "The names of tf.data and tf.data.experimental stand in minidata: md.Dataset.",
        "ragged RaggedTensor RaggedTensorSpec dense_to_ragged_batch": _RAGGED,
        "dense_to_sparse_batch": _SPARSE,
        "constant convert_to_tensor stack concat reshape fill range shape squeeze expand_dims "
        "transpose gather where equal not_equal one_hot argmax zeros ones newaxis reduce_sum "
        "reduce_mean reduce_max math random": "A tensor is a NumPy array, so use NumPy.",
        "function Variable TensorArray lookup": "Pipelines run eagerly: use plain Python.",
        "snapshot": _SNAPSHOT,
        "map_and_batch shuffle_and_repeat parallel_interleave": "Chain the plain methods.",
        "group_by_reducer Reducer": "Use reduce, or group_by_window.",
        "pad_to_cardinality": "Use concatenate and take.",
        "at": "Use skip(index).take(1).get_single_element().",
        "SqlDataset": "Use from_generator over the rows of a cursor.",
        "service distribute prefetch_to_device copy_to_device": _DEVICES,
    },
    "Dataset": {
        "fingerprint": "Compare the repr of two datasets, or their elements.",
        "ragged_batch": _RAGGED,
        "sparse_batch": _SPARSE,
        "snapshot": _SNAPSHOT,
    },
    "minidata.io": {
        "RaggedFeature": "Use VarLenFeature or FixedLenSequenceFeature.",
        "SparseFeature": "Parse the indices and the values with a VarLenFeature each.",
        "decode_base64 encode_base64 decode_compressed": "Use Python's base64, gzip or zlib.",
        "decode_proto encode_proto decode_json_example": "Use the protobuf package inside map.",
    },
    "minidata.io.gfile": {"stat": "Use os.stat, or fsspec for a URL."},
    "minidata.image": {
        "random_flip_left_right random_flip_up_down random_crop random_brightness random_contrast "
        "stateless_random_flip_left_right stateless_random_flip_up_down stateless_random_crop "
        "stateless_random_brightness stateless_random_contrast": _DRAW,
        "adjust_hue adjust_saturation adjust_gamma random_hue random_saturation rgb_to_hsv "
        "hsv_to_rgb crop_and_resize": "Use Pillow or NumPy inside map.",
    },
    "minidata.strings": {
        "lower upper strip length join reduce_join format as_string regex_replace "
        "regex_full_match unicode_decode": "A string is bytes, so use its methods, or Python's re.",
        "to_hash_bucket_fast": "Use zlib.crc32(text) % buckets, which gives other buckets.",
    },
}


def refuse(module: str, name: str) -> None:
    """Raise an `AttributeError` that says what to use, if this name is left out."""
    if sentence := _sentence(module, name):
        raise AttributeError(sentence)


def module_getattr(module: str) -> Callable[[str], NoReturn]:
    """Make a module's `__getattr__`."""

    def missing(name: str) -> NoReturn:
        refuse(module, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return missing


class Method:
    """Stands for a method of `Dataset` that is left out. Using it raises `NotImplementedError`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.__doc__ = _sentence("Dataset", name)

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(self.__doc__)


def _sentence(owner: str, name: str) -> str | None:
    for names, instead in LEFT_OUT[owner].items():
        if name in names.split():
            return f"{owner}.{name} is left out of minidata. {instead}"
    return None
