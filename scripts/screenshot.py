"""Take the docs' picture of the review app, on the example library: python -m scripts.screenshot FILE.png"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tagwright
from benchmarks.browser import LAPTOP, chromium, reviewing
from examples.sample_library import make_library


def main(picture: Path) -> None:
    with TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "Pictures"), Path(scratch, "home")
        make_library(folder)
        tagwright.index(folder, workspace=tagwright.Workspace(home=home))
        with reviewing(folder, home) as (address, _), chromium() as browser:
            page = browser.new_page(viewport=LAPTOP, color_scheme="dark")
            page.set_default_timeout(120_000)
            page.goto(address)
            page.wait_for_selector("#why img[data-state=load]")
            page.keyboard.press("1")
            page.wait_for_selector("#pending")
            page.keyboard.press("ArrowRight")
            page.wait_for_timeout(7000)  # for the pictures to come, and the message to go
            page.screenshot(path=picture)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
