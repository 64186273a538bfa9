"""Random pipelines, written as conformance cases. Each is a function of its number alone.

Each reports its spec, its cardinality and two passes. They stay clear of the documented
differences; the comments say where.
"""

import random
from dataclasses import dataclass, replace

SOURCE_TYPES = ["int32", "int64", "float32", "float64", "uint8"]


@dataclass(frozen=True)
class Pipeline:
    code: str
    form: str  # "leaf", "tuple", or "other" for an element that is passed as one argument.
    first: str  # How to reach a numeric tensor from an element `e`.
    rank: int = 0  # The rank of that tensor. Every other tensor has at least as many axes.
    ragged: bool = False  # Elements may differ in shape.
    reshuffled: bool = False
    traced: bool = False  # The spec comes from running a function.
    one_pass: bool = False  # TensorFlow's second pass may have skipped an epoch.

    def then(self, call, **changes):
        return replace(self, code=f"{self.code}.{call}", **changes)

    def has_empty_tensor(self):
        return "[]" in self.code or ("from_tensors((" in self.code and "((0," in self.code)

    def function(self, body):
        return f"lambda {'*e' if self.form == 'tuple' else 'e'}: {body}"


def tensor(rng, n, numeric=False):
    kind = rng.randrange(2 if numeric else 6)
    if kind == 0 and n:
        return str([rng.randrange(-9, 99) for _ in range(n)])
    if kind == 2 and n:
        return str([rng.choice([b"", b"a\0", b"\xff", "é", "word"]) for _ in range(n)])
    if kind == 3 and n:
        return str([[rng.randrange(99) / 10, 1] for _ in range(n)])
    if kind == 4 and n:
        return str([rng.random() < 0.5 for _ in range(n)])
    shape = (n, 2, 1) if kind == 5 else (n,)
    return f"np.arange(np.prod({shape}), dtype='{rng.choice(SOURCE_TYPES)}').reshape({shape})"


def source(rng):
    n = rng.choice([0, 1, *range(2, 14)])
    a, b, c = tensor(rng, n, numeric=True), tensor(rng, n), tensor(rng, n)
    step = rng.choice([1, 2, -1, -3])
    rows = [[rng.randrange(9) for _ in range(rng.randrange(4))] for _ in range(n)]
    generator = f"lambda: iter({rows}), output_signature=md.TensorSpec([None], md.int64)"
    return rng.choice(
        [
            Pipeline(f"D.range({n})", "leaf", "e"),
            Pipeline(f"D.range(3, {3 + n * step}, {step})", "leaf", "e"),
            Pipeline(f"D.from_tensor_slices({a})", "leaf", "e"),
            Pipeline(f"D.from_tensor_slices(({a}, {b}))", "tuple", "e[0]"),
            Pipeline(f"D.from_tensor_slices({{'z': {a}, 'b': ({b}, {c})}})", "other", "e['z']"),
            Pipeline(f"D.from_tensor_slices(Pair({b}, {a}))", "other", "e.x"),
            Pipeline(f"D.from_tensors(({a}, {{'k': {b}}}))", "tuple", "e[0]", rank=1),
            Pipeline(f"D.from_generator({generator})", "leaf", "e", rank=1, ragged=True),
        ]
    )


