import base64
import re
from decimal import Decimal
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bgplan.images import Refusal, open_image_store
from bgplan.memory.carried import opened
from bgplan.memory.library import Library
from bgplan.messages.arrangement import ThingKind
from bgplan.messages.dead_letter import MessageKind, Reason
from bgplan.messages.plan import NOTICE_CODES, Notice, Via
from bgplan.review.attention import topics_of
from bgplan.review.bill import bill_of
from bgplan.review.fit import misfits
from bgplan.review.language import words_in
from bgplan.review.naming import building_name, room_name, shared_name
from bgplan.review.outline import outline_of
from bgplan.settings import Price
from tests.support import strategies
from tests.support.plans import episode_of, in_series, job, link, plan_of, story_of
from tests.support.reports import (
    MARKUP,
    PINS,
    eventful_episode,
    eventful_plan,
    full_of_markup,
    page_of,
    released,
    second_episode,
    with_markup,
)
from tests.support.review import picture, text_of


def section(page, name, end="</section>"):
    return text_of(page, f'id="{name}"', end)


def topics(episode, plan):
    outline = outline_of(story_of(episode), plan, Library(""), words_in("en"))
    return {topic.code: topic.level for topic in topics_of(outline)}


@pytest.fixture(scope="module")
def eventful():
    episode = eventful_episode()
    return episode, eventful_plan(episode)


def test_a_building_has_its_totals_and_a_floor_plan_with_names_and_cameras_and_each_set_its_area(eventful):
    page = page_of(*eventful)

    drawn = base64.b64decode(re.search('class="floor-plan" src=".*?base64,(.*?)"', page)[1]).decode()
    areas = {room.set_id: room.area for room in eventful[1].plan.floor_plans[0].layout.rooms}
    assert section(page, "building-A", "</header>") == "A place 0, place 1, place 2 3 sets · 5 backgrounds · 9 shots"
    assert all(word in drawn for word in ("place 1", "bay window", "camera"))
    assert [int(section(page, name).split()[0]) for name in areas] == list(areas.values())


@pytest.mark.parametrize(
    ("titles", "name", "first_room"),
    [
        (["MILL - LOFT", "Mill, workshop", "Yard"], "MILL", "LOFT"),
        (["TOWN HALL DESK", "TOWN HALL (outdoor)", "OFFICE"], "TOWN HALL", "DESK"),
        (["Connie's kitchen", "Connie's hall"], "Connie's", "Kitchen"),
        (["빵집 주방", "빵집", "골목"], "빵집", "주방"),
        (["Main hall", "Main office"], "Main hall, Main office", "Main hall"),
        (["Hall", "Loft", "Yard", "Cellar"], "Hall, Loft and 2 more", "Hall"),
    ],
)
def test_a_building_is_named_by_what_its_rooms_share_or_else_by_several_of_them(titles, name, first_room):
    assert (building_name(titles, words_in("en")), room_name(titles[0], shared_name(titles))) == (name, first_room)


def test_each_background_has_its_sketch_which_the_file_holds_once(eventful):
    page, sketches = page_of(*eventful), eventful[1].sketches

    embedded = re.findall('<image id="(.*?)" .*?base64,(.*?)"', page)
    assert sorted(base64.b64decode(data).decode() for _, data in embedded) == sorted(sketches.values())
    assert set(re.findall('<use href="#(.*?)"', page)) == {name for name, _ in embedded}


def test_with_an_image_store_the_file_holds_the_finished_pictures_and_bills_the_rest(eventful, tmp_path):
    episode, plan = eventful
    (tmp_path / f"{job(plan, 'S1_Shot1').fingerprint}.png").write_bytes(picture())
    (tmp_path / f"{job(plan, 'S1_Shot2').fingerprint}.png").write_bytes(b"cut short")
    left = plan.images.new - plan.images.free - 2

    page = page_of(episode, plan, images=open_image_store(str(tmp_path)), price=Price(Decimal("50"), "KRW"))

    assert (page.count("data:image/jpeg"), page.count('class="picture finished')) == (1, 1)
    assert section(page, "bill").startswith(f"{left} images still to pay for {left * 50:,} KRW")


def test_the_saved_page_has_nothing_to_press_and_no_address_but_its_own(eventful):
    page = page_of(*eventful)

    assert ("data-offer=" in page, "fetch(" in page) == (False, False)
    assert {address[:1] for address in re.findall('(?:href|src)="(?!data:)(.*?)"', page)} == {"#"}


def test_each_join_is_put_down_to_its_quote_a_person_or_the_stages_agreeing():
    episode = eventful_episode(pins=PINS)

    joins = text_of(page_of(episode, eventful_plan(episode)), '<details class="joins"', "</details>")

    assert (
        "place 0 ↔ place 1 Through a door · Scene 1 “walks through the door” "
        "place 0 · place 3 Decided by hand place 2 Names suggest it"
    ) in joins


