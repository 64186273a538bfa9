"""Stage 7: all the methods together."""

from collections.abc import Callable

from minidata.school.checks import chains
from minidata.school.checks.bench import Bench
from minidata.school.checks.differences import difference
from minidata.school.checks.expectations import Failure, fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng

own_pipelines = Contract(
    "own_pipelines",
    ("Dataset",),
    asks="Stage 7: a pipeline of your own, on your class. Fixes can go here too.",
    covers=(
        *("own_passes", "own_chaining", "own_slices"),
        *("own_iterator", "own_batches", "own_shuffle"),
    ),
    seconds=15,
    hints=(
        "Each method works after `range`. What does yours assume about its parent, or about an "
        "element, that is true only there?",
        "Paste the failing chain into a cell. Take calls off its end until it is right: the last "
        "one that you took off is the place to look.",
        "A method may do one thing with its parent: loop over it, as often as it likes. It cannot "
        "know its length or index it. An element may be an array, so never test one with `if`, "
        "`==` or `in`. And every method returns a dataset that has all the methods.",
    ),
)
CHAINS = 40


def _in_order(bench: Bench, chain: chains.Chain) -> None:
    due = chains.due(chain)
    bench.begin(f"dataset = {chains.text(chain)}")
    bench.expect("list(dataset)", due)
    bench.expect("list(dataset)", due, promise="The first pass was right.")


def _in_any_order(bench: Bench, chain: chains.Chain) -> None:
    due = chains.due(chain) or []
    bench.begin(f"dataset = {chains.text(chain)}")
    for _ in range(2):
        got = bench.value("list(dataset)")
        if difference(sorted(got, key=chains.values), sorted(due, key=chains.values)):
            fail("Any order is right, but these are other elements.", expected=due, got=got)


def _try(bench: Bench, test: Callable[[Bench, chains.Chain], None], chain: chains.Chain) -> None:
    """Test a chain. If it fails, fail with the shortest one that does."""

    def fails(chain: chains.Chain) -> bool:
        try:
            test(bench, chain)
        except (Failure, Exception):
            return True
        return False

    if fails(chain):
        test(bench, chains.shortest(chain, fails))
        test(bench, chain)  # A fault that comes and goes.
        fail("This chain failed once, and then passed. Does something last from pass to pass?")


@own_pipelines.add("gives what minidata gives, for random chains")
def agrees(bench: Bench, rng: Rng) -> None:
    for _ in range(CHAINS):
        _try(bench, _in_order, chains.random_chain(rng))


@own_pipelines.add("gives the same elements as minidata, for random chains with a shuffle")
def agrees_when_shuffled(bench: Bench, rng: Rng) -> None:
    for _ in range(CHAINS // 2):
        _try(bench, _in_any_order, chains.random_chain(rng, shuffled=True))


@own_pipelines.add("lets every method follow every other")
def all_pairs(bench: Bench, rng: Rng) -> None:
    calls = (
        *("map(lambda x: x + 1)", "filter(lambda x: True)", "take(3)", "skip(1)"),
        *("batch(2)", "repeat(2)", "shuffle(1, seed=0)"),
    )
    for first in calls:
        for second in calls:
            _try(bench, _in_order, ("range(4)", first, second))
    for call in calls:
        chain = "from_tensor_slices(np.arange(4))", call
        _try(bench, _in_order, chain)
        bench.begin(f"iterator = {chains.text(chain)}.make_one_shot_iterator()")
        bench.expect("[iterator.get_next(), iterator.get_next()]", (chains.due(chain) or [])[:2])


@own_pipelines.add("works on an input that has no end, or that becomes empty")
def copes_with_any_input(bench: Bench, rng: Rng) -> None:
    for call in "map(lambda x: x + 1)", "filter(lambda x: x > 0)", "skip(4)", "batch(2)":
        bench.begin()
        chain = "range(3)", "repeat()", call, "take(2)"
        bench.expect(f"list({chains.text(chain)})", chains.due(chain))
    bench.begin()
    bench.expect("len(list(Dataset.range(3).repeat().shuffle(5, seed=0).take(9)))", 9)
    bench.begin("answers = iter([True, True, True])")
    bench.run("three = Dataset.range(2).filter(lambda x: next(answers, False))")
    bench.note("# Its first pass has two elements, its second has one, and its third has none.")
    bench.expect("list(three.repeat())", [0, 1, 0])


@own_pipelines.add("gives each epoch an order of its own, and a fixed split does not leak")
def trains_rightly(bench: Bench, rng: Rng) -> None:
    seed = rng.integers(1000)
    bench.begin(f"batches = Dataset.range(30).shuffle(30, seed={seed}).batch(30).repeat(6)")
    epochs = bench.value("[batch.tolist() for batch in batches]")
    if len(set(map(tuple, epochs))) <= 3 or any(sorted(e) != list(range(30)) for e in epochs):
        cause = "Each epoch must hold every element once, in a new order."
        fail(cause, expected=Words("six different orders of 0 to 29"), got=epochs)
    shuffle = f"shuffle(10, seed={seed}, reshuffle_each_iteration=False)"
    bench.begin(
        f"fixed = Dataset.range(10).{shuffle}", "test, train = fixed.take(3), fixed.skip(3)"
    )
    bench.expect("sorted([*test, *train])", list(range(10)), promise="Both cut the same order.")
