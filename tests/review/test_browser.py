"""The page in real Chromium, from opening a library to XMP on disk."""

import re
import subprocess
import sys

from playwright.sync_api import expect

from examples.sample_library import NEW_SHOOT
from tests.folders import lay_out, picture, read_fields, read_rows, snapshot

CAT, COFFEE, ROCKET = (f"IMG_070{number}.jpg" for number in (1, 2, 3))


def subjects(sidecar, field="XMP-dc:Subject"):
    return set(read_fields(sidecar)[sidecar][field])


def spelled(keyword):
    return keyword.replace("|", " › ")


def test_a_real_library_is_keyworded_written_and_restored(review, shared, tmp_path):
    rows = read_rows(shared / "libraries/travel/photos.jsonl")[-50:]
    for row in rows[-22:]:
        row["tags"] = []
    folder = tmp_path / "travel"
    first, second, third, *_ = list(lay_out(shared / "libraries/travel", folder, rows))[-22:]
    before = snapshot(folder)
    app = review(folder, indexed=False)

    app.page.get_by_label("Show", exact=True).select_option("untagged")
    app.says("22 photos · 1 selected", "#count")
    app.client.wait_until_indexed()
    app.page.reload()
    app.says("22 photos · 1 selected", "#count")
    by_key, refused, *_ = app.slots()
    app.press("1", "Shift+2")
    expect(app.pending).to_have_text([by_key])
    assert not {by_key, refused} & set(app.slots())

    app.tile(second).click()
    app.tile(third).click(modifiers=["Shift"])
    app.says("2 photos", "#subject")
    by_mouse = app.slots()[2]
    app.page.locator(".accept").nth(2).click()
    app.enter("Places > Brooklyn")
    app.says("3", "#pending")
    assert snapshot(folder) == before

    app.press("Control+s")
    expect(app.dialog).to_contain_text("Adds 5 keywords to 3 files")
    app.button("Write 3 files").click()
    expect(app.dialog).to_contain_text("Wrote 3 files")
    assert subjects(folder / f"{first}.xmp") == {by_key}
    assert subjects(folder / f"{third}.xmp") >= {by_mouse, "Brooklyn"}
    assert "Places|Brooklyn" in subjects(folder / f"{second}.xmp", "XMP-lr:HierarchicalSubject")
    expect(app.pending).to_have_count(0)

    app.press("Escape", "Control+z")
    app.button("Restore 3 files").click()
    expect(app.dialog).to_contain_text("Restored 3 files")
    assert snapshot(folder) == before
    expect(app.pending).to_have_count(2)


def test_the_keyboard_moves_selects_completes_and_undoes(review, sample):
    app = review(sample)
    app.says(CAT, "#subject")
    app.press("ArrowRight", "Shift+ArrowRight")
    expect(app.selected).to_have_count(2)
    app.press("Control+a")
    app.says("7 photos", "#subject")
    app.enter("cof, open day")
    expect(app.pending).to_have_text(["cof", "open day"], use_inner_text=True)
    app.press("Control+z")
    expect(app.pending).to_have_count(0)
    app.press("Control+Shift+z")
    expect(app.pending).to_have_count(2)

    app.press("Home")
    app.enter("ca")
    app.says(spelled("Animals|Cat"), "#keywords")
    app.press("Control+c", "PageDown", "Control+v")
    app.says("IMG_0601.jpg", "#subject")
    expect(app.pending).to_have_count(3)

    app.press("Space")
    expect(app.page.locator("#large img")).to_have_attribute("src", re.compile("large"))
    app.press("ArrowRight")
    app.says("2 of 6", "#large")
    app.press("Escape", "?")
    expect(app.dialog).to_contain_text("Select similar photos")
    app.press("Escape", "PageDown", "=")
    expect(app.selected).to_have_count(2)  # the two of the coffee cup, not the cat or the grass
    expect(app.tile("IMG_0502.jpg")).to_have_attribute("aria-selected", "true")


def test_suggestions_keep_their_places_and_show_why(review, sample):
    app = review(sample)
    before = app.slots()
    cat = before.index("Animals|Cat")
    app.page.locator(".accept").nth(cat).hover()
    expect(app.page.locator("#why img")).to_have_count(4)
    shown = app.page.locator("#why img").evaluate_all("images => images.map(image => image.alt)")
    assert all("Cat" in subjects(sample / f"{photo}.xmp") for photo in shown)

    with app.page.expect_response("**/api/suggestions"):
        app.page.locator(".accept").nth(cat).click()
    expect(app.pending).to_have_count(1)
    assert app.slots()[cat] == "Animals|Cat"  # still under the pointer
    app.tile(CAT).hover()
    after = app.slots()
    assert "Animals|Cat" not in after
    assert after[:cat] + after[cat + 1 :] == before[:cat] + before[cat + 1 :]

    app.button(f"Remove {spelled('Animals|Cat')}").click()
    expect(app.page.locator('[data-keyword="Animals|Cat"]')).to_be_visible()


