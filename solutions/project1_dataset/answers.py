"""Right designs unlike the provided one, and students' slips, as edits of the provided code."""

from functools import partial
from pathlib import Path

from minidata.school import catalogue
from tests.school.lessons.designs import right_text, unmutated, wrong_cell, wrong_edit
from tests.school.lessons.samples import equivalent

for path in sorted(Path(__file__).with_name("designs").glob("*.py")):
    text = path.read_text(encoding="utf-8")
    right_text(catalogue.contracts("project1_dataset"), path.stem, text)
unmutated("own_pipelines", because="Its cell adds nothing to the class.")

RANGE = "Dataset(lambda: iter(range(stop)))"
COUNTS = "counts from 0 up to `stop`, without `stop`"
AGAIN = "starts again in each pass"
passes = partial(wrong_edit, "own_passes")
passes(
    "keeps an iterator",
    ("self._start = start", "self._elements = start()"),
    ("return self._start()", "return self._elements"),
    fails=AGAIN,
    says="The second pass is empty",
)
passes(
    "no self in init", ("self._start = s", "_start = s"), fails=COUNTS, says="`self._start = ...`"
)
passes("one underscore", ("__init__", "_init_"), fails=COUNTS, says="two underscores")
passes("counts to stop", ("range(stop)))", "range(stop + 1)))"), fails=COUNTS, says="`stop` itself")
passes(
    "counts from 1", ("range(stop)))", "range(1, stop + 1)))"), fails=COUNTS, says="one too high"
)
passes(
    "no staticmethod",
    ("    @staticmethod\n    def range(", "    def range(self, "),
    fails=COUNTS,
    says="`@staticmethod`",
)
passes(
    "no return in range", (f"return {RANGE}", RANGE), fails=COUNTS, says="Is a `return` missing?"
)
passes(
    "no return in iter",
    ("return self._start()", "self._start()"),
    fails=COUNTS,
    says="`__iter__` gave nothing",
)
passes(
    "iter gives a range",
    ("iter(range(stop))", "range(stop)"),
    fails=COUNTS,
    says="of type `range`",
)
passes("misspelt iter", ("__iter__", "_iter_"), fails=COUNTS, says="needs an `__iter__` method")
passes(
    "start on the class",
    ("self._start = start", "Dataset._start = staticmethod(start)"),
    fails="keeps two datasets apart",
    says="kept on the class",
)
wrong_cell(
    "own_passes",
    "is its own iterator",
    """
    class Dataset:
        @staticmethod
        def range(stop):
            dataset = Dataset()
            dataset.stop = stop
            return dataset

        def __iter__(self):
            self.position = -1
            return self

        def __next__(self):
            self.position += 1
            if self.position >= self.stop:
                raise StopIteration
            return self.position
    """,
    fails="gives each pass a position of its own",
    says="share one position",
)
OWN = "is your own work"
wrong_cell(
    "own_passes", "imports ours", "from minidata import Dataset", fails=OWN, says="uses `minidata`"
)
wrong_cell(
    "own_passes",
    "inherits ours",
    "import minidata as md\nclass Dataset(md.Dataset): pass",
    fails=OWN,
    says="uses `minidata`",
)
passes(
    "imports inside",
    (f"return {RANGE}", "import minidata\n        return minidata.Dataset.range(stop)"),
    fails=OWN,
    says="Your `Dataset.range` uses `minidata`",
)
passes(
    "imports by name",
    (RANGE, "__import__('minidata').Dataset.range(stop)"),
    fails=COUNTS,
    says="This calls minidata",
)

