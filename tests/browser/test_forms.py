import pytest
from playwright.sync_api import expect

from tests.support.ports import reserve_port
from tests.support.review import NEW_LOOK, summit
from tests.support.review_process import ReviewProcess


@pytest.fixture(scope="module")
def site(site_of):
    """No test here applies anything to it, and each browser has a draft of its own."""
    episode = summit(1)
    episode["scenes"][1]["text"] = ""
    return site_of(episode, summit(2))


@pytest.fixture
def reader(site, director):
    arrived = director(site)
    arrived.visit("/episode?id=summit-e1")
    return arrived


def test_a_refusal_shows_beside_its_field_and_the_other_corrections_stay(reader):
    reader.choose_for_shot("S4_Shot1", "Change time", "Dusk")
    reader.add()

    reader.reword("Tea room", "A room where someone sits.")
    reader.form.locator("[data-spot=left]").get_by_role("button", name="Add something").click()
    reader.page.keyboard.type("Orla's chair")

    expect(reader.form.locator("[data-field=text] .refusal")).to_contain_text('Take out "someone"')
    expect(reader.form.locator("[data-spot=left] .refusal")).to_contain_text("Orla")
    expect(reader.page.locator("#add")).to_be_disabled()
    reader.press("Cancel")
    expect(reader.page.locator("#draft-count")).to_have_text("1 correction")


def test_a_form_that_says_nothing_new_cannot_be_added(reader):
    with reader.page.expect_response("**/check"):
        reader.press("Edit look and furniture", reader.set_called("Tea room"))

    expect(reader.page.locator("#add")).to_be_disabled()


def test_the_sketches_follow_the_furniture_and_an_entry_can_be_edited_removed_and_brought_back(reader):
    reader.reword("Tea room", NEW_LOOK)
    sketch = reader.form.locator("[data-spot=front] img")
    furnished = sketch.get_attribute("src")

    reader.press("Remove all furniture")
    expect(sketch).not_to_have_attribute("src", furnished)
    reader.add()
    reader.page.reload()
    expect(reader.set_called("Tea room")).to_contain_text("In your corrections")
    reader.review()
    reader.press("Edit", reader.tray)
    expect(reader.form.get_by_label("Look:")).to_have_value(NEW_LOOK)
    reader.form.get_by_label("Look:").fill("Bare plaster.")
    reader.add()

    lines = reader.tray.locator(".decision")
    expect(lines).to_contain_text(["Bare plaster.", "Furniture"])
    reader.press("Remove", reader.tray)
    expect(lines).to_have_count(1)
    reader.press("Undo")
    expect(lines).to_contain_text(["Bare plaster.", "Furniture"])


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"<svg xmlns='http://www.w3.org/2000/svg'/>", "An SVG can't be used"), (bytes(21 * 2**20), "larger than 20 MiB")],
    ids=["svg", "large"],
)
def test_a_refused_upload_says_why_and_another_can_follow(reader, content, words):
    reader.press("Use my picture", reader.set_called("Tea room"))

    reader.upload(content)
    expect(reader.form.locator(".upload .refusal")).to_contain_text(words)
    reader.upload()
    reader.add()

    expect(reader.page.locator("#draft-count")).to_have_text("1 correction")


def test_a_case_is_done_only_while_its_correction_is_in_the_draft(reader):
    reader.page.get_by_text("Scenes without script text").click()
    case = reader.page.locator(".topic", has_text="Scenes without script text").locator(".case")

    reader.press("Change time", case)
    reader.form.get_by_role("radio", name="Night").check()
    reader.add()
    expect(case.get_by_label("Done")).to_be_checked()
    reader.review()
    reader.press("Remove")

    expect(case.get_by_label("Done")).not_to_be_checked()


def test_the_keyboard_alone_finds_a_shot_corrects_it_and_opens_the_tray(reader):
    page = reader.page

    page.keyboard.press("/")
    page.keyboard.type("S4.1")
    page.keyboard.press("Enter")
    while page.evaluate("document.activeElement.textContent") != "Redraw":
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#add")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#S4_Shot1 > .open")).to_be_focused()
    page.keyboard.press("t")

    expect(reader.tray).to_contain_text("Redraw: S4·1")


def test_two_tabs_of_one_browser_share_the_draft(reader):
    other = reader.page.context.new_page()
    other.goto(f"{reader.site.url}/season?series=summit")

    reader.choose_for_shot("S4_Shot1", "Change time", "Dusk")
    reader.add()

    expect(other.locator("#draft-count")).to_have_text("1 correction")


def test_without_a_broker_apply_plans_in_the_sites_own_process(site_of, director):
    reader = director(site_of(summit(1), summit(2)))
    reader.visit("/season?series=summit").get_by_role("link", name="Winding room").click()

    reader.press("Edit look and furniture")
    reader.form.get_by_label("Look:").fill(NEW_LOOK)
    reader.add()
    reader.review()
    reader.apply()

    reader.visit("/episode?id=summit-e2")
    expect(reader.set_called("Winding room")).to_contain_text(NEW_LOOK)


def test_when_the_broker_is_away_apply_says_so_and_keeps_the_draft(site, director, tmp_path):
    away = f"amqp://guest:guest@127.0.0.1:{reserve_port()}/"
    with ReviewProcess(tmp_path, store_url=site.settings["store_url"], amqp_url=away) as cut_off:
        reader = director(cut_off)
        reader.visit("/episode?id=summit-e1")
        reader.choose_for_shot("S4_Shot1", "Change time", "Dusk")
        reader.add()
        reader.review()

        reader.press("Apply")

        expect(reader.tray).to_contain_text("The planner can't be reached")
        expect(reader.page.locator("#apply")).to_be_enabled()