def grow(rng, p):
    """Add one operation to a pipeline. One that does not suit it leaves it as it is."""
    small, drop = rng.randint(1, 4), rng.random() < 0.3
    count = rng.choice([-1, 0, *range(1, 9), *range(1, 4)])
    match rng.choice(OPERATIONS):
        case "shuffle":
            again, seed = rng.random() < 0.8, rng.choice([0, rng.randrange(2**33), -small])
            call = f"shuffle({rng.choice([1, 2, 3, 5, 50, -2])}, {seed}, {again})"
            return p.then(call, reshuffled=p.reshuffled or again)
        case "repeat" if not p.one_pass:  # A finished repeat(k) sometimes skips an epoch's seed.
            call = rng.choice([f"repeat({small - 1})", f"repeat().take({small * 4})"])
            if call == "repeat(0)" and "shuffle" in p.code:
                return p  # TensorFlow fuses the two, and then refuses the count.
            return p.then(call, one_pass=p.reshuffled)
        case "batch" if not p.ragged:
            return p.then(f"batch({small}, {drop})", rank=p.rank + 1, ragged=not drop)
        case "padded_batch":
            call = f"padded_batch({small}, drop_remainder={drop})"
            return p.then(call, rank=p.rank + 1, ragged=p.ragged or not drop)
        case "unbatch" if p.rank and not p.has_empty_tensor():  # That can crash TensorFlow.
            return p.then("unbatch()", rank=p.rank - 1)
        case "take" | "skip" as name:
            return p.then(f"{name}({count if name == 'take' else count // 2})")
        case "shard":
            return p.then(f"shard({small}, {rng.randrange(small)})")
        case "cache":
            return p.then("cache()")
        case "prefetch":  # How far it has read ahead is a matter of timing.
            return p.then(f"prefetch({small})", one_pass=p.one_pass or p.reshuffled)
        case "enumerate":
            return p.then(f"enumerate({count})", form="tuple", first="e[0]", rank=0)
        case "map":
            body, form, first = rng.choice(
                [
                    (f"{p.first} * 2 + 1", "leaf", "e"),
                    (f"[md.cast({p.first}, md.float64), e]", "tuple", "e[0]"),
                    (f"{{'v': {p.first}, 'w': e}}", "other", "e['v']"),
                ]
            )
            return p.then(f"map({p.function(body)})", form=form, first=first, traced=True)
        case "filter" if not p.rank:
            return p.then(f"filter({p.function(f'md.cast({p.first}, md.int64) % 3 != 1')})")
        case "flat_map" | "interleave" as name:
            times = small if p.rank else f"md.cast({p.first}, md.int64) % 4"
            function = p.function(f"D.from_tensors(e).repeat({times})")
            lengths = f", {small}, {rng.randint(1, 3)}" if name == "interleave" else ""
            return p.then(f"{name}({function}{lengths})", traced=True)
        case "window" if p.form == "leaf" and not p.ragged:
            call = f"window({small}, {rng.randint(1, 5)}, {rng.randint(1, 3)}, {drop})"
            if rng.random() < 0.5:
                return p.then(f"{call}.flat_map(lambda w: w)", traced=True)
            call += ".flat_map(lambda w: w.batch(9))"
            return p.then(call, rank=p.rank + 1, ragged=True, traced=True)
        case "concatenate":
            return p.then(f"concatenate({p.code}.take({small}))")
        case "zip":
            other = grow(rng, source(rng))
            return Pipeline(
                f"D.zip((D.range({small * 4}), {p.code}, {other.code}))",
                "tuple",
                "e[0]",
                ragged=p.ragged or other.ragged,
                reshuffled=p.reshuffled or other.reshuffled,
                traced=p.traced or other.traced,
                one_pass=p.one_pass or other.one_pass,
            )
    return p


OPERATIONS = (
    *("shuffle", "shuffle", "shuffle", "repeat", "repeat", "batch", "batch", "padded_batch"),
    *("unbatch", "unbatch", "take", "skip", "shard", "cache", "prefetch", "enumerate", "map"),
    *("filter", "flat_map", "interleave", "window", "concatenate", "zip"),
)


def case(number):
    rng = random.Random(number)
    pipeline = source(rng)
    for _ in range(rng.randint(1, 6)):
        before = pipeline
        while pipeline == before:
            pipeline = grow(rng, before)
    parts = ["ds"] if pipeline.one_pass else ["ds", "ds"]
    if not pipeline.traced:  # Specs after a function come from an element, not from tracing.
        parts.append("ds.element_spec")
    if not (pipeline.traced and "unbatch" in pipeline.code):  # That count needs the spec.
        parts.append("ds.cardinality()")
    lines = [
        "from collections import namedtuple",
        "D, Pair = md.Dataset, namedtuple('Pair', 'y x')",
        *([f"md.set_seed({rng.randrange(3)})"] if rng.random() < 0.1 else []),
        f"ds = {pipeline.code}",
        f"result = [{', '.join(parts)}]",
    ]
    return {"id": f"random/{number}", "group": "random", "code": "\n".join(lines)}
