"""Each fault gets its advice and a mended line that runs; a sound pipeline gets none."""

import itertools
import random

import numpy as np
import pytest

import minidata as md
from minidata.analysis import expected_score, smallest_buffer
from minidata.analysis.detectors import blended_epochs, frozen_batches, leaked_ids
from minidata.dataset import Dataset

pytestmark = pytest.mark.filterwarnings("ignore:take and skip")

BATCH, REPEAT, SMALL = "batch before shuffle", "repeat before shuffle", "small buffer"
SPLIT, CACHE, ENDLESS = "leaking split", "cache after shuffle", "endless cache"
SHARD, ZIP, FROZEN = "shard after shuffle", "zip out of step", "frozen batches"


def same(x):
    return x


def keep(x):
    return True


def read(name):
    return Dataset.range(5)


def split(dataset):
    return dataset.take(4), dataset.skip(4)


@pytest.fixture
def names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for number in range(8):
        (tmp_path / f"{number}.x").touch()
        (tmp_path / f"{number}.y").touch()
    return {
        "md": md,
        "zip": Dataset.zip,
        "files": Dataset.list_files,
        "d": Dataset.range(100),
        "e": Dataset.from_tensor_slices(np.arange(100)),
        "pairs": Dataset.from_tensor_slices((np.arange(100), np.arange(100))),
        "stream": Dataset.range(100).filter(keep),
        **{function.__name__: function for function in (same, keep, read, split)},
    }


def mend(finding, names):
    inputs = {name: Dataset(stage) for name, stage in finding.inputs.items()}
    return eval(finding.mended, names | inputs)


