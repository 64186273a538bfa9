import functools

import numpy as np

from minidata.elements.conversion import to_tensor
from minidata.elements.signatures import check_fits
from minidata.elements.specs import shapes_agree
from minidata.elements.tensors import shape_of
from minidata.errors import InvalidArgumentError
from minidata.tf1.iterators import checked_feed, find_iterator, start_pass
from minidata.tf1.placeholder_search import find_placeholders
from tests.school.lessons.designs import right_text, wrong_edits
from tests.school.lessons.samples import equivalent, right, wrong

OWN = "returns its own value, as a tensor of its dtype"
SHAPES = "takes exactly the shapes that agree with its own"


def fitted(self, value):
    tensor = to_tensor(value, self.dtype)
    if shapes_agree(self.shape, shape_of(tensor)):
        return tensor
    raise ValueError("wrong shape")


@right("read_feed")
def asks_forgiveness(self, feed_dict):
    try:
        return fitted(self, feed_dict[self])
    except KeyError:
        raise InvalidArgumentError("not fed") from None


@right("read_feed")
def searches_and_compares_by_hand(self, feed_dict):
    for key, value in feed_dict.items():
        if key is self:
            tensor = to_tensor(value, self.dtype)
            if self.shape is not None:
                for declared, size in zip(self.shape, np.shape(tensor), strict=True):
                    if declared not in (None, size):
                        raise ValueError("wrong size")
            return tensor
    raise InvalidArgumentError("not fed")


@wrong("read_feed", fails=OWN, says="to_tensor(value, self.dtype)")
def forgets_the_dtype(self, feed_dict):
    return to_tensor(feed_dict[self])


@wrong("read_feed", fails=OWN, says="Look up `self`")
def takes_the_first_value(self, feed_dict):
    return to_tensor(next(iter(feed_dict.values())), self.dtype)


@wrong("read_feed", fails="raises InvalidArgumentError when it is not fed", says="not a key")
def falls_back_on_zero(self, feed_dict):
    return fitted(self, feed_dict.get(self, 0))


@wrong("read_feed", fails=SHAPES, says="stands for any size")
def compares_shapes_for_equality(self, feed_dict):
    tensor = asks_forgiveness(self, feed_dict)
    if self.shape is not None and tuple(self.shape) != shape_of(tensor):
        raise ValueError("wrong shape")
    return tensor


@wrong("read_feed", fails=SHAPES, says="another shape")
def takes_any_shape(self, feed_dict):
    if self not in feed_dict:
        raise InvalidArgumentError("not fed")
    return to_tensor(feed_dict[self], self.dtype)


@wrong("read_feed", fails="leaves feed_dict unchanged", says="was changed")
def stores_the_tensor(self, feed_dict):
    feed_dict[self] = asks_forgiveness(self, feed_dict)
    return feed_dict[self]


STARTS = "starts the dataset from its beginning, every time"
REFUSES = "refuses a bad feed at once, and keeps the old pass"


@right("restart")
def unites_two_sets(self, dataset, feed_dict):
    wanted = set(find_placeholders(dataset)) | set(feed_dict)
    self.elements = start_pass(dataset, {p: p.read_feed(feed_dict) for p in wanted})


@right("restart")
def puts_the_old_pass_back(self, dataset, feed_dict):
    old, self.elements = self.elements, None
    try:
        feed = {key: key.read_feed(feed_dict) for key in feed_dict}
        for needed in find_placeholders(dataset):
            needed.read_feed(feed_dict)
        self.elements = start_pass(dataset, feed)
    except Exception:
        self.elements = old
        raise
    return self


@wrong("restart", fails=STARTS, says="Each call starts a new pass")
def starts_only_once(self, dataset, feed_dict):
    if self.elements is None:
        unites_two_sets(self, dataset, feed_dict)


@wrong("restart", fails=STARTS, says="Store the new one")
def returns_the_pass(self, dataset, feed_dict):
    return start_pass(dataset, feed_dict)


@wrong(
    "restart", fails="feeds each placeholder its converted value", says="what `read_feed` returns"
)
def feeds_raw_values(self, dataset, feed_dict):
    self.elements = start_pass(dataset, feed_dict)


@wrong("restart", fails="also feeds the keys that find_placeholders misses", says="every key")
def feeds_only_those_found(self, dataset, feed_dict):
    feed = {p: p.read_feed(feed_dict) for p in find_placeholders(dataset)}
    self.elements = start_pass(dataset, feed)


