"""The page in real Chromium, served by the real command."""

import os
import re
import shutil
from zipfile import ZipFile

import pytest
from imaging.synthetic import dicom, save
from playwright.sync_api import expect, sync_playwright
from service import bench, wire

import sonotrace

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A page on which any script error, or any attempt to load an outside asset, fails the test."""
    context, faults = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def visit(page, listen):
    """Open the page on the bench network."""

    def visit(*folder, **settings):
        page.goto(f"http://127.0.0.1:{listen(*folder, **settings)}/")
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")

    return visit


def drag(page, width, box):
    """Drag the mouse round a box given in the pixels of an image `width` wide."""
    shown = page.locator("#picture").bounding_box()
    x, y, across, down = (side * shown["width"] / width for side in box)
    page.mouse.move(shown["x"] + x, shown["y"] + y)
    page.mouse.down()
    page.mouse.move(shown["x"] + x + across, shown["y"] + y + down)
    page.mouse.up()


def test_upload_correct_reload_export_label_and_train(page, model, phantoms, tmp_path):
    truth = bench.read_table(phantoms / "train" / "cohort.csv")[:40]
    pathology = {row["image"].removeprefix("images/"): row for row in truth}
    files = [phantoms / "train" / row["image"] for row in truth]
    shapes = {"malignant": "irregular", "benign": "oval"}
    probability = page.locator("#probability")

    with wire.command("--model", model, "--store", tmp_path / "store") as (_, address):
        page.goto(address)
        page.locator("#files").set_input_files(files)
        expect(page.locator("#worklist li")).to_have_count(len(files))
        listed = [float(re.sub("[<>%]", "", text)) for text in texts(page, ".probability") if text]
        assert listed == sorted(listed, reverse=True)
        own = sonotrace.Predictor(model).assess(files[0].with_name(texts(page, ".name")[0]))
        expect(probability).to_have_text(f"{own.probability:.1%}")

        for name in texts(page, ".name"):
            expect(page.locator("#name")).to_have_text(name)
            if not page.locator("#probability").count():
                page.keyboard.press("b")
                page.keyboard.press("Enter")
            page.select_option("#shape", shapes[pathology[name]["label"]])
            expect(page.locator("#confirm-shape")).to_have_attribute("aria-pressed", "true")
            page.keyboard.press("j")

        page.locator("#worklist button").first.click()
        first = texts(page, ".name")[0]
        expect(page.locator("#name")).to_have_text(first)
        page.select_option("#margin", "circumscribed")
        corrected = own.corrected(shape=shapes[pathology[first]["label"]], margin="circumscribed")
        expect(probability).to_have_text(f"{corrected.probability:.1%}")
        page.reload()
        expect(probability).to_have_text(f"{corrected.probability:.1%}")
        scan = page.url.partition("#")[2]

    with wire.command("--model", model, "--store", tmp_path / "store") as (_, address):
        page.goto(f"{address}#{scan}")
        expect(probability).to_have_text(f"{corrected.probability:.1%}")
        with page.expect_download() as download:
            page.get_by_role("button", name="Export corrections").click()
        ZipFile(download.value.path()).extractall(tmp_path / "export")

    table = tmp_path / "export" / "cohort.csv"
    rows = bench.read_table(table)
    assert {row["label"] for row in rows} == {""}
    known = [{key: pathology[row["source"]][key] for key in ("label", "patient")} for row in rows]
    bench.write_table(table, [row | facts for row, facts in zip(rows, known, strict=True)])
    card = sonotrace.train(table, tmp_path / "next", recipe="demo", epochs=1).card
    assert [(concept.name, concept.measured) for concept in card.concepts] == [("shape", 0)]


def texts(page, selector):
    return page.locator(f"#worklist {selector}").all_text_contents()


def test_a_review_needs_only_the_keyboard(page, visit, picture):
    visit(picture.parent)
    probability = page.locator("#probability")
    expect(page.locator("#verdict")).to_contain_text("prevalence of 40%")
    expect(page.locator("#verdict")).to_contain_text("missed 1 of the 20 cancers (5%)")
    expect(page.locator("#verdict")).to_contain_text("Worked out on paper.")
    page.keyboard.type("sc")
    expect(probability).to_have_text(f"{bench.probability(margin=0):.1%}")
    page.keyboard.press("i")
    page.keyboard.press("ArrowDown")
    expect(probability).to_have_text(f"{bench.probability(margin=0.5):.1%}")
    expect(page.locator("#decision")).to_have_text("▲ Suspicious")
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_have_text("Copied.")
    assert "Margin: indistinct." in page.evaluate("navigator.clipboard.readText()")
    page.keyboard.type("uu")
    expect(probability).to_have_text(f"{bench.probability():.1%}")
    for key in ("b", "ArrowRight", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#box")).to_have_attribute("x", "98")
    expect(page.locator("#box")).to_have_attribute("height", "53")


def test_a_box_drawn_on_a_zoomed_frame_lands_on_the_files_pixels(page, visit, picture):
    dicom(picture, [bench.scan(at) for at in range(5)])
    visit(picture.parent)
    other = 1 if page.locator("#frame").input_value() == "0" else 0
    page.locator("#frame").fill(str(other))
    expect(page.locator("#caption")).to_contain_text("not this one")
    expect(page.locator("#outline")).to_have_attribute("points", "")
    page.keyboard.type("+b")
    drag(page, 240, (40, 50, 50, 40))
    expect(page.locator("#verdict")).to_contain_text(f"Frame {other + 1} of 5, as chosen")
    sides = [page.locator("#box").get_attribute(side) for side in ("x", "y", "width", "height")]
    assert sides == ["40", "50", "50", "40"]


def test_a_dropped_file_keeps_its_name_as_text_and_says_why_it_has_no_answer(page, visit, picture):
    visit(picture.parent)
    name = "<b>bold.png"
    transfer = page.evaluate_handle(
        """name => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["words"], name));
            return transfer;
        }""",
        name,
    )
    page.dispatch_event("body", "drop", {"dataTransfer": transfer})
    expect(page.locator("#name")).to_have_text(name)
    expect(page.locator("#reason")).to_contain_text("not an intact DICOM")
    for stale in ("#probability", "#picture", "#finding", "#descriptors", "b"):
        expect(page.locator(stale)).to_be_hidden()


def test_a_change_that_was_not_saved_is_not_shown(page, visit, picture):
    visit(picture.parent)
    page.route("**/descriptors/*", lambda route: route.abort())
    page.select_option("#margin", "spiculated")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#margin")).to_have_value("circumscribed")


def test_a_concept_that_is_not_assessed_is_stated_only_by_the_reader(page, visit, picture):
    visit(picture.parent, card=bench.NO_MARGIN)
    expect(page.locator("#descriptors")).to_contain_text("does not assess this")
    expect(page.locator("#margin")).to_have_value("")
    expect(page.locator("#finding")).not_to_contain_text("Margin")
    page.select_option("#margin", "spiculated")
    expect(page.locator("#finding")).to_contain_text("Margin: spiculated.")


def test_what_is_missing_is_explained(page, visit, picture):
    visit(picture.parent, card=bench.PLAIN)
    expect(page.locator("#descriptors")).to_contain_text("plain encoder")
    visit(picture.parent, card=bench.WHOLE)
    expect(page.locator("#caption")).to_contain_text("reads the whole image")
    visit(save(picture, bench.scan(mass=None)).parent)
    expect(page.locator("#reason")).to_contain_text("no mass found; cancer not excluded")
