"""Redraws docs/rooms.png and docs/review.png from the shipped series. Run `make review-pictures`."""

import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.browser.director import Director
from tests.support.episodes import EXAMPLES
from tests.support.review_process import ReviewProcess
from tests.support.worker_process import forget_settings, run_bgplan

ROOMS = """<!doctype html><style>
body {{ margin: 0; padding: 24px; display: grid; grid-template-columns: 1fr 600px; gap: 32px }}
h2 {{ font: bold 20px "Noto Sans CJK KR", sans-serif; margin: 0 0 8px }}
img {{ display: block; width: 100%; max-height: 730px; object-fit: contain }}
img + h2 {{ margin-top: 20px }}
</style>
<div><h2>Summit Station: the floor plan</h2><img src="{}"></div>
<div><h2>The tea room, facing the front</h2><img src="{}"><h2>The tea room, facing the back</h2><img src="{}"></div>"""


def draw_rooms(reader):
    page = reader.visit("/season?series=summit")
    page.get_by_role("link", name="Tea room", exact=True).click()
    sketches = (page.locator(f"#side-{side} use").get_attribute("href") for side in ("front", "back"))
    drawings = [
        page.locator(".floor-plan").get_attribute("src"),
        *(page.locator(name).get_attribute("href") for name in sketches),
    ]
    sheet = page.context.new_page()
    sheet.set_content(ROOMS.format(*drawings))
    sheet.locator("body").screenshot(path="docs/rooms.png")


def draw_review(reader):
    page = reader.visit("/episode?id=summit-e1")
    page.locator(".set .tile .open").nth(1).click()
    reader.press("Redraw", reader.viewer)
    reader.add()
    expect(page.locator("#draft-cost")).to_contain_text("USD")
    page.evaluate("document.activeElement.blur(), scrollTo(0, 0)")
    page.mouse.move(0, 0)
    page.screenshot(path="docs/review.png")


forget_settings()
with tempfile.TemporaryDirectory() as folder, chromium() as browser:
    settings = {"store_url": f"sqlite:///{folder}/store", "judge": "rules", "image_price": "0.04 USD"}
    run_bgplan(
        "submit", "--no-broker", *sorted((EXAMPLES.parent / "series").glob("summit_[12].json")), **settings
    ).check_returncode()
    with ReviewProcess(Path(folder), images_url=folder, **settings) as site:
        director = Director(browser.new_context(viewport={"width": 1400, "height": 1180}), site)
        draw_rooms(director)
        draw_review(director)