@wrong("restart", fails=REFUSES, says="for all of `find_placeholders")
def feeds_only_those_given(self, dataset, feed_dict):
    self.elements = start_pass(dataset, {p: p.read_feed(feed_dict) for p in feed_dict})


@wrong("restart", fails=REFUSES, says="old pass was lost")
def clears_first(self, dataset, feed_dict):
    self.elements = None
    unites_two_sets(self, dataset, feed_dict)


SWITCHES = "returns a function that starts its own dataset, at every call"


@right("make_initializer")
def returns_a_lambda(self, dataset):
    check_fits(self.element_spec, dataset.element_spec)
    return lambda feed_dict=None: self.restart(dataset, checked_feed(feed_dict))


def point(iterator, dataset, feed_dict=None):
    iterator.restart(dataset, checked_feed(feed_dict))


@right("make_initializer")
def returns_a_partial(self, dataset):
    check_fits(self.element_spec, dataset.element_spec)
    return functools.partial(point, self, dataset)


@wrong("make_initializer", fails=SWITCHES, says="do not keep that on `self`")
def keeps_the_dataset_on_self(self, dataset):
    self.chosen = dataset
    return lambda feed_dict=None: point(self, self.chosen, feed_dict)


@wrong(
    "make_initializer",
    fails="does not move the iterator until that function is called",
    says="started already",
)
def starts_at_once(self, dataset):
    point(self, dataset)
    return returns_a_lambda(self, dataset)


@wrong(
    "make_initializer",
    fails="passes on the feed_dict that the function is given",
    says="feed_dict=None",
)
def takes_no_feed(self, dataset):
    return lambda: point(self, dataset)


@wrong("make_initializer", fails="refuses a dataset of another kind at once", says="outside")
def checks_too_late(self, dataset):
    return lambda feed_dict=None: returns_a_lambda(self, dataset)(feed_dict)


KIND = "raises InvalidArgumentError for an iterator of another kind"


def named(self, feed_dict):
    if iterator := find_iterator(self.handle.read_feed(feed_dict)):
        return iterator
    raise InvalidArgumentError("no such handle")


@right("choose_iterator")
def catches_each_error(self, feed_dict):
    iterator = named(self, feed_dict)
    try:
        check_fits(self.element_spec, iterator.element_spec)
    except TypeError as error:
        raise InvalidArgumentError("another type") from error
    except ValueError as error:
        raise InvalidArgumentError("another structure") from error
    else:
        return iterator


@right("choose_iterator")
def raises_in_one_place(self, feed_dict):
    def fits(iterator):
        try:
            return check_fits(self.element_spec, iterator.element_spec) is None
        except Exception:
            return False

    found = find_iterator(self.handle.read_feed(feed_dict))
    if found is None or not fits(found):
        raise InvalidArgumentError("cannot read from this handle")
    return found


@wrong("choose_iterator", fails="returns the iterator whose handle is fed", says="at every call")
def remembers_the_first(self, feed_dict):
    self.chosen = getattr(self, "chosen", None) or named(self, feed_dict)
    return self.chosen


@wrong("choose_iterator", fails="neither moves nor restarts it", says="Do not read or initialise")
def initialises_it(self, feed_dict):
    iterator = catches_each_error(self, feed_dict)
    iterator.elements = start_pass(iterator.dataset, {})
    return iterator


@wrong(
    "choose_iterator",
    fails="raises InvalidArgumentError when no iterator is named",
    says="gives `None`",
)
def falls_back_on_itself(self, feed_dict):
    return find_iterator(self.handle.read_feed(feed_dict)) or self


@wrong("choose_iterator", fails=KIND, says="`check_fits` tests that")
def does_not_check(self, feed_dict):
    return named(self, feed_dict)


@wrong("choose_iterator", fails=KIND, says="Catch both")
def lets_the_type_error_out(self, feed_dict):
    iterator = named(self, feed_dict)
    check_fits(self.element_spec, iterator.element_spec)
    return iterator


equivalent(
    "read_feed",
    "shapes_agree(self.shape, shape_of(tensor)) -> shapes_agree(shape_of(tensor), self.shape)",
    because="Agreement of shapes is symmetric.",
)
equivalent(
    "choose_iterator",
    "check_fits(self.element_spec, iterator.element_spec)"
    " -> check_fits(iterator.element_spec, self.element_spec)",
    because="The same specs are refused, and the contract leaves the message open.",
)


