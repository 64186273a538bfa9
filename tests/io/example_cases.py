"""Corners of Examples and their parsing, with what TensorFlow 2.21 gives for each.

`outcome` takes either library, so the same table tests minidata and is verified by TensorFlow.
"""

import numpy as np

IAE = "InvalidArgumentError"
CASES = {
    "one(E(a=I(1)), {})": "ValueError",
    "one([E(a=I(1))], {'a': Fixed([], int64)})": "ValueError",
    "one(5, {'a': Fixed([], int64)})": "ValueError",
    "one(E(a=I(1)), {'a': int64})": "ValueError",
    "many(E(a=I(1)), {'a': Fixed([], int64)})": {"a": [[], 1]},
    "many([[E(a=I(1))]], {'a': Fixed([], int64)})": IAE,
    "many(none, {'a': Fixed([2], int64), 'b': Var(int64), 'c': Steps([2], int64, True)})": {
        "a": [[0, 2], []],
        "b": [[], [], [0, 0]],
        "c": [[0, 0, 2], []],
    },
    "many([E(a=I(1, 2)), E(), E(a=I(3))], {'a': Var(int64)})": {
        "a": [[[0, 0], [0, 1], [2, 0]], [1, 2, 3], [3, 2]]
    },
    "many([E(a=B(b'x\\0')), E()], {'a': Fixed([], string, 'é\\0')})": {
        "a": [[2], [b"x\0", "é\0".encode()]]
    },
    "many([E(a=B(b'x\\0')), E()], {'a': Steps([], string, True)})": {
        "a": [[2, 1], [[b"x\0"], [b""]]]
    },
    "many([E(a=B(b'x')), E()], {'a': Steps([], string, True, b'?\\0')})": {
        "a": [[2, 1], [[b"x"], [b"?\0"]]]
    },
    "many([E(a=I(1, 2)), E()], {'a': Steps([2], int64, True, 7)})": {
        "a": [[2, 1, 2], [[[1, 2]], [[7, 7]]]]
    },
    "many([E(a=I(1, 2)), E()], {'a': Steps([2], int64, True, [7, 8])})": IAE,
    "one(E(a=I(1, 2, 3)), {'a': Steps([2], int64, True)})": IAE,
    "one(E(a=I(1)), {'a': Steps([], int64)})": "ValueError",
    "one(E(), {'a': Steps([2], int64, True, 7)})": {"a": [[0, 2], []]},
    "one(E(a=F()), {'a': Var(int64)})": IAE,
    "one(E(a=F()), {'a': Steps([], int64, True)})": IAE,
    "one(E(a=train.Feature()), {'a': Fixed([], int64)})": IAE,
    "one(E(a=I()), {'a': Fixed([], int64, 4)})": IAE,
    "one(E(a=I()), {'a': Fixed([0], int64)})": {"a": [[0], []]},
    "one(E(), {'a': Fixed([0], int64)})": IAE,
    "one(E(a=I(1)), {'a': Fixed([None], int64)})": "ValueError",
    "one(E(a=I(1)), {'a': Fixed(None, int64)})": "ValueError",
    "one(E(a=I(1)), {'a': Fixed(1, int64)})": {"a": [[1], [1]]},
    "one(E(a=I(1)), {'a': Fixed([], float64)})": IAE,
    "one(E(), {'a': Fixed([2, 2], int64, [1, 2, 3, 4])})": {"a": [[2, 2], [[1, 2], [3, 4]]]},
    "one(E(), {'a': Fixed([], int64, [1])})": {"a": [[], 1]},
    "one(E(), {'a': Fixed([], int64, 1.5)})": "TypeError",
    "one(E(), {'a': Fixed([], string, 1)})": "TypeError",
    "one(E(a=I(1, 2)), {'a': Fixed([2], int64, 1)})": IAE,
    "one(E(a=I(1), b=I(2)) + E(a=I(3)), {'a': Fixed([], int64), 'b': Fixed([], int64)})": {
        "a": [[], 3],
        "b": [[], 2],
    },
    "one(E(a=I(1))[:-1], {'a': Var(int64)})": IAE,
    "one(h('1314'), {'n': Var(int64)})": IAE,
    "one(h('0a0b 0a09 0a01ff 1204 1a020801'), {'n': Fixed([], int64, 0)})": {"n": [[], 0]},
    "one(h('0a0b 0a09 0a016d 1204 1a050801'), {'n': Fixed([], int64, 0)})": {"n": [[], 0]},
    "steps(S(a=[I(1), train.Feature(), I(2, 3)]), None, {'a': Var(int64), 'b': Var(int64)})": [
        {},
        {"a": [[[0, 0], [2, 0], [2, 1]], [1, 2, 3], [3, 2]], "b": [[], [], [0, 0]]},
    ],
    "steps(S(a=[B(b'\\0'), B(b'')]), None, {'a': Steps([], string)})": [
        {},
        {"a": [[2], [b"\0", b""]]},
    ],
    "steps(S(a=[I(1), train.Feature()]), None, {'a': Steps([], int64, True)})": IAE,
    "steps(S(a=[]), None, {'a': Steps([], int64)})": [{}, {"a": [[0], []]}],
    "steps(S(a=[F(1)]), None, {'a': Var(int64)})": IAE,
    "steps(S(a=[I(1)]), None, {'a': Fixed([], int64)})": "ValueError",
    "steps(S(a=[I(1)]), None, {'a': Steps([], int64, True, 3)})": "ValueError",
    "steps(S(a=[I(1)]))": "ValueError",
    "steps(E(a=I(1)), {'a': Steps([], int64, True)})": "ValueError",
    "train.Example.FromString(h('0a0f 0a0d 0a016e 1208 1a020801 1a020802')) == X(n=I(1, 2))": True,
    "train.Example.FromString(h('0a0b 0a09 0a01ff 1204 1a020801'))": "DecodeError",
    "train.Example.FromString(h('0000'))": "DecodeError",
    "train.Example.FromString('a')": "TypeError",
    "train.Example().ParseFromString(E(a=I(1)))": 14,
    "train.Example() == train.Example(features={})": False,
    "X(a=I(1), b=F(2)) == X(b=F(2), a=I(1))": True,
    "train.Feature(int64_list={'value': [1]}, float_list={}).WhichOneof('kind')": "float_list",
    "train.Feature(int64_list=train.FloatList())": "TypeError",
    "train.Int64List(value=[1.0])": "TypeError",
    "train.Int64List(value=[2**63])": "ValueError",
    "train.Int64List(value=3)": "TypeError",
    "train.Int64List(values=[3])": "ValueError",
    "train.Int64List(value=np.ones((2, 2), int))": "TypeError",
    "train.Int64List(value=np.uint8([3, 200])).SerializeToString()": b"\n\x03\x03\xc8\x01",
    "train.BytesList(value=b'ab')": "TypeError",
    "train.FloatList(value=['1'])": "TypeError",
    "list(train.FloatList(value=[0.1]).value)": [0.10000000149011612],
    "str(train.FloatList(value=[1e60, np.nan, 1, 0.1, 1e-7, 123456789])).split()[1::2]": [
        *("inf", "nan", "1", "0.1", "1e-07", "123456792")
    ],
    "str(train.BytesList(value=[b'\\xff\\n\\0\"\\\\']))": 'value: "\\377\\n\\000\\"\\\\"\n',
    "str(X(a=I()).features)": 'feature {\n  key: "a"\n  value {\n    int64_list {\n    }\n  }\n}\n',
}


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    parts = (
        [value.indices, value.values, value.dense_shape] if hasattr(value, "dense_shape") else []
    )
    if parts:
        return [plain(part)[1] for part in parts]
    value = value.numpy() if hasattr(value, "numpy") else value
    array = np.array(value, object if isinstance(value, bytes) else None)
    return [list(array.shape), array.tolist()]