FIXED = "seed=0, reshuffle_each_iteration=False"
LISTED = "md.Dataset.list_files('*.x', shuffle=False)"
FAULTS = [
    (BATCH, "d.batch(10).shuffle(10)", "dataset.shuffle(100).batch(10)"),
    (BATCH, "d.batch(10).shuffle(2, 7)", "dataset.shuffle(100, seed=7).batch(10)"),
    (BATCH, "stream.batch(10).shuffle(3)", "dataset.shuffle(30).batch(10)"),
    (BATCH, "d.padded_batch(10).shuffle(10)", "dataset.shuffle(100).padded_batch(10)"),
    (
        BATCH,
        "d.batch(10, True).map(same).prefetch(1).shuffle(10).repeat()",
        "dataset.shuffle(100).batch(10, drop_remainder=True).map(same).prefetch(1)",
    ),
    (BATCH, "d.batch(10).take(5).shuffle(5)", "dataset.unbatch().shuffle(50).batch(10)"),
    (
        BATCH,
        "d.shuffle(100).batch(10).cache().shuffle(10)",
        "dataset.unbatch().shuffle(100).batch(10)",
    ),
    (
        BATCH,
        "zip(d.batch(10), e.batch(10)).shuffle(10)",
        "dataset.unbatch().shuffle(100).batch(10)",
    ),
    (BATCH, "e.batch(5).concatenate(d.batch(10).shuffle(10))", "dataset.shuffle(100).batch(10)"),
    (BATCH, f"d.shuffle(100, {FIXED}).batch(10).shuffle(10)", "dataset.shuffle(100).batch(10)"),
    (BATCH, "files('*.x').interleave(read).batch(4).shuffle(9)", "dataset.shuffle(36).batch(4)"),
    (REPEAT, "d.repeat(3).shuffle(100)", "dataset.shuffle(100).repeat(3)"),
    (
        REPEAT,
        "d.repeat().map(same).shuffle(300).batch(4)",
        "dataset.map(same).shuffle(100).repeat()",
    ),
    (REPEAT, "stream.repeat(-1).shuffle(30)", "dataset.shuffle(30).repeat(-1)"),
    (REPEAT, "d.repeat().take(250).shuffle(200)", "dataset.shuffle(100).repeat().take(250)"),
    (
        REPEAT,
        "d.repeat(2).flat_map(read).shuffle(50)",
        "dataset.flat_map(read).shuffle(50).repeat(2)",
    ),
    (REPEAT, "e.concatenate(d.repeat(2).shuffle(100))", "dataset.shuffle(100).repeat(2)"),
    (SMALL, "d.shuffle(10).batch(4)", "dataset.shuffle(100)"),
    (SMALL, "d.shuffle(1)", "dataset.shuffle(100)"),
    (SMALL, "e.concatenate(d.map(same).shuffle(10, seed=3))", "dataset.shuffle(100, seed=3)"),
    (SPLIT, "split(d.shuffle(100))[0]", f"dataset.shuffle(100, {FIXED}).take(4)"),
    (SPLIT, "split(d.shuffle(100))[1].batch(2).take(1)", f"dataset.shuffle(100, {FIXED}).skip(4)"),
    (SPLIT, "d.shuffle(100).skip(20)", f"dataset.shuffle(100, {FIXED}).skip(20)"),
    (
        SPLIT,
        "split(d.shuffle(100, 5).map(same).batch(2))[0].cache()",
        "dataset.shuffle(100, seed=5, reshuffle_each_iteration=False).map(same).batch(2).take(4)"
        ".cache().unbatch().shuffle(8, seed=5).batch(2)",
    ),
    (SPLIT, "split(files('*.x'))[0]", f"{LISTED}.shuffle(8, {FIXED}).take(4)"),
    (SPLIT, "split(e.concatenate(d.shuffle(100)))[1]", f"dataset.shuffle(100, {FIXED})"),
    (
        SPLIT,
        "d.shuffle(100, 7).skip(20).repeat(20).batch(10)",
        "dataset.shuffle(100, seed=7, reshuffle_each_iteration=False).skip(20).shuffle(80, seed=7)",
    ),
    (BATCH, f"d.batch(10).shuffle(10, {FIXED})", "dataset.shuffle(100, seed=0).batch(10)"),
    (FROZEN, f"d.shuffle(100, {FIXED}).batch(10).repeat()", "dataset.shuffle(100, seed=0)"),
    (
        FROZEN,
        f"d.shuffle(100, {FIXED}).take(80).repeat(2).batch(10)",
        "dataset.take(80).shuffle(80, seed=0)",
    ),
    (CACHE, "d.shuffle(100).cache()", "dataset.cache().shuffle(100)"),
    (
        CACHE,
        "d.shuffle(100, 1).map(same).batch(4).cache().repeat()",
        "dataset.map(same).cache().shuffle(100, seed=1).batch(4)",
    ),
    (CACHE, "e.concatenate(d.shuffle(100)).cache()", "dataset.cache().shuffle(200)"),
    (CACHE, "d.shuffle(100).flat_map(read).cache()", "dataset.cache().shuffle(10000)"),
    (ENDLESS, "d.repeat().cache()", "dataset.cache().repeat()"),
    (ENDLESS, "d.repeat().filter(keep).cache().take(3)", "dataset.filter(keep).cache().repeat()"),
    (
        ENDLESS,
        "d.shuffle(100).repeat().batch(4).cache()",
        "dataset.cache().shuffle(100).repeat().batch(4)",
    ),
    (ENDLESS, "zip(d.repeat(), e.repeat()).cache()", "dataset"),
    (SHARD, "d.shuffle(100).shard(4, 0)", "dataset.shard(4, 0).shuffle(100)"),
    (SHARD, "d.shuffle(100).map(same).shard(4, 1)", "dataset.shard(4, 1).shuffle(100).map(same)"),
    (
        SHARD,
        "d.shuffle(100, reshuffle_each_iteration=False).shard(2, 1)",
        "dataset.shard(2, 1).shuffle(100, reshuffle_each_iteration=False)",
    ),
    (SHARD, "files('*.x').shard(2, 0)", f"{LISTED}.shard(2, 0).shuffle(8)"),
    (SHARD, "files('*.x').interleave(read).shard(2, 0)", f"{LISTED}.shuffle(8, seed=0)"),
    (ZIP, "zip(d.shuffle(100), e.shuffle(100))", "md.Dataset.zip((branch1, branch2)).shuffle(100)"),
    (ZIP, "zip(d.shuffle(100), e)", "md.Dataset.zip((branch1, branch2)).shuffle(100)"),
    (
        ZIP,
        "zip(d.shuffle(100, 1), e.shuffle(90, 1))",
        "md.Dataset.zip((branch1, branch2)).shuffle(100, seed=1)",
    ),
    (
        ZIP,
        "zip({'x': d.shuffle(100, 1).map(same).batch(4), 'y': e.shuffle(100, 2).batch(4)})",
        "md.Dataset.zip({'x': branch1.map(same), 'y': branch2}).shuffle(100, seed=1).batch(4)",
    ),
    (
        ZIP,
        "zip((s := d.shuffle(100, 1)).map(same), s)",
        "md.Dataset.zip((branch1.map(same), branch2)).shuffle(100, seed=1)",
    ),
    (
        ZIP,
        "zip(d.shuffle(100).batch(4).map(same), e.shuffle(100).batch(4))",
        "md.Dataset.zip((branch1.shuffle(100, seed=0).batch(4).map(same), "
        "branch2.shuffle(100, seed=0).batch(4)))",
    ),
    (
        ZIP,
        "zip(files('*.x'), files('*.y'))",
        f"md.Dataset.zip(({LISTED}, {LISTED.replace('.x', '.y')})).shuffle(8)",
    ),
]


