from dataclasses import replace

from PIL import Image

from benchmarks.browser import chromium, find_chromium
from tagwright.evaluation import Evaluation, protocols, run
from tagwright.evaluation.report import page
from tagwright.photo import to_batch
from tests.evaluation.conftest import Witness, need, photo

MARKUP = "</bdi><img src=x onerror=alert(1)><script>alert(2)</script>&amp;"


def test_the_report_stands_alone_and_keeps_text_as_text(tmp_path):
    need(find_chromium(), "Chromium")
    picture = tmp_path / "a.jpg"
    Image.new("RGB", (900, 600), "teal").save(picture)
    photos = [replace(photo(n, 9 * n, MARKUP, "sea"), title=MARKUP, image=str(picture)) for n in range(8)]
    photos[-1] = replace(photos[-1], image=str(tmp_path / "gone.jpg"))
    split = protocols.new_shoot(to_batch(photos))
    methods = {"good": Witness(lambda asked: [(MARKUP, 0.9), ("fog", 0.1)]), "silent": Witness()}
    answers = {name: run(split, witness.contender()) for name, witness in methods.items()}
    (report := tmp_path / "report.html").write_text(page(Evaluation(MARKUP, split, answers)), "utf-8")
    picture.unlink()

    with chromium() as browser:
        tab = browser.new_page()
        requests = []
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(report.as_uri())

        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
        assert tab.locator("script").count() == 0
        assert tab.inner_text("h1") == f"Evaluation of {MARKUP}"
        assert tab.locator(".right").all_inner_texts() == [MARKUP] * 6
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [360] * 5
        assert tab.locator("figure").count() == 6
        dots = tab.locator("figure").first.locator(".s0 circle")
        assert dots.all_text_contents() == [f"good: {1 / k:.3f}" for k in range(1, 6)]
        heights = [dot.bounding_box()["y"] for dot in dots.all()]
        assert heights == sorted(set(heights))
