"""Files that are read in place, and parts of a model."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

import polyad
from polyad import _memmap

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


def raw(x, order="C", offset=24):
    mapped = np.memmap("x.bin", x.dtype, "w+", offset, x.shape, order)
    mapped[...] = x
    return mapped


@pytest.mark.parametrize("order", "CF")
def test_a_memmap_and_its_views_fit_as_arrays_do(x, order):
    for view in (lambda a: a, lambda a: a[1:], lambda a: a[..., 1:], np.transpose):
        mapped = view(raw(x, order))
        assert (_memmap.locate(mapped) is not None) == (mapped.flags.c_contiguous or mapped.flags.f_contiguous)
        assert_allclose(polyad.tucker(mapped, 2).error, polyad.tucker(view(x), 2).error, rtol=1e-6)


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a mapped file as it is")
def test_a_memmap_whose_file_has_changed(x):
    mapped = raw(x)
    (2 * x).tofile("other.bin")
    os.link("x.bin", "old.bin")
    os.replace("other.bin", "x.bin")
    assert_allclose(polyad.cp(mapped, 2).weights, polyad.cp(x, 2).weights)
    os.truncate("old.bin", 30)
    with pytest.raises(ValueError, match="cut short"):
        polyad.cp(mapped, 2)


def test_a_memmap_beyond_the_limit_is_read_in_place():
    np.save("x.npy", np.random.default_rng(1).random((60, 50, 50)))
    script = "import numpy, polyad; print(*polyad.cp(numpy.load('x.npy', mmap_mode='r'), 1, quiet=True).notes)"
    environment = {**os.environ, "GOMEMLIMIT": "1MiB", "PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "read in place" in printed.stdout, printed.stderr


def test_select_counts_an_arrays_slices_from_zero(x):
    model = polyad.cp(x, 2)
    assert_allclose(model.predict(select={0: (1, 2), 2: "0:1"}), model.predict()[1:3, :, 0:2])
    assert_allclose(model.predict(select={1: 2}, output="part.npy"), np.load("part.npy"))