MAP = "Dataset(lambda: (call(function, element) for element in self))"
TAKE = "Dataset(lambda: islice(self, count))"
FILTERS = "`filter` keeps the elements for which the predicate is true"
TAKES = "`take` gives the first elements, and `skip` the rest"
LAZY, LITTLE = "runs nothing until an element is asked for", "reads no further than it must"
UNPACKS = "unpacks a tuple into arguments, and nothing else"
chaining = partial(wrong_edit, "own_chaining")
chaining(
    "map gives a generator",
    (MAP, "(call(function, element) for element in self)"),
    fails="lets the calls chain, in the order written",
    says="gave a `generator`, which has no `map`",
)
chaining(
    "map runs at once",
    (
        f"return {MAP}",
        "xs = [call(function, x) for x in self]\n        return Dataset(lambda: iter(xs))",
    ),
    fails=LAZY,
    says="while the chain was being built",
)
chaining(
    "map runs at iter",
    (MAP, "Dataset(lambda: iter([call(function, x) for x in self]))"),
    fails=LAZY,
    says="`iter` read elements",
)
chaining(
    "take keeps an iterator",
    (f"return {TAKE}", "some = islice(self, count)\n        return Dataset(lambda: some)"),
    fails=AGAIN,
    says="The second pass is empty",
)
chaining(
    "take changes self",
    (
        f"return {TAKE}",
        "s = self._start\n        self._start = lambda: islice(s(), count)\n        return self",
    ),
    fails="leaves the parent as it was",
    says="returned `self`",
)
chaining(
    "take reads one more",
    (TAKE, "Dataset(lambda: (x for x, _ in zip(self, range(count))))"),
    fails=LITTLE,
    says="read further than it needed",
)
chaining(
    "take reads all",
    (TAKE, "Dataset(lambda: (x for n, x in enumerate(self) if n < count))"),
    fails=LITTLE,
    says="The whole input was read",
)
chaining(
    "take gives one more",
    ("islice(self, count))", "islice(self, count + 1))"),
    fails=TAKES,
    says="1 element after the expected end",
)
chaining(
    "skip drops one more",
    ("count, None", "count + 1, None"),
    fails=TAKES,
    says="The start is missing",
)
chaining(
    "filter gives answers",
    ("(element for element in self if", "(True for element in self if"),
    fails=FILTERS,
    says="the predicate's answers",
)
chaining(
    "filter is True",
    ("call(predicate, element))", "call(predicate, element) is True)"),
    fails=FILTERS,
    says="NumPy's `True`",
)
chaining(
    "filter never unpacks",
    ("call(predicate, element)", "predicate(element)"),
    fails=UNPACKS,
    says="Call `function(*element)`",
)
chaining(
    "unpacks any sequence",
    ("isinstance(element, tuple)", "hasattr(element, '__len__')"),
    fails=UNPACKS,
    says="it is not a tuple",
)
chaining("skip is missing", ("def skip(", "def drop("), fails=TAKES, says="has no `skip`")

NEST = "cuts each array of a tuple or a dict, and keeps the structure"
UNEQUAL = "raises `ValueError` at the call if the lengths differ"
slices = partial(wrong_edit, "own_slices")
slices(
    "gives views",
    ("copy(array[index])", "array[index]"),
    fails="lets no change to an element reach a later pass",
    says="is a view",
)
slices(
    "gives lists",
    ("copy(array[index])", "array[index].tolist()"),
    fails="cuts an array along its first axis",
    says="a list, where an array is expected",
)
slices(
    "tuples become lists",
    ("return tuple(map_structure", "return list(map_structure"),
    fails=NEST,
    says="a list, where a tuple is expected",
)
slices(
    "uses the shortest",
    ("{len(array) for array in leaves(data)}", "{min(map(len, leaves(data)))}"),
    fails=UNEQUAL,
    says="The call raised nothing",
)
slices(
    "asserts",
    ("raise ValueError(", "raise AssertionError("),
    fails=UNEQUAL,
    says="`AssertionError` where `ValueError` is expected",
)
slices(
    "one level only",
    ("{key: map_structure(function, *(nest[key] for nest in nests))", "{key: function(first[key])"),
    fails="cuts nests of any depth",
    says="an array, where a tuple is expected",
)

