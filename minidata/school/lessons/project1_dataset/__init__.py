"""Project 1: the seven stages of the learner's own `Dataset`."""

from minidata.school.lessons.project1_dataset.batches import own_batches
from minidata.school.lessons.project1_dataset.chaining import own_chaining
from minidata.school.lessons.project1_dataset.iterator import own_iterator
from minidata.school.lessons.project1_dataset.passes import own_passes
from minidata.school.lessons.project1_dataset.pipelines import own_pipelines
from minidata.school.lessons.project1_dataset.shuffle import own_shuffle
from minidata.school.lessons.project1_dataset.slices import own_slices

TITLE = "Your own Dataset"
TASKS = own_passes, own_chaining, own_slices, own_iterator, own_batches, own_shuffle, own_pipelines