def test_a_background_that_two_locations_share_is_one_picture():
    episode = episode_of("L1 L1 L2")
    plan = plan_of(episode, sets=[["L1", "L2"]])

    page = page_of(episode, plan)

    assert (len(plan.plan.chain_bg_groups), page.count('data-kind="background"')) == (2, 1)
    assert "The script calls it: place 0 · place 1" in text_of(page)


@pytest.mark.parametrize("scene", ["L1 L1", "L1 L1 L1"], ids=["inherited", "among its jobs"])
def test_a_shot_says_that_its_background_is_an_earlier_episodes_and_shows_its_sketch(scene):
    page = page_of(*second_episode(scene))

    assert re.search("Background place 0 Day FFront Reused from episode 1", section(page, "S1_Shot1", "</li>"))
    assert re.search(r'id="S1_Shot1".*?class="picture (\w+)', page, re.S)[1] == "sketch"


def test_a_bill_says_how_many_of_its_unrendered_images_another_episode_needs_too():
    first = plan_of(in_series(1, "L1 L1 L1"))
    second = plan_of(in_series(2, "L1 L1 L1"), follows=first)

    bill = bill_of(second, opened(second)[0], None, finished=frozenset())

    assert (bill.to_pay, bill.shared) == (4, 1)


def test_the_render_order_leaves_out_what_is_kept_or_reused():
    episode, first = second_episode("L1 L1 L1")
    second = plan_of(episode, first, corrections=[{"do": "redo", "id": "S1_Shot3"}])

    assert "background" not in section(page_of(episode, first), "waves")
    assert section(page_of(episode, second), "waves").endswith("time. Wave 1 1 shot S1·3")


def test_with_the_previous_plan_each_new_image_has_its_cause(eventful):
    episode, first = eventful_episode(), eventful[1]
    episode["scenes"][5]["shots"][2]["description"] += " Again."
    corrections = [
        {"do": "redo", "id": "cb_l2_day_normal_back"},
        {"do": "time", "shots": ["S3_Shot1"], "value": "dusk"},
    ]
    second = plan_of(episode, plan_of(episode, first), corrections=corrections)

    assert section(page_of(episode, second, previous=first), "differences").endswith(
        "1 image that the earlier plan didn't have place 2 Dusk FFront "
        "1 image that a correction rejected place 1 Day BBack "
        "1 image in another set, time of day or condition S3·1 "
        "1 image with new words S6·3 "
        "2 images made from an image that is new S2·1 S2·2"
    )


def test_corrections_in_force_name_their_shots_and_those_asleep_are_listed_apart(eventful):
    episode, first = eventful
    corrections = [
        {"do": "time", "shots": ["S4_Shot1", "S4_Shot2"], "value": "dusk"},
        {"do": "side", "shots": ["S1_Shot1"], "value": "left"},
        {"do": "new_state", "shots": ["S7_Shot2"], "text": "Snow lies on the sill."},
        {"do": "dismiss", "id": first.changes[0].id},
    ]
    cut = episode | {"revision": 2, "scenes": episode["scenes"][:6]}

    page = page_of(cut, plan_of(cut, plan_of(episode, first, corrections=corrections)))

    standing = section(page, "standing", "</ol>")
    assert all(
        said in standing for said in ("Time of day: S4·1, S4·2 → Dusk", "Side: S1·1 → Left", "A dismissed change")
    )
    assert "Snow lies on the sill." in section(page, "dormant", "</ol>")


def test_a_change_shows_its_quote(eventful):
    assert "place 0 Scene 4 “Fire guts the room.”" in section(page_of(*eventful), "changes")


@pytest.mark.parametrize(
    ("language", "names"),
    [
        ("en", ["Day", "Day · wet", "Day · dusty", "Day · Snow lies on the sill"]),
        ("ko", ["낮", "낮 · 변화", "낮 · 변화 2", "낮 · 직접 지정"]),
    ],
)
def test_states_are_named_in_the_pages_language_and_no_two_alike(language, names):
    episode = episode_of("L1 L1 L1 L1")
    first = plan_of(episode, passing={"S1_Shot2": "wet", "S1_Shot3": "dusty"})
    own = {"do": "new_state", "shots": ["S1_Shot4"], "text": "Snow lies on the sill."}

    page = page_of(episode, plan_of(episode, first, corrections=[own]), language)

    assert re.findall('class="caption"><span class="state day">(.*?)<', page) == names


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("sample", ["v1", "v1_full", "v2", "v3"])
def test_a_plan_of_an_earlier_release_is_shown_with_every_shot(sample, language):
    episode, plan = released(sample)

    page = page_of(episode, plan, language)

    assert re.findall('class="tile shot" id="(.*?)"', page) == list(story_of(episode).shots)
    assert language == "en" or not re.search('class="state [a-z]+">[^<]*[a-z]', page)


@pytest.mark.parametrize("record", [{}, {"version": 999}])
def test_a_plan_of_another_program_or_a_later_release_is_shown_with_its_sketches(record):
    episode = eventful_episode()
    plan = eventful_plan(episode)
    plan.provenance.judgements = record

    assert 'class="picture sketch' in page_of(episode, plan)