STARTS = "returns a function that starts its own dataset, at every call"


@wrong("make_initializer", fails=STARTS, says="no parentheses")
def returns_what_the_call_gives(self, dataset):
    def start(feed_dict=None):
        self.restart(dataset, checked_feed(feed_dict))

    return start()


@wrong("make_initializer", fails=STARTS, says="`feed_dict=None`")
def demands_a_feed(self, dataset):
    return lambda feed_dict: self.restart(dataset, checked_feed(feed_dict))


@wrong("choose_iterator", fails="returns the iterator whose handle is fed", says="returns `None`")
def tests_what_check_fits_returns(self, feed_dict):
    iterator = named(self, feed_dict)
    if not check_fits(self.element_spec, iterator.element_spec):
        raise InvalidArgumentError("does not fit")
    return iterator


right_text(
    ["switch_rounds"],
    "with islice",
    """
    from itertools import islice
    def switch_rounds(iterator, use_train, use_validation, rounds, steps):
        reads, parts = [], [("train", use_train, steps), ("validation", use_validation, None)]
        for kind, use, count in parts * rounds:
            use()
            reads += [(kind, batch) for batch in islice(iterator, count)]
        return reads
    """,
)
right_text(
    ["switch_rounds"],
    "by recursion",
    """
    def switch_rounds(it, train, validate, rounds, steps):
        if rounds == 0:
            return []
        train()
        reads = [("train", int(next(it))) for _ in range(steps)]
        validate()
        reads += [("validation", int(batch)) for batch in it]
        return reads + switch_rounds(it, train, validate, rounds - 1, steps)
    """,
)
LOOP = "    for _ in range(rounds):\n        use_train()\n"
wrong_edits(
    "switch_rounds",
    "takes turns between the two datasets",
    starts_once=(LOOP, "    use_train()\n    for _ in range(rounds):\n", "start of every round"),
    never_calls=("        use_train()", "        use_train", "before any initializer"),
    returns_early=("    return reads", "        return reads", "inside the loop"),
)
wrong_edits(
    "switch_rounds",
    "works for any number of rounds, steps and validation batches",
    assumes_two=("in iterator:", "in list(iterator)[:2]:", "ends early"),
)

right_text(
    ["feed_rounds"],
    "with an initializer",
    """
    from contextlib import suppress
    from minidata.errors import OutOfRangeError
    def feed_rounds(feedable, train, validation, rounds, steps):
        kept, again = train.make_one_shot_iterator(), validation.make_initializable_iterator()
        def read(iterator):
            return feedable.get_next(feed_dict={feedable.handle: iterator.string_handle()})
        reads = []
        for _ in range(rounds):
            reads += [("train", read(kept)) for _ in range(steps)]
            again.initializer()
            with suppress(OutOfRangeError):
                while True:
                    reads.append(("validation", read(again)))
        return reads
    """,
)
right_text(
    ["feed_rounds"],
    "by length",
    """
    def feed_rounds(feedable, train, validation, rounds, steps):
        feeds = {
            kind: {feedable.handle: dataset.make_one_shot_iterator().string_handle()}
            for kind, dataset in [("train", train), ("validation", validation.repeat())]
        }
        kinds = ["train"] * steps + ["validation"] * len(validation)
        return [(kind, feedable.get_next(feeds[kind])) for kind in kinds * rounds]
    """,
)
NEW_TRAIN = "{feedable.handle: train.repeat().make_one_shot_iterator().string_handle()}"
wrong_edits(
    "feed_rounds",
    "keeps the training position, and starts validation again",
    restarts=(
        "        from_validation =",
        f"        from_train = {NEW_TRAIN}\n        from_validation =",
        "Training started again",
    ),
    validates_once=(
        "        from_validation = ",
        "        if len(reads) == steps: from_validation = ",
        "only in the first round",
    ),
    catches_another=("md.errors.OutOfRangeError", "StopIteration", "Catch it"),
    feeds_the_iterator=(
        "train.make_one_shot_iterator().string_handle()",
        "iter(train)",
        "must be a handle",
    ),
    feeds_nothing=("get_next(from_train)", "get_next()", "with no handle"),
    goes_around=(
        "feedable.get_next(from_train)",
        "sum(kind == 'train' for kind, _ in reads)",
        "every batch through it",
    ),
)
