import minidata as md
from minidata.pipeline import philox, seeds


def order():
    return list(md.Dataset.range(10).shuffle(10))


def test_the_stream_runs_on_across_its_blocks():
    rng = philox.Philox(87654321, 42)
    words = [rng.integers(2**32) for _ in range(40_000)]
    assert words[:4] == [2985944072, 4132877644, 929418493, 249609589]
    assert words == philox.philox_words(87654321, 42, 0, 10_000).tolist()


def test_seeded_puts_the_outer_seed_back():
    with seeds.seeded(7):
        assert order() == [8, 9, 2, 3, 1, 5, 4, 6, 7, 0]
        with seeds.seeded(1):
            order()
        with seeds.seeded(None):
            assert order() == [4, 7, 1, 5, 3, 0, 6, 2, 8, 9]
    assert md.Dataset.range(1).shuffle(1).stage.arguments["seed"] is None
