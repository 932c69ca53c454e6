import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bgplan.memory.formats import record_of
from bgplan.messages.plan import NOTICE_CODES, Notice
from bgplan.review.attention import TOPICS, topics_of
from bgplan.review.language import Words
from bgplan.review.outline import Outline
from bgplan.review.page import misfits
from tests.support import strategies
from tests.support.plans import episode_of, link, plan_of, story_of
from tests.support.reports import (
    MARKUP,
    PINS,
    eventful_episode,
    eventful_plan,
    first_release,
    full_of_markup,
    long_episode,
    page_of,
    second_episode,
)


def text_of(page, start="<main>", end="</main>"):
    part = page[page.index(start) :]
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", "", re.sub("</(t[hd]|button)>", " ", part[: part.index(end)]))).split()
    )


def outline_of(episode, plan, language="en"):
    return Outline(story_of(episode), plan, record_of(plan), Words(language))


def section(page, name):
    return text_of(page, f'id="{name}"', "</section>").partition(">")[2].strip()


def test_each_join_is_put_down_to_its_quote_a_person_or_the_stages_agreeing():
    episode = eventful_episode(pins=PINS)

    joins = text_of(page_of(episode, eventful_plan(episode)), '<details class="joins">', "</details>")

    assert (
        "place 0 ↔ place 1 Through a door · Scene 1 “walks through the door” Not one building "
        "place 0 · place 3 Decided by hand place 2 Names suggest it"
    ) in joins


def test_a_set_has_its_look_once_and_each_background_what_it_adds_and_is_made_from():
    episode = eventful_episode()

    shown = section(page_of(episode, eventful_plan(episode)), "set-1")

    assert shown.count("A bare room with a bench.") == 1
    assert "Day Made from the floor plan Light of the day. S1·1 S1·2 S1·3" in shown
    assert "Night · after fire Made from “Day” Light of the night. The bench is after_fire. S5·1" in shown


def test_a_background_that_two_locations_share_is_one_image():
    episode = episode_of("L1 L1 L2")
    plan = plan_of(episode, sets=[["L1", "L2"]])

    page = page_of(episode, plan)

    assert (len(plan.plan.chain_bg_groups), page.count('<li id="state-')) == (2, 1)
    assert "5 new images to render" in text_of(page)
    assert "The script calls it: place 0 · place 1" in section(page, "set-1")
    assert "Wave 2 1 background" in section(page, "waves")


def test_in_a_series_the_bill_and_the_sets_say_what_an_earlier_episode_drew():
    episode, plan, _ = second_episode()

    page = page_of(episode, plan)

    assert re.search("10 new images to render 10 new .* 2 reused .* New Reused In all", text_of(page))
    assert re.search("Floor plans .* 1 1 2 Backgrounds .* 2 1 3 Shots .* 7 – 7", text_of(page, 'id="bill"', "</table>"))
    assert re.search("First drawn in episode 1 .* Day Reused from e1 .* Dusk New", section(page, "set-1"))
    assert "New in this episode" in section(page, "set-2")


def test_with_the_previous_plan_each_new_image_has_its_cause():
    episode = eventful_episode()
    first = eventful_plan(episode)
    episode["scenes"][5]["shots"][2]["description"] = "Another frame."
    corrections = [{"do": "redo", "id": "cb_l2_day_normal"}, {"do": "time", "shots": ["S3_Shot1"], "value": "dusk"}]
    second = plan_of(episode, plan_of(episode, first), corrections=corrections)

    assert section(page_of(episode, second, previous=first), "changes").endswith(
        "Of its images, 6 are no longer used. "
        "1 image that the earlier plan didn't have A place 2 Dusk "
        "1 image that a correction rejected A place 1 Day "
        "1 image in another set, time of day or condition S3·1 "
        "1 image with new words S6·3 "
        "2 images made from an image that is new S2·1 S2·2"
    )


def test_without_the_previous_plan_no_image_is_called_new_on_a_guess():
    episode = eventful_episode()
    second = plan_of(episode, eventful_plan(episode), corrections=[{"do": "redo", "id": "S2_Shot2"}])

    page = page_of(episode, second)

    assert re.search("1 new image to render 1 new .* 20 kept .* made with --previous", text_of(page))
    assert 'class="tag new"' not in page


@pytest.mark.parametrize(
    ("language", "names"),
    [
        ("en", ["Day", "Day · wet", "Day · dusty", "Day · Snow lies on the sill"]),
        ("ko", ["낮", "낮 · 변화", "낮 · 변화 2", "낮 · 직접 지정"]),
    ],
)
def test_states_are_named_in_the_pages_language_and_no_two_alike(language, names):
    episode = episode_of("L1 L1 L1 L1")
    first = plan_of(episode, conditions={"S1_Shot2": "wet", "S1_Shot3": "dusty"})
    own = {"do": "new_state", "shots": ["S1_Shot4"], "text": "Snow lies on the sill."}

    outline = outline_of(episode, plan_of(episode, first, corrections=[own]), language)

    assert [state.name for state in outline.states] == names