def outcome(library, code):
    train, io = library.train, library.io

    def message(**features):
        return train.Example(features={"feature": features})

    def sequence(**lists):
        lists = {name: {"feature": steps} for name, steps in lists.items()}
        return train.SequenceExample(feature_lists={"feature_list": lists}).SerializeToString()

    scope = {
        "np": np,
        "h": bytes.fromhex,
        "none": np.array([], object),
        "train": train,
        "I": lambda *values: train.Feature(int64_list=train.Int64List(value=values)),
        "F": lambda *values: train.Feature(float_list=train.FloatList(value=values)),
        "B": lambda *values: train.Feature(bytes_list=train.BytesList(value=values)),
        "X": message,
        "E": lambda **features: message(**features).SerializeToString(),
        "S": sequence,
        "Fixed": io.FixedLenFeature,
        "Var": io.VarLenFeature,
        "Steps": io.FixedLenSequenceFeature,
        "one": lambda *args: plain(io.parse_single_example(*args)),
        "many": lambda *args: plain(io.parse_example(*args)),
        "steps": lambda *args: plain(io.parse_single_sequence_example(*args)),
        **{name: getattr(library, name) for name in ("int64", "float64", "string")},
    }
    try:
        return eval(code, scope)
    except Exception as error:
        return type(error).__name__
