"""The review app in Chromium, on a synthetic library: python -m benchmarks.review WORK [--photos N]

The library is made in WORK once, and used again by later runs. Its pictures are tiny and its vectors random,
so this times the app, not decoding. Key presses are timed in the page, up to the frame that shows the result.
"""

import argparse
import shutil
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

from benchmarks import synthetic_library
from benchmarks.browser import LAPTOP, chromium, reviewing
from tagwright import Workspace

PATIENCE_MS = 300_000
PAUSE_MS = 200
"""Between key presses: long enough for the page to fetch the "why" photos, as it would for a person."""

FIRST_SCREEN = """() => {
  const tiles = [...document.querySelectorAll(".tile")].filter((tile) => tile.offsetTop < grid.clientHeight);
  return tiles.length && tiles.every((tile) => tile.ariaLabel && tile.firstChild.dataset.state === "load");
}"""

TIME_NEXT_KEY = """() => {
  window.timed = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const list = document.querySelector("#suggestions");
    new MutationObserver((_, observer) => {
      if (list.ariaBusy === "true") return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - timeStamp));
    }).observe(list, { attributeFilter: ["aria-busy"] });
  }, { once: true, capture: true }));
}"""

SCROLL = """async (frames) => {
  const grid = document.querySelector("#grid");
  const [gaps, elements] = [[], []];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < frames; frame++) {
    grid.scrollTop += frame < frames / 2 ? 60 : 2 * grid.scrollHeight / frames; // wheel, then scroll bar
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - before);
    elements.push(document.querySelectorAll("#grid *").length);
    before = now;
  }
  return [gaps, elements];
}"""


def prepare(work: Path, photos: int) -> tuple[Path, Path]:
    folder, home = work / f"photos-{photos}", work / f"home-{photos}"
    if not folder.exists():
        synthetic_library.make(folder, photos, min(500, photos // 2))
        synthetic_library.index_with_random_vectors(folder, Workspace(home=home))
    shutil.rmtree(home / "ledger", ignore_errors=True)
    for thumbnails in home.glob("index/thumbnails.*"):
        thumbnails.unlink()
    return folder, home


def time_key(page: Page, key: str) -> float:
    page.wait_for_timeout(PAUSE_MS)
    page.evaluate(TIME_NEXT_KEY)
    page.keyboard.press(key)
    return page.evaluate("timed")


def show(measure: str, value: str, target: str = "") -> None:
    print(f"| {measure} | {value} | {target} |", flush=True)


def spread(milliseconds: list[float]) -> str:
    return "{:.0f} ms, p95 {:.0f} ms".format(*np.percentile(milliseconds, [50, 95]))


def measure(page: Page, folder: Path, home: Path, rounds: int) -> None:
    started = time.perf_counter()
    with reviewing(folder, home) as (address, _):
        page.goto(address)
        page.wait_for_function(FIRST_SCREEN)
        show("From the command to the first screen", f"{time.perf_counter() - started:.2f} s", "2 s")
        page.wait_for_selector("#suggestions li:not(.vacant)")
        show("From the command to the first suggestions", f"{time.perf_counter() - started:.1f} s")
        while page.request.get(f"{address}api/status").json()["indexing"]:
            page.wait_for_timeout(PAUSE_MS)
        page.wait_for_selector("#activity", state="hidden")

        keys = {"1": "accepting", "2": "accepting", "Shift+3": "rejecting", "ArrowRight": "moving"}
        times: dict[str, list[float]] = {action: [] for action in keys.values()}
        for key, action in [*keys.items()] * rounds:
            times[action].append(time_key(page, key))
        for action, taken in times.items():
            show(f"From a key to refreshed suggestions, {action}", spread(taken), "p95 100 ms")
        show("The same, selecting a shoot of 100", f"{time_key(page, 'Control+a'):.0f} ms")

        gaps, elements = page.evaluate(SCROLL, 10 * rounds)
        show("Between frames while scrolling", spread(gaps))
        show("Most elements in the grid", f"{max(elements)}")

        page.keyboard.press("Control+k")
        page.locator("#frequent button").first.click()
        started = time.perf_counter()
        page.wait_for_function(FIRST_SCREEN)
        show("From choosing a keyword to the photos missing it", f"{time.perf_counter() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=30, help="each is four key presses and ten frames")
    options = parser.parse_args()
    folder, home = prepare(options.work, options.photos)
    print(f"| {options.photos:,} synthetic photos | Measured | Target |\n|---|---|---|")
    with chromium() as browser:
        page = browser.new_page(viewport=LAPTOP)
        page.set_default_timeout(PATIENCE_MS)
        measure(page, folder, home, options.rounds)


if __name__ == "__main__":
    main()
