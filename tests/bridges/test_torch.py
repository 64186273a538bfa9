"""The real `DataLoader`. One program runs every case, since PyTorch is slow to load."""

import pytest

import minidata as md
from minidata.bridges import to_torch
from tests import needs
from tests.bridges.frameworks import results

PROGRAM = """
import json, os
import numpy as np
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
import minidata as md
from minidata.bridges import to_torch

def logged(x):
    with open("calls", "a") as file:
        print(int(x), file=file)
    return np.int64(int(x))

def arrays(seed=None):
    return md.Dataset.from_tensor_slices(np.arange(40)).map(logged).shuffle(40, seed).batch(6)

def files():
    lines = md.Dataset.list_files("*.txt").interleave(lambda name: md.TextLineDataset(name), 2)
    return lines.map(logged).filter(lambda x: x >= 0).shuffle(9).batch(6).prefetch(1)

class ByHand(IterableDataset):
    def __init__(self, seed):
        self.dataset = md.Dataset.range(40).shuffle(40, seed)

    def __iter__(self):
        worker = get_worker_info()
        return iter(self.dataset.shard(worker.num_workers, worker.id).map(logged).batch(6))

def epochs(source, count=3, workers=2, method="fork", **options):
    open("calls", "w").close()
    options["multiprocessing_context"] = method if workers else None
    loader = DataLoader(source, None, num_workers=workers, **options)
    rows = [[row for batch in loader for row in batch.tolist()] for _ in range(count)]
    return {"rows": rows, "calls": sorted(map(int, open("calls")))}

if __name__ == "__main__":
    for number in range(4):
        with open(f"{number}.txt", "w") as file:
            print(*range(10 * number, 10 * number + 10), sep="\\n", file=file)
    found = {
        "no workers": epochs(to_torch(arrays()), workers=0),
        "forked": epochs(to_torch(arrays()), workers=3),
        "forked, files": epochs(to_torch(files())),
        "persistent": epochs(to_torch(files()), persistent_workers=True),
        "spawned": epochs(to_torch(files()), 2, method="spawn"),
        "seeded": epochs(to_torch(arrays(7))),
        "seeded again": epochs(to_torch(arrays(7)), workers=3, persistent_workers=True),
        "by hand": epochs(ByHand(None)),
        "by hand, seeded": epochs(ByHand(7)),
    }
    os.environ["WORLD_SIZE"] = "2"
    found["a rank"] = epochs(ByHand(7))
    source = to_torch(arrays())
    next(iter(DataLoader(source, None, num_workers=3, multiprocessing_context="fork")))
    found["after a look"] = epochs(source)
    rows = to_torch(md.Dataset.from_tensor_slices({"x": np.eye(5), "name": list("abcde")}))
    batch = next(iter(DataLoader(rows, batch_size=4)))
    found["collated"] = [list(batch["x"].shape), len(batch["name"]), len(DataLoader(rows, 4))]
    print(json.dumps(found))
"""
CASES = (
    *("no workers", "forked", "forked, files", "persistent", "spawned", "seeded", "after a look"),
    *("by hand", "by hand, seeded"),
)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return results(needs.torch(), PROGRAM, tmp_path_factory.mktemp("torch"))


@pytest.mark.torch
@pytest.mark.slow
class TestWithPyTorch:
    @pytest.mark.parametrize("case", CASES)
    def test_each_row_is_made_and_given_once_an_epoch_in_a_new_order(self, case, found):
        epochs = found[case]["rows"]
        assert [sorted(rows) for rows in epochs] == [list(range(40))] * len(epochs)
        assert len(set(map(tuple, epochs))) == len(epochs) > 1
        assert found[case]["calls"] == sorted(list(range(40)) * len(epochs))

    def test_a_seed_settles_every_epoch_for_any_number_of_workers(self, found):
        assert found["seeded"]["rows"] == found["seeded again"]["rows"]
        assert found["seeded"]["rows"][0] == list(md.Dataset.range(40).shuffle(40, 7))

    def test_the_ranks_of_a_distributed_run_keep_their_seeded_order(self, found):
        first, *others = found["a rank"]["rows"]
        assert others == [first, first]

    def test_the_loader_can_do_the_batching(self, found):
        assert found["collated"] == [[4, 5], 4, 2]


def test_only_a_dataset_is_taken():
    with pytest.raises(TypeError, match="to_torch takes minidata's datasets, got a list"):
        to_torch([1])
