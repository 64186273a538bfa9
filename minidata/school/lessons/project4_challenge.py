"""Project 4: one open task, and a contract for each of its medals."""

from minidata.datasets import challenge
from minidata.errors import UsageError
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.tasks import Contract, Rng

TITLE = "The challenge"
RULES, TARGETS = "keeps the seven rules", "reaches the medal's three targets"


def _medal(name: str, points: int, hints: tuple[str, str, str]) -> Contract:
    medals = tuple(challenge.MEDALS)
    contract = Contract(
        name,
        (name,),
        f"Your pipeline for {name}. Helpers may be in this cell, or in cells above it.",
        hints,
        covers=medals[medals.index(name) + 1 :],
        may_import=("numpy", "minidata"),
        points=points,
        seconds=30,
    )

    @contract.add(RULES)
    def keeps_the_rules(bench: Bench, rng: Rng) -> None:
        _lawful_attempt(bench, rng, name)

    @contract.add(TARGETS)
    def reaches_the_targets(bench: Bench, rng: Rng) -> None:
        if missed := _lawful_attempt(bench, rng, name).lacks(name):
            fail(" ".join(missed))

    return contract


def _lawful_attempt(bench: Bench, rng: Rng, name: str) -> challenge.Attempt:
    bench.max_steps = None  # In a kit the whole library is the learner's code, and counts.
    bench.begin(challenge=challenge)
    line = f"challenge.attempt({name}, seed={rng.integers(1, 1000)})"
    with bench.reading_a_pipeline():
        try:
            made: challenge.Attempt = bench.value(line)
        except UsageError as error:
            fail(str(error))
    if made.faults:
        fail(" ".join(made.faults))
    return made


bronze = _medal(
    "bronze",
    4,
    (
        "Take one rule at a time. First write a generator that gives the usable examples of one "
        "shard. Which labels does a shard hold? So how many shards must a batch come from?",
        "Lesson 17 mixes sorted shards with little memory: shuffle the shards, interleave several, "
        "and add a small buffer. An open shard holds all that you have read of it, so read little "
        "at a time. Catch `DataLossError` for each record, and not for a whole shard.",
        "The generator reads one record a request, parses it, and leaves out damaged ones and test "
        "ids. Wrap it in `from_generator`, with `output_signature=challenge.EXAMPLE`. Then: the "
        "shards' numbers, `shuffle`, `interleave` of 10 or more, `shuffle` of about 100, `batch`, "
        "`repeat`. Give both shuffles a seed.",
    ),
)
silver = _medal(
    "silver",
    3,
    (
        "Work out the clock of your bronze pipeline. How much of it is requests, and how much is "
        "records? Which of the two can you change?",
        "Read several records with each request. That takes memory in every open shard. So decide "
        "what the memory is best used for: open shards, long reads, or the shuffle buffer.",
        "With all 30 shards open, every batch sees every label, so a small buffer is enough. Spend "
        "the rest of the memory on reads: try 5 or 6 records a request.",
    ),
)
gold = _medal(
    "gold",
    3,
    (
        "Long reads are fast, many open shards mix well, and there is no room for both. What makes "
        "many open shards necessary? Is there anything about this disk that you have not used?",
        "There are at least two ways. One: random shards often hold the same label, but you know "
        "how the data is sorted, and can choose which are open together. Two: the order on the "
        "disk is the trouble, the disk can write, and four epochs share the cost of a new order.",
        "One: make ten streams of three neighbouring shards each, read 20 records a request, "
        "shuffle each read, and take from the streams in turn. Two: read three shards, shuffle "
        "them, and divide them among twelve spare shards, with one write for each. Do that ten "
        "times. In each epoch, read one whole spare shard at a time, and shuffle it.",
    ),
)