ENDS = "raises `OutOfRangeError` at the end, and every time after it"
iterator = partial(wrong_edit, "own_iterator")
iterator(
    "starts anew each time",
    ("= iter(elements)", "= elements"),
    ("next(self._elements)", "next(iter(self._elements))"),
    fails="gives one element for each `get_next()`",
    says="Every call started a new pass",
)
iterator(
    "lets StopIteration out",
    ("except StopIteration", "except KeyError"),
    fails=ENDS,
    says="`StopIteration` where `OutOfRangeError` is expected",
)
iterator(
    "returns the error",
    ('raise OutOfRangeError("The pass has ended.") from None', "return OutOfRangeError()"),
    fails=ENDS,
    says="It must `raise`",
)
iterator(
    "catches everything",
    ("except StopIteration", "except Exception"),
    fails="does not hide another error as the end",
    says="Catch only `StopIteration`",
)
iterator(
    "reads all first",
    ("= iter(elements)", "= iter(list(elements))"),
    fails="reads an element only when it is asked for",
    says="The whole input was read",
)

STACKS = "`batch` stacks consecutive elements into arrays"
REMAINDER = "`batch` keeps a short last batch, unless `drop_remainder` is set"
LEAVES = "`batch` stacks each leaf, and keeps the structure"
batches = partial(wrong_edit, "own_batches")
batches(
    "gives lists", ("np.stack(values)", "list(values)"), fails=STACKS, says="The batches are lists"
)
batches(
    "never starts one pass",
    ("source = iter(elements)", "source = elements"),
    fails=STACKS,
    says="never ends",
)
batches("always drops", (" or not drop_remainder", ""), fails=REMAINDER, says="never came out")
batches("never drops", ("not drop_remainder", "True"), fails=REMAINDER, says="must be dropped")
batches(
    "stacks tuples",
    ("map_structure(stack, *group)", "np.array(group)"),
    fails=LEAVES,
    says="one tuple of arrays",
)
batches("joins rows", ("np.stack(values)", "np.hstack(values)"), fails=LEAVES, says="end to end")
batches(
    "repeats an iterator",
    ("repeated(self, count)", "repeated(iter(self), count)"),
    fails="`repeat(count)` gives `count` passes",
    says="Only the first pass came",
)
batches(
    "0 is for ever",
    ("if count is None else", "if not count else"),
    fails="`repeat(0)` gives nothing, and `repeat()` has no end",
    says="`not 0` is true",
)
batches(
    "spins when empty",
    ("if is_empty and count is None", "if False"),
    fails="`repeat()` ends when a pass is empty",
    says="must stop after a pass",
)
batches(
    "keeps the elements",
    ("repeated(self, count)", "repeated(list(self), count)"),
    fails="`repeat` runs its parent again in each epoch",
    says="The parent ran once",
)