def test_a_new_keyword_is_taught_from_one_example(review, sample):
    app = review(sample)
    app.tile(COFFEE).click()
    app.enter("espresso")
    expect(app.pending).to_have_count(1)
    app.press("Control+k")
    app.enter("espresso")
    app.says("on 1 photo", "#teaching")
    app.press("Space", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Enter")
    app.says("on 5 photos", "#teaching")
    taught = app.client.captions(keyword="espresso")
    assert set(taught) == {COFFEE, *app.client.captions(keyword="Coffee")}

    app.says("28 photos", "#count")
    app.page.locator(".tile").first.click()
    app.button("Not “espresso”").click()
    app.says("27 photos", "#count")
    app.button("Undo").click()
    app.says("28 photos", "#count")


def test_a_shoot_is_finished_by_keyword_without_losing_the_place(review, sample):
    app = review(sample)
    app.page.get_by_label("Show", exact=True).select_option("untagged")
    app.says("7 photos", "#count")
    app.press("Control+a")
    app.enter("open day")
    app.press("Control+k")
    app.enter("cat")
    app.says("7 photos", "#count")
    app.press("Space", "Enter")
    app.says("6 photos", "#count")
    app.press("Control+k")
    app.says("7 photos · 7 selected", "#count")
    expect(app.tile(CAT)).to_contain_text("Cat, open day")


def test_decisions_outlast_a_reload_and_a_crash_and_apply_writes_them(review, sample):
    app = review(sample)
    app.tile(ROCKET).click()
    app.enter("falcon")
    app.says("Stored")
    app.page.reload()
    app.says(ROCKET, "#subject")
    expect(app.pending).to_have_text(["falcon"])
    expect(app.button("Undo")).to_be_enabled()

    app.client.process.kill()
    app.says("tagwright has stopped", "#problem")
    review(sample).says("1", "#pending")
    options = ["--yes", "--min-score", "1", "--encoder", "resnet18"]
    subprocess.run([sys.executable, "-m", "tagwright", "apply", sample, *options], check=True)
    assert "falcon" in subjects(sample / NEW_SHOOT / f"{ROCKET}.xmp")


def test_filters_and_empty_states_say_what_to_do(review, sample, tmp_path):
    app = review(sample)
    app.says("33 photos", "#count")
    app.page.get_by_label("Folder").select_option("2024-02-10 At home")
    app.says("4 photos", "#count")
    app.press("Control+f")
    app.enter("animals")
    app.says("2 photos", "#count")
    app.page.get_by_label("Show", exact=True).select_option("untagged")
    app.button("Clear the filters").click()
    app.says("33 photos", "#count")

    (empty := tmp_path / "empty").mkdir()
    app = review(empty)
    app.says("No photos here", "#empty")
    picture(empty / "new.jpg")
    (empty / "broken.jpg").write_bytes(b"not a picture")
    app.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(app.tile("new.jpg")).to_be_visible()
    app.button("1 file skipped").click()
    expect(app.dialog).to_contain_text("broken.jpg")


def test_names_and_keywords_stay_text(review, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    folder = tmp_path / markup
    picture(folder / markup / f"a{markup}.jpg")
    picture(folder / markup / "b.jpg", keywords=[markup.replace("<", "&lt;")])
    app = review(folder)
    for place in ("#library", "#filter-folder", ".shoot", "#subject", "#suggestions", "#why"):
        if place == "#why":
            app.page.locator(".accept", has_text=markup).hover()
        app.says(markup, place)
    app.press(str(app.slots().index(markup) + 1))
    app.says(markup, "#keywords")
    app.says(markup)
    app.press("Control+s")
    app.says(f"+ {markup}", "dialog")
    expect(app.page.locator("img[src=x]")).to_have_count(0)


def test_a_long_grid_keeps_few_elements_and_controls_are_labelled(review, tmp_path):
    for number in range(400):
        picture(tmp_path / f"{number:03}.jpg", seed=0)
    app = review(tmp_path)
    app.says("400 photos", "#count")
    app.press("End")
    expect(app.tile("399.jpg")).to_be_in_viewport()
    assert app.page.locator(".tile").count() < 60
    controls = re.findall(
        r"- (?:button|combobox|slider|listbox|option)(.*)", app.page.locator("body").aria_snapshot()
    )
    assert len(controls) > 20
    assert all(re.match(""" ["/]""", control) for control in controls)

    def background():
        return app.page.evaluate("getComputedStyle(document.body).backgroundColor")

    light = background()
    app.button("Switch between light and dark").click()
    assert background() != light