@pytest.mark.parametrize(("kind", "code", "mended"), FAULTS, ids=[row[1] for row in FAULTS])
def test_a_fault_gets_a_mended_line_that_runs_and_is_sound(kind, code, mended, names):
    explanation = md.explain(eval(code, names))
    assert [(found.kind, found.mended) for found in explanation.findings] == [(kind, mended)]
    assert isinstance(explanation.advice[0], str) and mended in explanation.advice[0]
    dataset = mend(explanation.findings[0], names)
    assert md.explain(dataset).advice == []
    assert len(list(itertools.islice(dataset, 3))) == 3


SOUND = [
    "d",
    "d.batch(10).repeat()",
    "d.shuffle(100).batch(10).repeat()",
    "d.shuffle(1000).repeat(3).batch(10).prefetch(1)",
    "d.shuffle(-2)",
    "d.shuffle(50)",
    "d.map(same).cache().shuffle(100).batch(10)",
    "d.shuffle(100).batch(10).shuffle(2)",
    "d.shuffle(10).shuffle(100)",
    "d.shuffle(100).cache().shuffle(10)",
    "d.batch(5).shuffle(20).batch(4)",
    "d.batch(10).map(same).unbatch().shuffle(100)",
    "d.batch(1).shuffle(100)",
    "d.window(5, 1, 1, True).flat_map(lambda w: w.batch(5)).shuffle(100)",
    "d.repeat(1).shuffle(100)",
    "d.take(1).repeat(50).shuffle(50)",
    "d.take(10).repeat(5).concatenate(e).shuffle(150)",
    "zip(d.take(3).repeat(), e).shuffle(100)",
    "d.take(0).shuffle(5).repeat().cache()",
    "stream.shuffle(2).batch(4)",
    "d.shuffle(md.placeholder(md.int64, [])).batch(md.placeholder(md.int64, []))",
    "d.repeat(md.placeholder(md.int64, [])).shuffle(100)",
    "d.shuffle(100).take(3)",
    "d.shuffle(100).batch(4).take(1)",
    "d.shuffle(100).take(10).cache()",
    "d.shuffle(100, 1).repeat().skip(250).take(1000)",
    "d.shuffle(100).skip(0)",
    f"split(d.shuffle(100, {FIXED}))[0]",
    f"split(d.shuffle(100, {FIXED}))[1].shuffle(10).batch(4)",
    "split(d)[1].shuffle(96).take(1)",
    f"d.shuffle(100, {FIXED}).cache()",
    f"d.shuffle(100, {FIXED}).take(20).batch(10)",
    f"d.shuffle(100, {FIXED}).skip(20).shuffle(80).batch(10).repeat()",
    "split(d.shuffle(100).cache())[1]",
    "d.cache().repeat()",
    "d.repeat(2).cache()",
    "d.repeat().take(500).cache()",
    "zip(d.repeat(), e).cache()",
    "d.shard(4, 0).shuffle(25)",
    "d.shuffle(100, seed=0).shard(4, 0)",
    "d.shuffle(100).shard(1, 0)",
    "files('*.x').interleave(read).shuffle(10).batch(4).repeat()",
    "files('*.x').interleave(read).cache().shuffle(10)",
    "files('*.x').map(same).cache().batch(4)",
    "files('*.x').map(same).shuffle(2).batch(4)",
    "files('*.x', seed=1).shard(2, 0).interleave(read)",
    "files('*.x', shuffle=False).shard(2, 0).shuffle(4)",
    "zip(d, e).shuffle(100)",
    "zip(d.shuffle(100, 1), e.shuffle(100, 1))",
    "zip(d.shuffle(100, 0).map(same), e.shuffle(500, 0))",
    "zip(stream.shuffle(100, 1), e.shuffle(100, 1))",
    "zip(files('*.x', seed=1), files('*.y', seed=1))",
    "zip((s := d.shuffle(100, reshuffle_each_iteration=False)).map(same), s)",
    "zip(d, e.shuffle(100))",
    "zip(d.shuffle(100), md.Dataset.from_tensors(1).repeat())",
    "zip(d.shuffle(100), md.Dataset.range(70).shuffle(70))",
    "zip(pairs.shuffle(100).batch(4), pairs.shuffle(100).batch(4))",
    "d.shuffle(100).concatenate(e.shuffle(100))",
]


