import os

import pytest

from tests.school.classroom.term import Term


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_term_ends_with_the_marks_and_totals_of_its_model(tmp_path):
    term = Term(tmp_path, size=12, seed=0)
    term.run(["00_start", "01_generators", "02_structures"])
    assert term.compared == (3 * len(term.present), len(term.present))
    assert term.kills >= 8
