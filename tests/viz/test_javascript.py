"""What the lab's JavaScript computes is what the library computes."""

import itertools
import json
import random
import subprocess

import numpy as np
import pytest

import minidata as md
from minidata import analysis
from minidata.analysis.law import band_probabilities
from minidata.analysis.orders import band_edges, faults
from minidata.viz import piece
from minidata.viz.shard_mixing import shard_order
from minidata.viz.shards import mixing
from minidata.viz.strips import ORDERS, run_order
from tests import needs

MODULES = "philox", "pipelines", "law", "measures", "controls", "panels", "playground", "shards"
SIZES = [(1, 1), (2, 2), (7, 1), (7, 2), (10, 3), (10, 50), (97, 96), (1000, 100), (10_000, 7000)]
KEY = 87654321


def javascript(function, cases):
    """Call a function, written with the modules' exports, on each list of arguments."""
    addresses = json.dumps([(piece.WEB / f"{name}.js").as_uri() for name in MODULES])
    program = f"""
    import {{ readFileSync }} from "node:fs";
    for (const address of {addresses}) Object.assign(globalThis, await import(address));
    const cases = JSON.parse(readFileSync(0, "utf8"));
    console.log(JSON.stringify(cases.map((given) => ({function})(...given))));
    """
    command = [needs.program("node"), "--input-type=module", "--eval", program]
    return json.loads(subprocess.check_output(command, input=json.dumps(cases).encode()))


@pytest.mark.parametrize("global_seed", [None, 0, 7])
def test_seeded_orders_in_every_epoch(global_seed):
    md.set_seed(global_seed)
    try:
        cases, due = [], []
        for (n, size), seed in itertools.product(SIZES[:-1], [0, 42, -1, 2**40]):
            dataset = md.Dataset.range(n).shuffle(size, seed)
            cases += [[n, size, piece.global_seed(), seed, epoch] for epoch in range(3)]
            due += [analysis.order_of(dataset).tolist() for _ in range(3)]
    finally:
        md.set_seed(None)
    function = "(n, size, ...seeds) => shuffled(range(n), size, epochWords(...seeds, n))"
    assert javascript(function, cases) == due


def test_the_law():
    function = """(n, size, edges) =>
        [bandProbabilities(n, size, edges), [...displacementProbabilities(n, size)]]"""
    cases = [[n, size, band_edges(n, 50).tolist()] for n, size in SIZES]
    for (n, size, edges), (bands, moves) in zip(cases, javascript(function, cases), strict=True):
        np.testing.assert_allclose(bands, band_probabilities(n, size, np.array(edges)), atol=1e-9)
        np.testing.assert_allclose(moves, analysis.displacement_probabilities(n, size), atol=1e-9)


def test_expected_scores_up_to_a_trillion_elements():
    sizes = [*SIZES[1:], (10**6, 10**4), (10**9, 1000), (10**12, 2), (10**12, 3 * 10**11)]
    function = "(n, b) => [expectedScore(n, b), scoreSpread(n, b), smallestBuffer(n, 0.9)]"
    for (n, size), (mean, spread, needed) in zip(sizes, javascript(function, sizes), strict=True):
        assert mean == pytest.approx(analysis.expected_score(n, size), rel=1e-9, abs=0)
        assert spread == pytest.approx(analysis.score_spread(n, size), rel=1e-6)
        assert needed == analysis.smallest_buffer(n, 0.9)


def test_no_run_of_a_right_shuffle_is_called_too_low_or_too_high():
    cases = [[n, b] for n in (1, 3, 10, 30, 200) for b in {1, 2, 10, n // 2 + 1, n} if b <= n]
    function = f"""(n, size) => range(2000).filter((seed) => surprise(
        n, size, shuffleScore(shuffled(range(n), size, epochWords({KEY}, seed, 0, n)))))"""
    assert javascript(function, cases) == [[]] * len(cases)


def test_measures_of_an_order():
    orders = [analysis.run_shuffle(n, size).tolist() for n, size in SIZES[-3:]]
    function = "(order) => [shuffleScore(order), labelMix(order, order.length, 32)]"
    for order, found in zip(orders, javascript(function, [[o] for o in orders]), strict=True):
        assert found == pytest.approx(mixing(order, np.arange(len(order)) * 10 // len(order), 32))
    [wrong] = javascript("faults", [[[3, 0, 0], 4, 2]])
    assert tuple(wrong.values()) == faults(np.array([3, 0, 0]), 4, 2)


def test_the_playgrounds_batches_marks_and_line():
    rng = random.Random(0)
    limits = {"n": 24, "batch_size": 12, "epochs": 4, "buffer_size": 48, "seed": 20}
    cases = [
        {"order": order, "drop_remainder": rng.random() < 0.3}
        | {name: rng.randint(1, most) for name, most in limits.items()}
        for order in ORDERS * 30
    ]
    function = f"(v) => [markedBatches(orderedBatches(v, {KEY}), v.n, v.batch_size), callsOf(v)]"
    results = javascript(function, [[case] for case in cases])
    for case, (found, calls) in zip(cases, results, strict=True):
        strip = run_order(**case)
        assert found["counts"].items() <= strip.counts.items()
        cells = [[tuple(cell.values())[1:] for cell in b["cells"]] for b in found["batches"]]
        assert cells == strip.batches
        pasted = eval(".".join(["md.Dataset", *calls]))
        assert [batch.tolist() for batch in pasted] == [[c[0] for c in batch] for batch in cells]


def test_interleaved_shards(tmp_path):
    rng = random.Random(0)
    names = "shards", "cycle_length", "buffer_size", "shuffle_files", "seed"
    draws = [[rng.randint(1, most) for most in (60, 20, 50, 2, 9)] for _ in range(30)]
    cases = [[211, dict(zip(names, [*d[:3], d[3] == 1, d[4]], strict=True))] for d in draws]
    function = f"""(n, v, words = epochWords({KEY}, v.seed, 0, n)) =>
        shuffled(readShards(n, v, words).rows, v.buffer_size, words)"""
    assert javascript(function, cases) == [shard_order(n, **v).tolist() for n, v in cases]

    for k in range(7):
        np.savetxt(tmp_path / f"{k}.txt", range(k * 50 // 7, (k + 1) * 50 // 7), fmt="%d")
    files = md.Dataset.list_files(str(tmp_path / "*.txt"), seed=2)
    read = files.interleave(md.TextLineDataset, 3).shuffle(5, seed=2)
    assert list(map(int, read)) == shard_order(50, 7, 3, 5, True, 2).tolist()


def test_the_calculators_estimate_is_near_a_run():
    n, settings = 20_000, [(200, 8, 500), (200, 1, 2000), (20, 4, 400), (1000, 16, 20_000)]
    cases = [[{"n": n, "shards": s, "open": c, "buffer": b, "batch": 32}] for s, c, b in settings]
    for setting, estimate in zip(settings, javascript("shardsPerBatch", cases), strict=True):
        order = shard_order(n, *setting, True, 0).tolist()
        _, counted = mixing(order, np.arange(n) * setting[0] // n, 32)
        assert estimate == pytest.approx(counted, rel=0.05)


def test_numbers_as_people_type_them():
    thousands = ["1000", " 1,000 ", "1 000", "1\u202f000", "1_000", "1e3", "0.1E4"]
    refused = ["", "1.000", "1,5", "10,00", "ten", "0x10", "1.5e0", "1e999"]
    found = javascript("typedNumber", [[text] for text in thousands + refused])
    assert found == [1000] * len(thousands) + [None] * len(refused)
