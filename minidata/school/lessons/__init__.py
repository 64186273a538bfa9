"""Each lesson's checks, hints and questions. `PARTS` alone gives the lessons' order."""

PARTS = {
    "Part I: the pipeline": [
        *("00_start", "01_generators", "02_structures", "03_slices", "04_iterators"),
        *("05_transforms", "06_repeat_batch", "07_shuffle", "08_ordering", "project1_dataset"),
    ],
    "Part II: records": [
        "09_bytes",
        "10_tfrecord",
        "11_example",
        "project2_package",
        "project3_clinic",
    ],
    "Part III: real input": ["12_switching", "13_text", "14_images", "15_training"],
    "Part IV: speed and scale": ["16_speed", "17_shards", "18_capstone", "project4_challenge"],
}