@pytest.mark.parametrize("code", SOUND)
def test_a_sound_pipeline_gets_no_advice(code, names):
    assert md.explain(eval(code, names)).advice == []


def test_a_function_made_in_a_loop_gets_advice():
    parts = [Dataset.range(9).filter(lambda x: x % 3 == k) for k in range(3)]  # noqa: B023
    [advice] = md.explain(parts[0]).advice
    assert "`k`" in advice and "k=k" in advice
    assert md.explain(parts[2]).advice == []


@pytest.mark.parametrize(
    ("code", "mended"),
    [
        ("d.repeat(2).unique().shuffle(100)", []),
        ("d.shuffle(100).scan(0, lambda s, x: (s + x, s)).shard(2, 0)", ["shuffle(100, seed=0)"]),
        ("d.shuffle(100).unique().cache()", ["cache().shuffle(10000)"]),
        ("d.batch(10).ignore_errors().shuffle(10)", ["unbatch().shuffle(100).batch(10)"]),
        ("md.Dataset.sample_from_datasets([d.repeat(), e.repeat()]).shuffle(100)", []),
    ],
)
def test_no_stage_is_moved_across_one_that_would_notice(code, mended, names):
    found = md.explain(eval(code, names)).findings
    assert [each.mended.removeprefix("dataset.") for each in found] == mended


def test_a_global_seed_counts_for_shard_but_not_for_zip():
    md.set_seed(1)
    try:
        a, b = Dataset.range(9).shuffle(9), Dataset.range(9).shuffle(9)
    finally:
        md.set_seed(None)
    assert md.explain(a.shard(2, 0)).advice == []
    assert [found.kind for found in md.explain(Dataset.zip(a, b)).findings] == [ZIP]


@pytest.mark.parametrize(
    "code", ["d.repeat(2).batch(10).shuffle(9)", "d.batch(10).repeat(2).shuffle(9)"]
)
def test_two_faults_of_one_shuffle_share_a_line_that_mends_both(code, names):
    explanation = md.explain(eval(code, names))
    [found] = explanation.findings
    assert found.kind == f"{BATCH} and {REPEAT}"
    assert repr(explanation).count(found.mended) == 1
    batches = list(mend(found, names))
    assert blended_epochs(np.concatenate(batches), 100) == []
    assert frozen_batches(batches[:10], batches[10:]) == 0


def test_the_mended_split_cache_and_zip_behave(names):
    def mended(dataset):
        return mend(md.explain(dataset).findings[0], names)

    d, e = names["d"], names["e"]
    parts = split(d.shuffle(100, seed=1))
    assert leaked_ids(*parts, 3) and not leaked_ids(*map(mended, parts), 3)
    cached = d.shuffle(100, seed=1).cache()
    assert list(cached) == list(cached)
    assert len({tuple(epoch) for epoch in [mended(cached)] * 2}) == 2
    torn = Dataset.zip(d.shuffle(100, 1), e.shuffle(100, 2))
    assert any(a != b for a, b in torn) and all(a == b for a, b in mended(torn))
    shards = [mended(d.shuffle(100).shard(3, index)) for index in range(3)]
    assert sorted(itertools.chain(*shards)) == list(range(100))