ONCE, NEW = "gives every element once", "gives a new order in each pass"
SEEDED = "gives the same series of orders for the same seed, even 0"
LAW = "makes every order that the buffer allows equally likely"
PICK = "rng.randrange(len(buffer))"
LOOP = "    while buffer:\n"
shuffle = partial(wrong_edit, "own_shuffle")
shuffle(
    "never drains",
    (LOOP, "    while len(buffer) == buffer_size:\n"),
    fails=ONCE,
    says="never came out",
)
shuffle(
    "picks past the end",
    (PICK, "rng.randint(0, len(buffer))"),
    fails=ONCE,
    says="An index is past the end",
)
shuffle(
    "reads everything",
    ("list(islice(source, buffer_size))", "list(source)"),
    fails="reads nothing early, and then one buffer ahead",
    says="The whole input was read",
)
shuffle(
    "works in blocks",
    ("buffer.extend(islice(source, 1))", "buffer = buffer or list(islice(source, buffer_size))"),
    fails="reads nothing early, and then one buffer ahead",
    says="must have read 4 elements",
)
shuffle(
    "one seed for all passes",
    ("Random(pass_seed)", "Random(seed)"),
    fails=NEW,
    says="repeat one another",
)
shuffle(
    "0 is no seed",
    ("Random(seed)", "Random(seed or None)"),
    fails=SEEDED,
    says="`if seed` is false for 0",
)
shuffle(
    "ignores the seed",
    ("Random(seed)", "Random()"),
    fails=SEEDED,
    says="differ from their first pass",
)
shuffle(
    "None is 0",
    ("Random(seed)", "Random(seed or 0)"),
    fails="gives other orders for another seed, or for none",
    says="`None` must mean a fresh seed",
)
shuffle(
    "stands still only with a seed",
    ("else fixed_seed", "else seed"),
    fails="keeps one order if `reshuffle_each_iteration` is false",
    says="with none it does not",
)
shuffle(
    "seeds the whole program",
    ("from random import Random", "import random\nfrom random import Random"),
    (
        "return shuffled(self, buffer_size, Random(pass_seed))",
        "random.seed(pass_seed)\n            return shuffled(self, buffer_size, random)",
    ),
    fails="shares nothing with its parent, another pass or another dataset",
    says="the whole program shares",
)
shuffle(
    "never picks the newest",
    (PICK, "rng.randrange(max(1, len(buffer) - 1))"),
    fails=LAW,
    says="more often than others",
)
shuffle(
    "drains in order",
    (PICK, f"{PICK} if len(buffer) == buffer_size else 0"),
    fails=LAW,
    says="more often than others",
)
shuffle(
    "rounds its pick",
    (PICK, "round(rng.random() * (len(buffer) - 1))"),
    fails=LAW,
    says="more often than others",
)
shuffle(
    "picks with one byte",
    (PICK, "rng.randrange(len(buffer)) % 256"),
    fails="picks evenly from a buffer of any size",
    says="from each quarter",
)

CHAINS = "gives what minidata gives, for random chains"
pipelines = partial(wrong_edit, "own_pipelines")
pipelines(
    "tests an element's truth",
    (
        "(element for element in self if call",
        "(element for element in self if element != None and call",
    ),
    fails=CHAINS,
    says="truth value of an array",
)
pipelines(
    "batches rows flat",
    ("np.stack(values)", "np.stack(values) if np.ndim(values[0]) < 2 else np.vstack(values)"),
    fails=CHAINS,
    says=".batch(1)",
)
pipelines(
    "slices are a plain list",
    (
        "Dataset(lambda: (row(data, index) for index in range(length)))",
        "[row(data, index) for index in range(length)]",
    ),
    fails=CHAINS,
    says="gave a `list`",
)
pipelines(
    "asks only the first pass",
    ("        is_empty = True\n", ""),
    ("    for _ in itertools.count()", "    is_empty = True\n    for _ in itertools.count()"),
    fails="works on an input that has no end, or that becomes empty",
    says="still running after",
)

wrong_edit(
    "own_chaining",
    "forgets to extend",
    ("@tutor.extend\n", ""),
    fails="`map` gives the function's result for each element",
    says="Is `@tutor.extend` missing",
)
wrong_edit(
    "own_iterator",
    "an error that is no exception",
    ("OutOfRangeError(Exception)", "OutOfRangeError"),
    fails="raises `OutOfRangeError` at the end, and every time after it",
    says="Only an exception can be raised",
)

equivalent("own_slices", "0 -> -1", "True -> False", because="All the nests have one structure.")
equivalent(
    "own_slices",
    "if len(lengths) != 1: -> if False:",
    "if len(lengths) != 1: -> pass",
    "raise ValueError(f'The arrays must have one length, not {sorted(lengths)}.') -> pass",
    because="The next line then raises `ValueError`, with a worse message.",
)
equivalent(
    "own_batches",
    "is_empty and count is None -> is_empty",
    because="The contract does not say what follows an empty pass when there is a count.",
)
for stage, name, size, bound in (
    ("own_batches", "batch", "size", "1 -> 0"),
    ("own_shuffle", "buffer", "buffer_size", "1 -> 0 (#4)"),
):
    equivalent(
        stage,
        bound,
        f"if {size} < 1: -> if False:",
        f"if {size} < 1: -> pass",
        f"raise ValueError(f'The {name} size must be at least 1, not {{{size}}}.') -> pass",
        because="The contract does not ask for arguments to be checked.",
    )
