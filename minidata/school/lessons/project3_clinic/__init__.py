"""Project 3: pipelines that run without an error, and are wrong."""

from minidata.school.lessons.project3_clinic import cases, detectors, naming

TITLE = "The clinic"
TASKS = (
    *(cases.mend_2, cases.mend_3, detectors.test_4, cases.mend_4, detectors.test_5, cases.mend_5),
    *(cases.mend_6, cases.mend_7, detectors.test_8, cases.mend_8, cases.mend_9, cases.mend_10),
    *(detectors.test_11, cases.mend_11, cases.mend_12, naming.case_causes, naming.diagnoses),
)