@pytest.mark.parametrize(
    ("n", "size", "score"), [(10_000, 1_000, "0.052"), (10_000, 100, "0.00059"), (9, 1, "0,")]
)
def test_a_small_buffer_gets_its_predicted_score(n, size, score):
    [advice] = md.explain(Dataset.range(n).shuffle(size)).advice
    assert f"score is {score}" in advice
    assert float(score.strip(",")) == pytest.approx(expected_score(n, size), rel=0.02)


def test_the_advice_on_a_buffer_ends_at_a_score_of_a_half():
    size = smallest_buffer(10**9, 0.5)
    assert md.explain(Dataset.range(10**9).shuffle(size - 1)).advice
    assert not md.explain(Dataset.range(10**9).shuffle(size)).advice


def test_a_lambda_is_written_out_if_its_text_can_be_found(names):
    dataset = Dataset.range(9).batch(3).map(lambda x: x + 1).map(lambda x: x * 2).shuffle(3)
    [found] = md.explain(dataset).findings
    assert found.mended == "dataset.shuffle(9).batch(3).map(lambda x: x + 1).map(lambda x: x * 2)"
    assert sorted(mend(found, names).unbatch()) == list(range(2, 20, 2))
    [found] = md.explain(eval("d.batch(3).map(lambda x: x).shuffle(34)", names)).findings
    assert found.mended.endswith(".map(...)")


CALLS = [
    *["shuffle(100)", "shuffle(3, 1)", f"shuffle(100, {FIXED})", "batch(2)", "repeat(2)"],
    *["repeat()", "cache()", "map(same)", "filter(keep)", "take(60)", "skip(1)", "shard(2, 0)"],
    "prefetch(1)",
]


def with_line_replaced(dataset, found, names):
    """Write the mended line in place of the other, and keep the stages that follow it."""
    stages = dataset.stage.walk()
    start = stages.index(found.inputs["dataset"]) + 1
    written = "".join(f".{stage.call()}" for stage in stages[start:])
    assert f"dataset{written}".startswith(found.written)
    line = f"dataset{written}".replace(found.written, found.mended, 1)
    return eval(line, names | {"dataset": Dataset(found.inputs["dataset"])})


@pytest.mark.parametrize("count", [400, pytest.param(3000, marks=pytest.mark.slow)])
def test_in_random_pipelines_the_mended_line_has_none_of_the_courses_faults(names, count):
    rng, kinds = random.Random(count), set()
    for _ in range(count):
        code = ".".join(["d", *rng.choices(CALLS, k=rng.randint(2, 6))])
        dataset = eval(code, names) if code.count("batch") < 2 else names["d"]
        for found in md.explain(dataset).findings:
            kinds.update(found.kind.split(" and "))
            mended = with_line_replaced(dataset, found, names)
            assert md.explain(mended).advice == [], f"{code}: {mended}"
            assert list(itertools.islice(mended, 1)), f"{code}: {mended}"
            assert faults_in_output(mended) == [], f"{code}: {mended}"
    assert kinds >= {BATCH, REPEAT, SMALL, SPLIT, CACHE, ENDLESS, SHARD}


def faults_in_output(dataset):
    """Ask lesson 08's detectors about the stages before the first repeat, and about the whole."""
    stages = dataset.stage.walk()
    calls = [stage.name for stage in stages]
    if "shuffle" not in calls:
        return []
    repeat = calls.index("repeat") if "repeat" in calls else len(calls)
    n = sum(np.size(element) for element in Dataset(stages[repeat - 1]))
    first, second = (list(itertools.islice(dataset, n)) for _ in range(2))
    found = []
    if "batch" in calls and len(first) > 8 and frozen_batches(first, second) == len(first):
        found += [FROZEN] if n > 20 else []
    is_cut_later = {"skip", "shard", "take"} & set(calls[repeat:])
    if not is_cut_later and blended_epochs(np.hstack(first), n):
        found.append(REPEAT)
    return found
