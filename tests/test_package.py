import subprocess
import sys

import pytest

import milepost


@pytest.mark.parametrize("name", milepost.__all__)
def test_each_public_name_loads(name):
    assert getattr(milepost, name).__name__ == name
    assert name in dir(milepost)


def test_a_misspelt_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="grde"):
        _ = milepost.grde


def test_importing_the_package_loads_nothing_else():
    code = "import sys, milepost; print([name for name in sys.modules if name.startswith('milepost.')])"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"[]"
