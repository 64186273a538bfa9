import numpy as np
import pytest

import minidata as md


@pytest.mark.parametrize("kind", [list, dict, np.ndarray])
def test_a_class_that_is_no_dtype_is_refused(kind):
    with pytest.raises(TypeError, match=f"got the class {kind.__name__}"):
        md.TensorSpec((2,), kind)


@pytest.mark.parametrize("spelling", [object, np.object_, bytes, str, "string"])
def test_strings_have_many_spellings(spelling):
    assert md.TensorSpec((), spelling).dtype == md.string
