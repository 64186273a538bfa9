import numpy as np

from tests.school.lessons.samples import right, wrong

ENOUGH = "returns as many whole images as were asked for"
SIZES = "makes batches of the right sizes"


@right("first_images")
def by_index(images, count):
    return images[np.arange(min(count, len(images)))]


@right("first_images")
def by_splitting(images, count):
    head, _ = np.split(images, [count])
    return head


@wrong("first_images", fails=ENOUGH, says="picks one image")
def picks_one(images, count):
    return images[count]


@wrong("first_images", fails=ENOUGH, says="stops just before")
def stops_early(images, count):
    return images[: count - 1]


@wrong("first_images", fails=ENOUGH, says="already an array")
def makes_a_list(images, count):
    return list(images[:count])


@wrong("first_images", fails=ENOUGH, says="gave nothing back")
def prints(images, count):
    print(images[:count])


@wrong("first_images", fails="takes them from the start, in order and unchanged", says="at 0")
def takes_the_last(images, count):
    return images[max(0, len(images) - count) :]


@wrong("first_images", fails=ENOUGH, says="It should keep that many")
def skips_them(images, count):
    return images[count:]


@wrong("first_images", fails=ENOUGH, says="cuts each image")
def cuts_the_rows(images, count):
    return images[:, :count]


@wrong("first_images", fails=ENOUGH, says="`count` whole images")
def keeps_at_most_the_digits(images, count):
    return images[: min(count, 1797)]


@wrong("first_images", fails="takes them from the start, in order and unchanged", says="not one")
def scales_them(images, count):
    return images[:count] / 16


@wrong("list_batches", fails=SIZES, says="A batch is a slice")
def picks_one_each(images, size):
    return [images[start] for start in range(0, len(images), size)]


@wrong("list_batches", fails=SIZES, says="only one batch")
def returns_in_the_loop(images, size):
    for start in range(0, len(images), size):
        return [images[start : start + size]]


@right("list_batches")
def by_eating_the_front(images, size):
    return [images[:size], *by_eating_the_front(images[size:], size)] if len(images) else []


@right("list_batches")
def with_numpy(images, size):
    return [part for part in np.split(images, range(size, len(images), size)) if len(part)]


@wrong("list_batches", fails=SIZES, says="after its own start")
def stops_at_size(images, size):
    return [images[start:size] for start in range(0, len(images), size)]


@wrong("list_batches", fails=SIZES, says="shorter last batch is missing")
def drops_the_rest(images, size):
    return [images[i * size : (i + 1) * size] for i in range(len(images) // size)]


@wrong("list_batches", fails=SIZES, says="with `append`")
def extends(images, size):
    batches = []
    for start in range(0, len(images), size):
        batches += list(images[start : start + size])
    return batches


@wrong("list_batches", fails="uses every image once, in order", says="begin at `start`")
def always_from_the_front(images, size):
    return [images[: min(size, len(images) - start)] for start in range(0, len(images), size)]
