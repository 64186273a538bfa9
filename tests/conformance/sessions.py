"""TensorFlow 1 behind minidata's calls: each call runs its operation in one `Session`."""

from types import SimpleNamespace


def backend(tf):
    """Return the object that the `tf1_*` cases know as `md`."""
    session = tf.Session()

    def callable_op(operation):
        return lambda feed_dict=None: session.run(operation, feed_dict)

    class Iterator:
        def __init__(self, real):
            self.real = real
            self.get_next = callable_op(real.get_next())

        @property
        def initializer(self):
            return callable_op(self.real.initializer)

        def make_initializer(self, dataset):
            return callable_op(self.real.make_initializer(dataset))

        def string_handle(self):
            return session.run(self.real.string_handle())

    def wrapped(make):
        return lambda *args: Iterator(make(*args))

    for name in ("from_structure", "from_string_handle"):
        setattr(Iterator, name, staticmethod(wrapped(getattr(tf.data.Iterator, name))))
    for name in ("make_one_shot_iterator", "make_initializable_iterator"):
        setattr(tf.data.Dataset, name, wrapped(getattr(tf.data.Dataset, name)))

    names = ("TensorSpec", "placeholder", "float32", "int32", "int64", "string")
    return SimpleNamespace(
        Dataset=tf.data.Dataset,
        TextLineDataset=tf.data.TextLineDataset,
        Iterator=Iterator,
        **{name: getattr(tf, name) for name in names},
    )
