"""Project 2: the learner's own package reads, writes, is tested, and trains."""

from minidata.school.lessons.project2_package.bytes_batches import own_class
from minidata.school.lessons.project2_package.checksum import own_checksum
from minidata.school.lessons.project2_package.own_tests import own_dataset_tests, own_record_tests
from minidata.school.lessons.project2_package.parser import own_parser
from minidata.school.lessons.project2_package.reader import own_reader
from minidata.school.lessons.project2_package.training import own_training
from minidata.school.lessons.project2_package.writer import own_writer

TITLE = "Your own package"
TASKS = (
    *(own_class, own_checksum, own_reader, own_parser, own_writer),
    *(own_dataset_tests, own_record_tests, own_training),
)
