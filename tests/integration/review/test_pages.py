import html
import re

import pytest

from bgplan.failures import EpisodeFailed
from bgplan.messages.episode import Continuity
from bgplan.store import arrivals
from tests.support.review import EPISODES, NEW_LOOK, SERIES, paid_for, picture, reviewing, summit, text_of
from tests.support.samples import sample_database


def section(page, name):
    return text_of(page, f'id="{name}"', "</section>")


def crawled(site):
    """Each page by its address, and each link's page and anchor. Every address must answer."""
    pages, waiting, anchors = {}, ["/"], set()

    while waiting:
        if (address := waiting.pop()) not in pages:
            reply = site.request("GET", address)
            assert reply.status_code == 200, address
            pages[address] = reply.text if "html" in reply.headers["content-type"] else ""
            for link in map(html.unescape, re.findall(r'(?:href|src)="([/#][^"]*)"', pages[address])):
                path, _, anchor = link.partition("#")
                waiting += [path] if path else []
                anchors.add((path or address, anchor))
    return pages, anchors


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_link_and_picture_of_every_page_leads_somewhere(site, language):
    site.render(list(paid_for(site.plan("summit-e1")))[::2])
    site.page("/", language=language)

    pages, anchors = crawled(site)

    assert {address.partition("?")[0].split("/")[1] for address in pages} == {
        *("", "season", "set", "episode", "sketch", "images")
    }
    assert [(path, anchor) for path, anchor in anchors if anchor and f'id="{anchor}"' not in pages[path]] == []
    assert all(f'<html lang="{language}">' in page for page in pages.values() if page)


def test_the_language_is_the_browsers_until_the_reader_chooses(site):
    def language(**options):
        return re.search('<html lang="(..)"', site.request("GET", "/", **options).text)[1]

    assert [language(), language(headers={"Accept-Language": "fr, ko-KR;q=0.9, en;q=0.5"})] == ["en", "ko"]
    assert [language(params={"language": "ko"}), language(headers={"Accept-Language": "en"})] == ["ko", "ko"]


def test_the_season_has_its_sets_by_episode_its_lasting_changes_and_its_bill(site):
    plans = site.plans()
    site.render(paid_for(plans[0]))
    left = len(paid_for(*plans) - paid_for(plans[0]))

    page = site.page("/season", series="summit")

    assert f"{left} images still to pay for {left * 0.04:.2f} USD" in section(page, "bill")
    assert re.search(
        r"Summit Station \d sets .* Tea room .* Episode 2 Day · burnt .* Parcels office", section(page, "sets"), re.I
    )
    assert f"“{plans[0].changes[0].quote}”" in section(page, "changes")
    assert re.search(r"Episode 1 summit-e1 19 – 0 0.00 USD", section(page, "episodes"))


def test_without_an_image_store_the_season_counts_each_image_once_and_nothing_can_be_uploaded(summit_site):
    with summit_site(has_images=False) as site:
        page = site.page("/season", series="summit")

        assert f"{len(paid_for(*site.plans()))} images to pay for in all" in section(page, "bill")
        assert 'data-offer="use_image"' not in site.page("/episode", id="summit-e1")
        assert "BGPLAN_IMAGES_URL" in site.request("POST", "/uploads", content=picture()).json()["error"]


def test_a_long_season_shows_six_episodes_at_a_time_and_each_season_has_its_page(site):
    places = [(1, number) for number in range(4, 9)] + [(2, 1)]
    for season, number in places:
        place = {"series": "summit", "season": season, "episode": number}
        site.submit(summit(3) | {"episode_id": f"s{season}e{number}", "continuity": place})

    def columns(**query):
        return re.findall(
            r"Episode (\d)", text_of(site.page("/season", series="summit", **query), "<thead", "</thead>")
        )

    assert [columns(), columns(start=8), columns(season=2)] == [list("123456"), ["7", "8"], ["1"]]


def test_a_set_has_its_sides_states_labels_changes_and_every_shot(site):
    tea_room = site.set_at("summit-e1", "L01").id
    shots = [job for plan in site.plans() for job in plan.render_jobs if getattr(job, "set_id", "") == tea_room]

    page = site.page("/set", series=SERIES, id=tea_room)

    assert "Summit Station, tea room · SUMMIT STATION - TEA ROOM" in text_of(page)
    assert re.search("Day FFront Episode 1, Episode 3 .* Night · burnt", section(page, "backgrounds"))
    assert re.findall('id="side-(.*?)"', page) == ["front", "right", "back", "left"]
    assert re.search("Episode 1 Scene 6 .* Undone later .* Episode 3", section(page, "changes"))
    assert [job.description for job in shots if job.description not in text_of(page)] == []


def test_a_shot_shows_its_own_picture_or_else_its_backgrounds_or_else_a_sketch(site):
    jobs = {job.id: job for job in site.plan("summit-e1").render_jobs}

    def kind():
        return re.search(r'id="S3_Shot1".*?class="picture (\w+)', site.page("/episode", id="summit-e1"), re.S)[1]

    shown = [kind()]
    for name in (jobs["S3_Shot1"].needs[0], "S3_Shot1"):
        site.render([jobs[name].fingerprint])
        shown.append(kind())

    assert shown == ["sketch", "background", "finished"]


