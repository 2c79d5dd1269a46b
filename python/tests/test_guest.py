"""The engine shares its process well."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

import polyad
from polyad import _engine, _errors, _progress

ENDLESS = {"rank": 4, "tol": 0, "max_iter": 10**9, "method": "als", "threads": 1}
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs fork and /proc")


@pytest.fixture
def signal_once_fitting(monkeypatch):
    """Send a signal from another thread, which can run only if the GIL is free."""

    def send(number):
        fitting = threading.Event()
        monkeypatch.setattr(_progress.ProgressBar, "show", lambda _, state: state["sweep"] and fitting.set())
        threading.Thread(target=lambda: fitting.wait(60) and signal.raise_signal(number)).start()

    return send


def test_an_interrupt_carries_the_best_model(x, signal_once_fitting):
    signal_once_fitting(signal.SIGINT)
    with pytest.raises(KeyboardInterrupt) as caught:
        polyad.cp(x, output="m.npz", **ENDLESS)
    assert caught.value.model.stop == "interrupted"
    assert polyad.cp(x, output="m.npz", resume=True, max_iter=1).error <= caught.value.model.error + 1e-9


def test_the_programs_own_handler_ends_a_fit(x, signal_once_fitting):
    def expire(*_):
        raise TimeoutError

    previous = signal.signal(signal.SIGTERM, expire)
    try:
        signal_once_fitting(signal.SIGTERM)
        with pytest.raises(TimeoutError):
            polyad.cp(x, **ENDLESS)
    finally:
        signal.signal(signal.SIGTERM, previous)


@only_linux
def test_an_interrupt_does_not_wait_for_a_read_and_nothing_is_written(monkeypatch):
    os.mkfifo("slow.tns")
    monkeypatch.setattr(_progress.ProgressBar, "show", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt) as caught:
        polyad.convert("slow.tns", "x.npy")
    assert caught.value.model is None
    with open("slow.tns", "w") as pipe:
        pipe.write("1 1 5\n2 2 6\n")
    while any(thread.name == "polyad" for thread in threading.enumerate()):
        time.sleep(0.01)
    assert os.listdir() == ["slow.tns"]


@only_linux
def test_a_closed_pipe_is_still_an_exception(x):
    polyad.cp(x, 1)
    reader, writer = os.pipe()
    os.close(reader)
    with pytest.raises(BrokenPipeError):
        os.write(writer, b"x")
    os.close(writer)


def test_a_panic_is_an_exception(x):
    request = _engine.Message()
    request.head = {"request": {"command": "info"}, "values": [{"name": "x", "contents": 99}]}
    call = _engine.Call(request)
    call.start()
    failure = call.wait().head["failure"]
    call.close()
    assert isinstance(_errors.exception_for(failure), polyad.InternalError)
    assert polyad.cp(x, 3).error < 0.1


def test_threads_get_their_own_results(x):
    def error(rank):
        return polyad.cp(x, rank, max_iter=20, l2=0.01).error

    ranks = [1, 2, 3] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(error, ranks)) == [error(rank) for rank in ranks]


def test_joblib_returns_models(x):
    models = joblib.Parallel(2)(joblib.delayed(polyad.cp)(x, rank) for rank in (1, 3))
    assert [model.error for model in models] == [polyad.cp(x, rank).error for rank in (1, 3)]


FORKS = """
import multiprocessing, os, sys, warnings
import polyad
warnings.simplefilter("ignore")
model = polyad.cp("example:fluorescence", 2)

def check(depth):
    same = polyad.compare(model, polyad.cp("example:fluorescence", 2)).score > 0.999999
    if depth and os.fork() == 0:
        os._exit(not check(depth - 1))
    return same and (depth == 0 or os.wait()[1] == 0)
"""


@only_linux
def test_forked_children_and_grandchildren_work(script):
    output = script(FORKS + "with multiprocessing.get_context('fork').Pool(2) as pool: print(pool.map(check, [0, 1]))")
    assert output == b"[True, True]\n"


@only_linux
def test_a_child_that_cannot_work_names_the_cure(script):
    output = script(
        FORKS + "sys.platform = 'darwin'\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    pool.apply_async(check, [0], error_callback=print).wait()"
    )
    assert b'get_context("spawn")' in output


@only_linux
def test_memory_does_not_grow_over_thousands_of_calls(script):
    output = script("""
import contextlib
import numpy as np, polyad
x = np.random.default_rng(0).random((100, 30))
model = polyad.cp(x, 2)
for _ in range(2):
    for _ in range(1500):
        model.predict()
        with contextlib.suppress(ValueError):
            polyad.cp(x.copy())
    print(open("/proc/self/statm").read().split()[1])
""")
    early, late = np.array(output.split(), int) * os.sysconf("SC_PAGE_SIZE")
    assert late - early < 16e6  # keeping either array of each round would add 36 MB
