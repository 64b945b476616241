"""Holds a steady rate of single-photo requests against `tagwright serve`, on a model of synthetic photos.

    python -m benchmarks.serve WORK

Requests leave on schedule whether or not earlier ones were answered, and are timed from when they were
due. The client runs on the same machine.
"""

import argparse
import asyncio
import json
import re
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import numpy as np
import polars as pl

from benchmarks.commands import serving
from benchmarks.scale import PARTS, add_work_options, tables, train

TIMEOUT_SECONDS = 10
WARM_UP_SECONDS = 3


async def hold(address: str, bodies: list[bytes], rate: float) -> np.ndarray:
    """Each request's seconds, NaN if it failed. Arrivals are random, as from independent users."""
    server, clock = urlsplit(address), asyncio.get_running_loop().time
    head = (
        f"POST /v1/suggest HTTP/1.1\r\nHost: {server.netloc}\r\nContent-Type: application/json\r\n".encode()
    )
    idle = []

    async def ask(body: bytes, due: float) -> float:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                while idle and idle[-1][0].at_eof():
                    idle.pop()[1].close()
                reader, writer = (
                    idle.pop() if idle else await asyncio.open_connection(server.hostname, server.port)
                )
                writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(body), body))
                headers = await reader.readuntil(b"\r\n\r\n")
                answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
        except (OSError, asyncio.IncompleteReadError):
            return np.nan
        idle.append((reader, writer))
        return clock() - due if headers.startswith(b"HTTP/1.1 200") and b'"tag"' in answer else np.nan

    schedule = clock() + np.sort(np.random.default_rng(0).uniform(0, len(bodies) / rate, len(bodies)))
    asked = []
    for body, due in zip(bodies, schedule.tolist(), strict=True):
        await asyncio.sleep(due - clock())
        asked.append(asyncio.create_task(ask(body, due)))
    seconds = np.array([await task for task in asked])
    for _, writer in idle:
        writer.close()
    return seconds


def requests(test: Path, count: int) -> list[bytes]:
    photos = (
        pl.read_parquet(test).drop("tags", "vector", strict=False).sample(fraction=1, shuffle=True, seed=0)
    )
    rows = islice(cycle(photos.iter_rows(named=True)), count)
    return [json.dumps({"photos": [row], "k": 5}, default=str).encode() for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_work_options(parser)
    parser.add_argument("--part", choices=PARTS, default="large", help="whose model to serve")
    parser.add_argument("--rate", type=int, default=300)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()

    folder = tables(options.work, PARTS[options.part][0], options.shrink)
    train(folder, "default")
    warm_up = options.rate * WARM_UP_SECONDS
    bodies = requests(folder / "test.parquet", warm_up + options.rate * options.seconds)
    print(
        "| Workers | Ready after | Requests | A second | p50 | p99 | Slowest | Errors |\n" + "|---" * 8 + "|"
    )
    for workers in options.workers:
        with tempfile.TemporaryDirectory() as home:
            start, settings = time.perf_counter(), {"TAGWRIGHT_HOME": home, "TAGWRIGHT_API_KEY": ""}
            with serving(folder / "default", "--workers", workers, **settings) as (address, _):
                httpx.get(f"{address}/health", timeout=None, trust_env=False).raise_for_status()
                ready = f"{time.perf_counter() - start:.0f} s"
                asyncio.run(hold(address, bodies[:warm_up], options.rate))
                seconds = asyncio.run(hold(address, bodies[warm_up:], options.rate))
        times = " | ".join(f"{1000 * each:.1f} ms" for each in np.nanpercentile(seconds, [50, 99, 100]))
        errors = np.isnan(seconds).sum()
        print(f"| {workers} | {ready} | {len(seconds):,} | {options.rate} | {times} | {errors} |")


if __name__ == "__main__":
    main()