def test_the_render_order_lists_only_what_the_image_store_lacks(site):
    plan = site.plan("summit-e2")
    site.render(job.fingerprint for job in plan.render_jobs if job.id != "S4_Shot3")

    page = site.page("/episode", id="summit-e2")

    assert "1 image still to pay for" in section(page, "bill")
    assert section(page, "waves").endswith("Wave 1 1 shot S4·3")


def test_a_correction_of_a_set_is_listed_in_every_episode_that_shows_it_and_withdrawn_from_any(site):
    site.apply([site.entry("summit-e1", do="describe", id=site.set_at("summit-e1", "L01").id, text=NEW_LOOK)])

    listed = [section(site.page("/episode", id=name), "decisions") for name in EPISODES]
    site.apply([site.entry("summit-e3", do="withdraw", id=site.plan("summit-e3").corrections[0].id)])

    assert all(re.search(f"New look: .*tea room {NEW_LOOK}", text, re.I) for text in listed)
    assert "Made in episode 1" in listed[2]
    assert [plan.corrections for plan in site.plans()] == [[], [], []]


def test_a_match_to_the_series_names_both_sets(site):
    bram, orla = site.set_at("summit-e2", "L01").id, site.set_at("summit-e1", "L05").id

    site.apply([site.entry("summit-e2", do="known_set", id=bram, value=orla)])

    listed = section(site.page("/episode", id="summit-e2"), "decisions")
    assert "Set of the series: Bram's kitchen → Orla's kitchen" in listed


def test_a_dead_lettered_episode_is_listed_with_its_cause(site):
    with pytest.raises(EpisodeFailed, match="invalid_episode"):
        site.submit(summit(1) | {"episode_id": "stray", "revision": 2})

    assert "stray Last message failed" in section(site.page("/"), "troubles")
    assert re.search("no plan yet.* The message has a fault", text_of(site.page("/episode", id="stray")))


def test_episodes_that_wait_or_are_out_of_date_are_listed_and_say_why(site):
    entry = site.entry("summit-e1", do="describe", id=site.set_at("summit-e1", "L02").id, text=NEW_LOOK)
    message = site.preview([entry])["next"]["message"]
    site.submit_without_replanning(message)
    site.run(site.store.database.write(arrivals.note, "summit-e5", Continuity(series="summit", episode=5), 600))

    assert section(site.page("/"), "troubles").endswith("Episode 2 Out of date summit · Episode 5 Waiting")
    assert "waiting for the plan of episode 4" in text_of(site.page("/episode", id="summit-e5"))
    assert "will be planned again shortly" in text_of(site.page("/episode", id="summit-e2"))
    assert "Episode 5 summit-e5 Waiting" in section(site.page("/season", series="summit"), "episodes")
    assert site.post("/progress", message=message) == {"state": "replanning", "text": "Updating 1 other episode…"}


@pytest.mark.parametrize("name", ["a/b", "..", "a?b#c&d=e", "100%", "회차 1"])
def test_any_id_has_its_pages_in_either_store(store_url, name):
    with reviewing(store_url) as site:
        site.submit(summit(1) | {"episode_id": name, "continuity": {"series": name, "episode": 1}})
        links = {html.unescape(link) for link in re.findall('(?:href|src)="(/[^"#]+)', site.page("/"))}
        links |= {html.unescape(link) for link in re.findall('href="(/set[^"]+)', site.page("/season", series=name))}

        assert {link.partition("?")[0] for link in links} == {"/season", "/episode", "/set", "/sketch"}
        assert {site.request("GET", link).status_code for link in links} == {200}
        assert site.request("GET", "/episode?id=%00").status_code == 404


@pytest.mark.parametrize(
    "address",
    [
        "/episode",
        "/episode?id=x",
        "/season?series=x",
        "/season?series=summit&season=x",
        "/set?series=series:summit&id=x",
    ],
)
def test_what_does_not_exist_is_not_found(site, address):
    reply = site.request("GET", address)

    assert (reply.status_code, text_of(reply.text).startswith("There is no such page")) == (404, True)


def test_an_empty_store_says_how_to_fill_it_and_a_damaged_one_says_that_it_fails(tmp_path):
    (tmp_path / "damaged").write_bytes(b"no database" * 1000)

    with reviewing(f"sqlite:///{tmp_path}/empty") as site:
        assert "bgplan submit" in text_of(site.page("/"))
    with reviewing(f"sqlite:///{tmp_path}/damaged") as site:
        reply = site.request("GET", "/")
        assert (reply.status_code, "The store is not answering" in reply.text) == (503, True)


@pytest.mark.parametrize("sample", ["v1", "v2", "v2_series", "v3"])
def test_a_store_of_an_earlier_release_has_all_its_pages(tmp_path, sample):
    sample_database(sample, tmp_path / "store")
    (tmp_path / f"{'5a' * 32}.png").write_bytes(picture())  # the one that a correction in v3 supplies

    with reviewing(f"sqlite:///{tmp_path}/store", tmp_path) as site:
        pages, anchors = crawled(site)

    assert any(address.startswith("/episode") for address in pages)
    assert [(path, anchor) for path, anchor in anchors if anchor and f'id="{anchor}"' not in pages[path]] == []
