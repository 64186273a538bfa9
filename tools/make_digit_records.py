"""Have real TensorFlow write the digits as Examples, into minidata/datasets/data/.

Run it with a Python that has TensorFlow: `python tools/make_digit_records.py`. It uses no code
of minidata's, so that lesson 11 reads what another program wrote.
"""

from pathlib import Path

import numpy as np
import tensorflow as tf

DATA = Path(__file__).parents[1] / "minidata" / "datasets" / "data"
HOLD_OUT_EVERY = 5


def int64_feature(values):
    return tf.train.Feature(int64_list=tf.train.Int64List(value=values))


def write(path, images, labels):
    with tf.io.TFRecordWriter(str(path), "GZIP") as writer:
        for image, label in zip(images, labels, strict=True):
            feature = {"label": int64_feature([label]), "pixels": int64_feature(image.ravel())}
            example = tf.train.Example(features=tf.train.Features(feature=feature))
            writer.write(example.SerializeToString(deterministic=True))
    print(f"{path.name}: {len(labels):,} digits, by TensorFlow {tf.__version__}")


if __name__ == "__main__":
    with np.load(DATA / "digits.npz") as stored:
        images, labels = stored["images"], stored["labels"]
    held_out = np.arange(len(labels)) % HOLD_OUT_EVERY == 0
    write(DATA / "digits-train.tfrecord.gz", images[~held_out], labels[~held_out])
    write(DATA / "digits-test.tfrecord.gz", images[held_out], labels[held_out])
