"""With real workers, a broker and PostgreSQL."""

import re

from playwright.sync_api import expect

from tests.support.episodes import renumbered
from tests.support.review import EPISODES, NEW_LOOK, paid_for, picture, summit
from tests.support.seasons import files_of


def standing_in(studio, episode_id):
    return sorted((each.do, *each.shots) for each in studio.stored(episode_id).corrections)


def test_four_corrections_are_billed_for_the_season_applied_and_found_in_every_episode(
    studio, studio_site, director, tmp_path
):
    before = paid_for(*map(studio.stored, EPISODES))
    for fingerprint in before:
        (tmp_path / "images" / f"{fingerprint}.png").write_bytes(picture("grey"))
    reader = director(studio_site)
    page = reader.page

    page.get_by_role("link", name="summit", exact=True).click()
    reader.press("Dismiss", page.locator("#changes li", has_text="burnt"))
    reader.add()
    page.locator("#episodes").get_by_role("link", name="Episode 2").click()
    reader.reword("Tea room", NEW_LOOK)
    reader.add()
    reader.press("Use my picture", reader.set_called("Winding room"))
    reader.upload()
    reader.add()
    reader.choose_for_shot("S5_Shot1", "Change side", "Back")
    reader.add()
    reader.review()
    bill = reader.tray.locator("#cost").inner_text()
    reader.apply()

    added = len(paid_for(*map(studio.stored, EPISODES)) - before)
    assert re.match(rf"{added} new images\s+{added * 0.04:.2f} USD\s.*Episode 1.*Episode 2.*Episode 3", bill, re.S)
    expect(page.locator("#draft-bar")).to_be_hidden()
    expect(page.locator("#S5_Shot1 .caption")).to_contain_text("Back")
    for episode_id in EPISODES:
        reader.visit(f"/episode?id={episode_id}")
        expect(reader.set_called("Tea room")).to_contain_text(NEW_LOOK)
        expect(page.locator(".state", has_text="burnt")).to_have_count(0)
    for episode_id in EPISODES[:2]:
        reader.visit(f"/episode?id={episode_id}")
        expect(reader.set_called("Winding room").locator(".tile:has(.finished)")).to_contain_text("Uploaded")
    expect(reader.visit("/season?series=summit").locator("#bill")).to_contain_text(f"{added} images still to pay for")
    log = studio_site.output().partition("\n")[2]
    assert "corrections_sent" in log
    assert not any(secret in log for secret in (studio_site.link.partition("=")[2], NEW_LOOK, "tea room"))


def test_two_browsers_and_a_revision_lose_no_draft_and_no_correction(studio, studio_site, director):
    first, second = director(studio_site), director(studio_site)
    for reader in (first, second):
        reader.visit("/episode?id=summit-e1")
    first.choose_for_shot("S4_Shot1", "Change time", "Dusk")
    first.add()
    first.review()
    second.reword("Tea room", NEW_LOOK)
    second.add()
    second.choose_for_shot("S5_Shot1", "Change side", "Left")  # This form is still open when the revision comes.

    studio.planned(renumbered(summit(1)) | {"revision": 2})
    second.add()
    second.page.reload()
    first.press("Apply")
    expect(first.tray).to_contain_text("The plan has moved on")
    expect(first.tray).to_contain_text("Time of day: S5·2 → Dusk")
    second.review()
    studio.kill_all()  # so that both messages wait in the queue, based on one plan
    for reader in (first, second):
        reader.press("Apply")
        expect(reader.tray).to_contain_text("Waiting for the planner")
    first.page.reload()
    studio.start(2, judge="rules")

    for reader in (first, second):
        expect(reader.page.locator("#toast")).to_contain_text("Applied")
        expect(reader.page.locator("#draft-bar")).to_be_hidden()
    assert standing_in(studio, "summit-e1") == [("arrange",), ("describe",), ("side", "S6_Shot2"), ("time", "S5_Shot2")]
    assert standing_in(studio, "summit-e3") == [("arrange",), ("describe",)]


def test_a_workers_refusal_is_shown_and_the_draft_can_be_applied_to_the_plan_that_overtook_it(
    studio, studio_site, director, tmp_path
):
    reader = director(studio_site)
    reader.visit("/episode?id=summit-e1")
    reader.choose_for_shot("S4_Shot1", "Change time", "Dusk")
    reader.add()
    reader.review()
    studio.kill_all()

    reader.press("Apply")
    expect(reader.tray).to_contain_text("Waiting for the planner")
    studio.run(
        "submit", "--no-broker", "--judge", "rules", *files_of(tmp_path, renumbered(summit(1)) | {"revision": 2})
    )
    studio.start(judge="rules")

    expect(reader.tray).to_contain_text("The planner refused this")
    expect(reader.tray).to_contain_text("Time of day: S5·2 → Dusk")
    reader.apply()
    assert standing_in(studio, "summit-e1") == [("time", "S5_Shot2")]