def test_notices_are_ranked_and_one_from_a_later_release_is_not_lost():
    episode = eventful_episode(pins=PINS)
    plan = eventful_plan(episode)
    plan.notices.insert(0, Notice(code="wording_removed", message="", subjects=["L1"]))
    plan.notices.append(Notice(code="novel", message="Something new.", subjects=["L1"]))

    assert list(topics(episode, plan)) == [
        "references_defaulted",
        "unknown",
        "grouping_disagreement",
        "wording_removed",
    ]
    assert "Something new." in text_of(page_of(episode, plan))


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_notice_has_plain_words_and_names_its_subjects(language):
    episode = eventful_episode()
    plan = eventful_plan(episode)
    subjects = ["L1", "S1_Shot1", "cb_l1_day_normal", "fp_l1"]
    plan.notices = [Notice(code=code, message="", subjects=subjects) for code in NOTICE_CODES if code != "pin_applied"]

    shown = section(page_of(episode, plan, language), "attention")

    assert topics(episode, plan).keys() == NOTICE_CODES.keys() - {"pin_applied", "lasting_change"}
    assert ("_" in shown, "L1" in shown) == (False, False)


def test_a_korean_page_folds_the_planners_english_away_and_labels_the_image_models(eventful):
    page = page_of(*eventful, "ko")

    unfolded = re.sub('<details class="remark">.*?</details>', "", page, flags=re.S)
    assert re.findall("[A-Za-z]{3,}", section(unfolded, "attention").replace("place", "")) == []
    assert "이미지 모델에 보내는 세트의 모습A bare room" in text_of(page)


def test_both_languages_have_the_same_words_with_the_same_fields():
    def fields(language):
        return {key: set(re.findall(r"\{(\w+)", str(text))) for key, text in words_in(language).texts.items()}

    assert fields("en") == fields("ko")


@pytest.mark.parametrize(
    ("prefix", "kinds"),
    [("reason.", Reason), ("trouble.dead_", MessageKind), ("upload.", Refusal), ("thing.", ThingKind), ("via.", Via)],
)
def test_there_are_words_for_every_value_that_a_page_may_be_given(prefix, kinds):
    assert {prefix + kind for kind in get_args(kinds)} <= words_in("en").texts.keys()


def test_locations_with_one_label_are_told_apart():
    episode = episode_of("L1 L2 L3")
    for place in episode["locations"]:
        place["label"] = "INN"

    shown = text_of(page_of(episode, plan_of(episode, outdoor=["L3"])))

    assert re.search(r"A INN \(L1\) .* B INN \(L2\) .* C INN \(outdoor\)", shown)


def test_a_rejected_link_within_one_building_is_not_said_to_part_it():
    episode = episode_of("L1 L1 L2")
    plan = plan_of(episode, buildings=[["L1", "L2"]], links=[link("L1", "L2", quote="never written")])

    assert "one building all the same" in section(page_of(episode, plan), "attention")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_markup_in_any_text_is_escaped_exactly_once(language):
    episode = with_markup(eventful_episode())

    for page in (page_of(*full_of_markup(), language), page_of(episode, plan_of(episode), language)):
        assert (page.count("<script"), page.count("<img src=x"), page.count('onerror="')) == (1, 0, 0)
        assert "&amp;lt;/script" not in page
        assert MARKUP in text_of(page)


@settings(max_examples=25)
@given(strategies.episodes(), st.sampled_from(["en", "ko"]), st.data())
def test_any_plan_is_shown_with_every_shot_and_no_link_that_leads_nowhere(episode, language, data):
    page = page_of(episode, plan_of(episode, judge=data.draw(strategies.judges(fails=True))), language)

    addresses, ids = set(re.findall(r'href="#(.*?)"', page)), re.findall(r' id="(.*?)"', page)
    assert set(story_of(episode).shots) <= addresses <= set(ids)
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda episode: episode.update(episode_id="e2"), "a plan of e1, and the episode is e2"),
        (lambda episode: episode.update(revision=2), "revision 1, and the episode is revision 2"),
        (lambda episode: episode["scenes"][0]["shots"][0].update(description="New."), "S1_Shot1 is not the episode's"),
        (lambda episode: episode["scenes"].pop(4), "S5_Shot1"),
        (lambda episode: episode.pop("pins"), "follows a pin on L1, L4 that the episode doesn't have"),
        (lambda episode: episode.update(pins=PINS | {"apart": [["L1", "L2"]]}), "joins locations of pins.apart[0]"),
        (lambda episode: episode.update(pins={"apart": [["L1", "L99"]]}), '"L99" is no location'),
    ],
)
def test_a_plan_does_not_fit_an_episode_that_it_was_not_made_from(edit, cause):
    episode = eventful_episode(pins=PINS)
    plan = eventful_plan(episode)

    edit(episode)

    assert cause in "\n".join(misfits(story_of(episode), plan))