def test_a_plan_of_the_first_release_is_drawn_with_no_english_in_a_korean_states_name():
    episode, plan = first_release()
    for judged in plan.provenance.judgements["states"]:
        judged["state"]["condition"] = {"day": "normal", "night": "ceiling_collapsed"}[judged["state"]["time"]]

    page = page_of(episode, plan, "ko")

    assert set(re.findall('class="state [a-z]+">(.*?)<', page)) == {"낮", "밤 · 달라진 상태"}
    assert 'data-offer="redo"' in page


@pytest.mark.parametrize("edit", [dict.clear, lambda record: record["judgements"]["states"].popitem()])
def test_a_plan_that_another_program_made_is_drawn_with_no_corrections_on_offer(edit):
    episode = eventful_episode()
    plan = eventful_plan(episode)
    edit(plan.provenance.judgements)

    page = page_of(episode, plan)

    assert ("read here but not corrected" in text_of(page), "<button data-offer" in page) == (True, False)


def test_a_long_episodes_page_grows_by_little_more_than_a_kilobyte_a_shot():
    assert len(page_of(*long_episode(600)).encode()) - len(page_of(*long_episode(120)).encode()) < 480 * 1500


def test_notices_are_ranked_and_one_from_a_later_release_is_not_lost():
    episode = eventful_episode(pins=PINS)
    plan = eventful_plan(episode)
    plan.notices.insert(0, Notice(code="wording_removed", message="", subjects=["L1"]))
    plan.notices.append(Notice(code="novel", message="Something new.", subjects=["L1"]))

    codes = [topic.code for topic in topics_of(outline_of(episode, plan))]

    assert codes == [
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

    assert TOPICS.keys() - {"unknown", "link_parted"} == {notice.code for notice in plan.notices}
    assert "_" not in shown
    assert "L1" not in shown


def test_both_languages_have_the_same_words_with_the_same_fields():
    def fields(language):
        return {key: set(re.findall(r"\{(\w+)", str(text))) for key, text in Words(language).texts.items()}

    assert fields("en") == fields("ko")


def test_locations_with_one_label_are_told_apart():
    episode = episode_of("L1 L2 L3")
    for place in episode["locations"]:
        place["label"] = "INN"

    shown = text_of(page_of(episode, plan_of(episode, outdoor=["L3"])))

    assert "A INN (L1) B INN (L2) C INN (outdoor)" in shown


def test_a_case_says_what_happened_and_what_was_chosen_and_offers_its_corrections():
    episode = eventful_episode()

    shown = section(page_of(episode, eventful_plan(episode)), "attention")

    assert (
        "only one reading puts these in one building. B place 4 D place 5 They stay apart, so they may not look alike. "
        "The planner's note: The classify stage sees one building here, but the other stage does not. "
        "Make one building Done"
    ) in shown


def test_a_link_that_a_correction_has_parted_asks_for_no_second_decision():
    episode = eventful_episode()
    plan = plan_of(episode, eventful_plan(episode), corrections=[{"do": "alone", "location": "L2"}])

    levels = {topic.code: topic.level for topic in topics_of(outline_of(episode, plan))}

    assert (levels["link_parted"], "link_rejected" in levels) == ("note", False)


def test_a_rejected_link_within_one_building_is_not_said_to_part_it():
    episode = episode_of("L1 L1 L2")
    plan = plan_of(episode, buildings=[["L1", "L2"]], links=[link("L1", "L2", quote="never written")])

    shown = section(page_of(episode, plan), "attention")

    assert re.search("one building all the same.* Take out of building Done", shown)


@pytest.mark.parametrize("language", ["en", "ko"])
def test_markup_in_any_text_is_escaped_exactly_once(language):
    page = page_of(*full_of_markup(), language)

    assert (page.count("<script"), page.count("<img"), page.count('onerror="')) == (2, 0, 0)
    assert "&amp;lt;/script" not in page
    assert MARKUP in text_of(page)


@settings(max_examples=20)
@given(strategies.episodes(), st.sampled_from(["en", "ko"]), st.data())
def test_any_plan_is_drawn_with_every_shot_and_no_link_that_leads_nowhere_or_off_the_page(episode, language, data):
    episode = episode | {"pins": data.draw(strategies.consistent_pins(story_of(episode)))}
    story = story_of(episode)

    page = page_of(episode, plan_of(episode, judge=data.draw(strategies.judges(fails=True))), language)

    addresses = set(re.findall(r'(?:href|src)="(.*?)"', page))
    shots, ids = {f"#{name}" for name in story.shots}, {f"#{name}" for name in re.findall(r' id="(.*?)"', page)}
    assert shots <= addresses <= shots | ids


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
