import os
import signal
import threading
from itertools import count, islice

import numpy as np
import pytest
from PIL import Image

from tagwright.errors import FileError
from tagwright.vision.decoding import pool
from tagwright.vision.decoding.pool import Decoders


def test_results_keep_their_order_around_bad_files(resnet, cat, tmp_path):
    paths = [tmp_path / f"{index}.png" for index in range(40)]
    for index, path in enumerate(paths):
        if index % 7:
            cat.reduce(4).rotate(9 * index).save(path)
    for path, result in zip(paths, resnet.embed_files(paths), strict=True):
        if path.exists():
            assert np.array_equal(result, resnet.embed_bytes(path.read_bytes()))
        else:
            assert result.path == path


def test_it_works_only_a_little_ahead(resnet, cat_file):
    taken = count()
    assert len(list(islice(resnet.embed_files(cat_file for _ in taken), 3))) == 3
    assert next(taken) <= 3 + 8 * pool.WORKERS


def test_a_crash_costs_one_file(cat_file):
    decoders = Decoders()
    decoders.squares(cat_file, 8)
    worker = pool._POOL.idle[-1].process.pid
    os.kill(worker, signal.SIGSTOP)  # so that the crash comes while it holds the next file
    threading.Timer(0.3, os.kill, [worker, signal.SIGKILL]).start()
    with pytest.raises(FileError, match=r"cat\.jpg: the decoder crashed"):
        decoders.squares(cat_file, 8)
    assert decoders.squares(cat_file, 8).shape == (1, 8, 8, 3)


def test_a_decode_that_takes_too_long_is_ended(tmp_path):
    Image.new("RGB", (6000, 6000)).save(path := tmp_path / "slow.png", compress_level=1)
    with pytest.raises(FileError, match=r"took over 0\.001 seconds"):
        Decoders(seconds=0.001).squares(path, 8)


def test_a_decoder_has_a_memory_cap(cat_file):
    import resource

    Decoders().squares(cat_file, 8)
    assert resource.prlimit(pool._POOL.idle[-1].process.pid, resource.RLIMIT_DATA) == (4 << 30, 4 << 30)


def test_a_script_with_no_main_guard_runs_once(script, cat_file):
    source = """
        import sys
        from tagwright.vision import open_encoder
        print(*(vector.shape for vector in open_encoder("resnet18").embed_files(sys.argv[1:])))
    """
    assert script(source, cat_file) == "(512,)"


def test_it_works_in_a_dask_worker(resnet, cat_file):
    from distributed import Client

    with Client(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        there = client.submit(lambda encoder: list(encoder.embed_files([cat_file])), resnet).result()
    assert np.array_equal(there, list(resnet.embed_files([cat_file])))
