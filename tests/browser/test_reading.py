from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.episodes import example
from tests.support.plans import episode_of, plan_of
from tests.support.reports import MARKUP, full_of_markup, page_of, with_markup
from tests.support.review import summit

_CUT_OR_OUTSIDE = """() => [...document.querySelectorAll("main :is(h1, h2, h3, h4, .caption, button), dialog[open] *")]
    .filter((part) => part.checkVisibility() && !part.closest("svg, select"))
    .filter((part) => part.getBoundingClientRect().right > innerWidth + 1
        || part.matches("h3, h4") && part.scrollWidth > part.clientWidth + 1)
    .map((part) => part.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def site(site_of):
    return site_of(*map(summit, (1, 2, 3)), example("korean"), with_markup(summit(1)))


@pytest.fixture
def saved(browser, tmp_path):
    """Opens a saved page offline, and fails the test if the browser complains or asks for anything else."""
    page, complaints = browser.new_page(offline=True), []
    page.on("console", lambda line: complaints.append(line.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or complaints.append(sent.url))

    def opened(episode, plan, address=""):
        (tmp_path / "plan.html").write_text(page_of(episode, plan), encoding="utf-8")
        page.goto((tmp_path / "plan.html").as_uri() + address)
        return page

    yield opened
    page.close()
    assert complaints == []


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("width", [1280, 768, 390])
def test_every_page_and_dialog_fits_the_screen_with_no_heading_cut(site, director, width, language):
    reader = director(site, viewport={"width": width, "height": 800}, locale=language, has_touch=width < 800)
    page = reader.page
    of_a_set = reader.visit("/season?series=summit").locator(".matrix th[scope=row] a").first.get_attribute("href")

    for address in ("/", "/season?series=summit", of_a_set, "/episode?id=brewery-e03", "/episode?id=summit-e1"):
        reader.visit(address)
        assert (page.evaluate("document.documentElement.scrollWidth"), page.evaluate(_CUT_OR_OUTSIDE)) == (width, [])
    for pressed, shown in ((".set > header [data-offer=describe]", reader.form), ("#S3_Shot3 > .open", reader.viewer)):
        page.locator(pressed).first.click()
        expect(shown).to_be_visible()
        assert page.evaluate(_CUT_OR_OUTSIDE) == []
        page.keyboard.press("Escape")


def test_markup_in_ids_names_and_script_text_stays_text_on_every_page_and_in_the_draft(site, director):
    reader = director(site)
    page = reader.visit("/season?" + urlencode({"series": MARKUP}))
    expect(page.locator("h1")).to_have_text(MARKUP)

    page.locator(".matrix th[scope=row] a").first.click()
    expect(page.locator("#shots")).to_contain_text(MARKUP)
    page.locator("#shots .open").first.click()
    reader.press("Move to another set", reader.viewer)
    reader.form.get_by_label("Set").select_option(index=1)
    reader.add()
    reader.review()

    expect(reader.tray).to_contain_text("</script></template>")
    assert (page.evaluate("window.ran"), page.locator("img[src=x]").count()) == (None, 0)


def test_a_page_of_another_site_can_neither_read_nor_post(site, director):
    reader = director(site)
    other = reader.page.context.new_page()
    elsewhere = site.url.replace("127.0.0.1", "localhost")  # To a browser, another name is another site.
    form = f'<form method="post" action="{site.url}/apply"><button>Go</button></form>'
    other.route("**/forged", lambda route: route.fulfill(body=form, content_type="text/html"))
    other.goto(f"{elsewhere}/forged")

    with other.expect_response("**/apply") as posted:
        other.get_by_role("button").click()

    assert posted.value.status in (401, 403)
    assert other.goto(elsewhere).status == 401


def test_the_saved_page_shows_markup_as_it_is(saved):
    page = saved(*full_of_markup(), "#S1_Shot2")

    expect(page.locator("#viewer")).to_contain_text(MARKUP)
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("scene 20", ["S20_Shot1", "S20_Shot2"]),
        ("장면 2", ["S2_Shot1", "S2_Shot2"]),
        ("S20·2", ["S20_Shot2"]),
        ("Connie’s DESK", ["S3_Shot1"]),
        ("Joe's", ["S4_Shot1"]),
    ],
)
def test_the_search_knows_scenes_by_number_and_either_apostrophe(saved, query, found):
    episode = episode_of(*["L1 L1"] * 21)
    episode["scenes"][2]["shots"][0]["description"] = "Connie's desk."
    episode["scenes"][3]["shots"][0]["description"] = "Joe’s desk."
    page = saved(episode, plan_of(episode))

    page.locator("#search").fill(query)

    assert page.locator(".board .tile:visible").evaluate_all("tiles => tiles.map(tile => tile.id)") == found


def test_arrows_walk_the_shots_a_reference_leads_to_its_source_and_back_retraces(saved):
    episode = episode_of("L1 L1", "L2", "L1")
    page = saved(episode, plan_of(episode), "#S1_Shot2")
    title = page.locator("#viewer-title")

    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(title).to_have_text("Scene 3, shot 1")
    page.locator("#viewer .source a").click()
    expect(title).to_contain_text("Scene 1")
    page.go_back()
    expect(title).to_have_text("Scene 3, shot 1")
    page.keyboard.press("Escape")

    expect(page.locator("#S3_Shot1 > .open")).to_be_focused()


def test_on_paper_each_reference_has_what_it_keeps_and_leaves_out_and_there_is_nothing_to_press(site, director):
    reader = director(site)
    page = reader.visit("/episode?id=summit-e1")
    reader.choose_for_shot("S4_Shot1", "Change time", "Dusk")
    reader.add()
    expect(page.locator("#draft-cost")).to_contain_text("new image")

    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")

    printed = page.locator("body").inner_text()
    references = page.locator(".board .source").count()
    assert printed.count("Keeps from that shot") == printed.count("Leaves out") == references > 0
    assert "Time of day: S4·1 → Dusk" in printed
    assert (page.locator("button:visible").count(), page.locator("details:not([open]):visible").count()) == (0, 0)
