"""MNE's objects, and files that need h5py."""

import shutil

import h5py
import mne
import numpy as np
import pandas as pd
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


@pytest.fixture
def raw():
    info = mne.create_info(["Fz", "Cz", "Pz", "O1", "C3", "left"], 100, ["eeg"] * 5 + ["eog"])
    raw = mne.io.RawArray(1e-5 * np.random.default_rng(0).normal(size=(6, 2000)), info, first_samp=250, verbose=False)
    raw.set_annotations(mne.Annotations(np.arange(2, 18, 2), 0, ["go", "stop"] * 4))
    raw.info["bads"] = ["O1"]
    return raw


@pytest.fixture
def epochs(raw):
    metadata = pd.DataFrame({"Hand": ["left"] * 2 + ["right"] * 6})
    events, names = mne.events_from_annotations(raw, verbose=False)
    return mne.Epochs(raw, events, names, -0.2, 0.5, baseline=None, metadata=metadata, verbose=False)


def test_epochs_give_microvolts_of_the_good_eeg_channels(epochs):
    prepared = polyad.eeg(epochs, baseline="none", no_fit=True)
    assert prepared.axes[0].labels == ["Fz", "Cz", "Pz", "C3"]
    assert_allclose(prepared.axes[1].coords, 1000 * epochs.times)
    assert_allclose(prepared.tensor, np.moveaxis(epochs.get_data(["Fz", "Cz", "Pz", "C3"], units="uV"), 0, -1))


def test_conditions_and_metadata_group_the_trials(epochs):
    for group, chosen in [("type", "go"), ("hand", "Hand == 'left'"), (["a"] * 2 + ["b"] * 6, "Hand == 'left'")]:
        averages = polyad.eeg(epochs, baseline="none", group=group, average=True, no_fit=True).tensor
        assert_allclose(averages[0, :, 0], epochs[chosen].get_data("Fz", units="uV").mean(axis=0)[0])


def test_a_continuous_recording_is_cut_at_its_annotations(raw, epochs):
    cut = polyad.eeg(raw, epoch=["go", "stop"], epoch_times=(-200, 500), no_fit=True).tensor
    whole = polyad.eeg(epochs, no_fit=True).tensor
    assert_allclose(cut, whole[:, : cut.shape[1]])


def test_a_montage_places_channels_whose_names_do_not(epochs):
    epochs.set_montage("spherical_1020").rename_channels({"Cz": "top"})
    assert "no place" not in str(polyad.eeg(epochs, no_fit=True).warnings)
    assert "no place" in str(polyad.eeg(epochs.set_montage(None), no_fit=True).warnings)


def test_an_hdf5_data_set_is_chosen_by_var(x):
    with h5py.File("x.h5", "w") as file:
        file["group/x"] = x
        file["times"] = np.arange(5)
    assert_array_equal(polyad.info("x.h5").tensor, x)
    with h5py.File("x.h5", "a") as file:
        file["y"] = x[0]
    with pytest.raises(ValueError, match=r"`var`.* group/x, y"):
        polyad.info("x.h5")
    assert_array_equal(polyad.info("x.h5", var="y").tensor, x[0])


COLUMNS = {"data": [5, 7, 2], "indices": [0, 2, 1], "indptr": [0, 2, 3]}


@pytest.mark.parametrize(
    ("matrix", "names"),
    [
        ("sample/matrix", {"observation/ids": "abc", "sample/ids": "pq"}),
        ("matrix", {"matrix/features/id": "abc", "matrix/features/name": "XYX", "matrix/barcodes": "pq"}),
    ],
)
def test_biom_and_cell_ranger_files_keep_their_labels(matrix, names):
    with h5py.File("counts.h5", "w") as file:
        for name, values in COLUMNS.items():
            file[f"{matrix}/{name}"] = values
        for name, letters in names.items():
            file[name] = np.array(list(letters), "S")
    model = polyad.nmf("counts.h5", rank=2)
    assert_allclose(model.predict(), [[5, 0], [0, 2], [7, 0]], atol=1e-3)
    assert [list(axis.labels) for axis in model.axes] == [list("abc"), list("pq")]


def save_matlab_73(path, **arrays):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, array in arrays.items():
            file[name] = array.T
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open(path, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def test_matlab_73_reads_as_version_5(x):
    arrays = {"X": x, "nm": np.arange(10.0)[None]}
    save_matlab_73("new.mat", **arrays)
    scipy.io.savemat("old.mat", arrays)
    for var in (None, "X"):
        assert_array_equal(polyad.info("new.mat", var=var).tensor, polyad.info("old.mat", var=var).tensor)
    with pytest.raises(ValueError, match=r"new\.mat.*Y"):
        polyad.info("new.mat", var="Y")
    with pytest.raises(ValueError, match="input"):
        polyad.convert("new.mat", "new.mat", var="X")


def test_an_eeglab_set_of_version_73_opens(shared_data):
    shutil.copy(shared_data / "eeg-eeglab" / "test_raw_h5.set", "raw.set")
    with h5py.File("raw.set") as file:
        shape = [int(file["EEG"][field][0, 0]) for field in ("pnts", "nbchan")]
    values = np.random.default_rng(0).normal(size=shape).astype("<f4")
    values.tofile("raw.fdt")
    prepared = polyad.eeg("raw.set", baseline="none", no_fit=True)
    assert_array_equal(prepared.tensor, values.T)
    assert polyad.eeg("raw.set", epoch="square", epoch_times=(0, 100), baseline="none", no_fit=True).tensor.ndim == 3


def test_a_damaged_hdf5_file_is_named(x):
    with h5py.File("cut.h5", "w") as file:
        file["x"] = x
    with open("cut.h5", "r+b") as file:
        file.truncate(900)
    with pytest.raises(OSError, match=r"cut\.h5"):
        polyad.info("cut.h5")
