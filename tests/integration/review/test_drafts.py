import json
import re
from copy import deepcopy

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from bgplan.messages.corrections import REQUIRED_FIELDS
from tests.support.episodes import renumbered
from tests.support.review import EPISODES, NEW_LOOK, SERIES, attributes, paid_for, picture, summit, text_of


def tray_of(answer):
    return text_of(f"<main>{answer['html']}</main>")


def bill_in(answer):
    return tuple(map(int, re.search(r'data-new="(\d+)" data-to-pay="(\d+)"', answer["html"]).groups()))


def buttons_of(site, episode_id):
    """Each with what it is about. The viewer gives its shot to those that have none."""
    page, shots = site.page("/episode", id=episode_id), site.plan(episode_id).provenance.input_hashes.shots
    found = [(offer, json.loads(on)) for offer, on in re.findall("data-offer=\"(\\w+)\" data-on='(.*?)'", page)]
    return [(offer, each) for offer, on in found for each in ([[shot] for shot in shots] if on == [""] else [on])]


def filled_in(site, form, choose):
    """The corrections that a form gives, with `choose` picking each answer."""
    for part in re.split("(?=<div data-correction=)", form["html"])[1:]:
        [correction] = attributes(part, "data-correction")
        for field in re.split("(?=<(?:label|fieldset) data-field=)", part)[1:]:
            for name, answer in choose(attributes(field, "value") or [{}]).items():
                correction[name] = [*correction.get(name, []), *answer] if isinstance(answer, list) else answer
        if "<textarea" in part:
            correction["text"] = choose([NEW_LOOK, "Bare plaster."])
        for arrangement in attributes(part, "data-original"):
            correction["arrangement"] = arrangement | {"middle": [{"kind": "table", "name": "billiard table"}]}
        if 'type="file"' in part:
            correction["value"] = site.request("POST", "/uploads", content=picture(choose(["red", "blue"]))).json()[
                "image"
            ]
        yield correction


def drawn_draft(site, data):
    entries = []
    for _ in range(data.draw(st.integers(1, 4))):
        episode_id = data.draw(st.sampled_from(EPISODES))
        buttons = buttons_of(site, episode_id)
        offer = data.draw(st.sampled_from(sorted({offer for offer, _ in buttons})))
        form = site.form(episode_id, offer, data.draw(st.sampled_from([on for name, on in buttons if name == offer])))
        corrections = filled_in(site, form, lambda options: data.draw(st.sampled_from(options)))
        entries += [site.entry(episode_id, **correction) for correction in corrections]
    return entries


@pytest.mark.parametrize("has_images", [True, False])
@settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_whatever_is_pressed_the_previews_bill_is_the_applied_one_unless_a_judge_is_asked(
    summit_site, has_images, data
):
    with summit_site(has_images) as site:
        ever = paid_for(*site.plans())
        finished = set(sorted(ever)[:: data.draw(st.integers(1, 3))]) if has_images else set()
        site.render(finished)
        for _ in range(2):  # The second may withdraw the first.
            before, entries = paid_for(*site.plans()), drawn_draft(site, data)
            ever |= paid_for(*site.published)
            shown = site.preview(entries)

            left = site.apply(entries)

            after = paid_for(*site.plans())
            assert {entry["key"] for entry in left}.isdisjoint(shown["accepted"])
            if shown["next"] and "At least" not in shown["brief"]:
                added = after - before - finished if has_images else after - ever
                assert bill_in(shown) == (len(added), len(after - finished))


def test_every_kind_of_correction_has_a_form(site):
    tea_room, winding_room = ["L01"], ["L02"]
    site.apply([site.entry("summit-e1", do="same_set", locations=tea_room + winding_room)])
    buttons = {offer: (name, on) for name in EPISODES for offer, on in buttons_of(site, name)}
    buttons |= {"same_state": ("summit-e1", ["S6_Shot1"]), "side": ("summit-e1", ["S3_Shot1"])}
    buttons |= {"apart": ("summit-e1", ["L01", "L03"]), "describe": ("summit-e1", [site.set_at("summit-e1", "L01").id])}

    forms = [site.form(name, offer, on) for offer, (name, on) in buttons.items()]

    assert {each["do"] for form in forms for each in attributes(form["html"], "data-correction")} == set(
        REQUIRED_FIELDS
    )


def test_a_preview_covers_the_series_and_writes_nothing(site):
    plans = site.plans()
    entry = site.entry("summit-e2", do="describe", id=site.set_at("summit-e2", "L04").id, text=NEW_LOOK)

    shown = site.preview([entry])

    assert re.search(r"Episode 1 \d+ images Episode 2 \d+ images Episode 3 \d+ images", tray_of(shown))
    assert (site.plans(), site.published) == (plans, [])


def test_where_nothing_is_rendered_the_bill_has_all_that_is_still_to_pay(site):
    everything = len(paid_for(*site.plans()))

    shown = site.preview([site.entry("summit-e3", do="redo", id="S6_Shot1")])

    assert (shown["brief"], bill_in(shown)) == ("1 new image · 0.04 USD", (1, everything))
    assert f"Still to pay for in the whole series Now {everything} images" in tray_of(shown)


def test_the_bill_says_at_least_where_the_judge_would_be_asked(site):
    assert site.preview([site.entry("summit-e1", do="rejudge", locations=["L05"])])["brief"].startswith("At least")


@pytest.mark.parametrize("words", ["someone", "she", "a couple"])
def test_a_refusal_names_its_field_and_the_other_corrections_are_still_applied(site, words):
    refused = site.entry("summit-e1", do="describe", id=site.set_at("summit-e1", "L01").id, text=f"Here {words} sat.")
    sound = site.entry("summit-e1", do="time", shots=["S4_Shot1"], value="dusk")

    checked = site.post("/check", draft={"series": SERIES, "entries": [refused, sound]}, episode="summit-e1")
    left = site.apply([refused, sound])

    [refusal] = checked["refusals"][refused["key"]]
    assert (refusal["field"], checked["refusals"][sound["key"]]) == ("text", [])
    assert re.match(f'Take out ".*{words.split()[-1]}', refusal["text"])
    assert [entry["key"] for entry in left] == [refused["key"]]
    assert [standing.do for standing in site.plan("summit-e1").corrections] == ["time"]


def test_a_refusal_names_its_rival_in_words(site):
    first = site.entry("summit-e1", do="time", shots=["S3_Shot1", "S3_Shot2"], value="dusk")
    second = site.entry("summit-e1", do="time", shots=["S3_Shot1"], value="night")

    assert "This contradicts “Time of day: S3·1, S3·2 → Dusk”" in tray_of(site.preview([first, second]))


def test_a_later_choice_about_the_same_subject_replaces_the_earlier_even_from_another_episode(site):
    name = site.set_at("summit-e1", "L01").id
    entries = [site.entry(episode_id, do="describe", id=name, text=f"{NEW_LOOK} Again.") for episode_id in EPISODES[:2]]
    entries += [site.entry("summit-e1", do="side", shots=["S3_Shot1"], value=side) for side in ("left", "right")]

    assert site.preview(entries)["superseded"] == [entries[0]["key"], entries[2]["key"]]


def test_a_draft_is_carried_across_a_revision_that_renumbers_everything(site):
    before = {job.id: job for job in site.plan("summit-e1").render_jobs}
    entries = [
        site.entry("summit-e1", do="time", shots=["S4_Shot1"], value="dusk"),
        site.entry("summit-e1", do="reference", shot="S3_Shot3", source="S3_Shot1", ref_usage="atmosphere_reference"),
        site.entry("summit-e1", do="redo", id="S5_Shot2"),
        site.entry("summit-e1", do="redo", id="cb_l04_day_normal"),
        site.entry("summit-e1", do="indoor", location="L06", value=True),
    ]
    kept = site.preview(entries)["entries"]
    site.submit(renumbered(summit(1)) | {"revision": 2})

    assert site.apply(kept) == []

    plan = site.plan("summit-e1")
    assert {(each.do, *each.shots, *each.locations, each.source or each.target) for each in plan.corrections} == {
        ("time", "S5_Shot2", None),
        ("reference", "S4_Shot4", "S4_Shot2"),
        ("redo", "S6_Shot3", "S6_Shot3"),
        ("redo", "cb_l05_day_normal"),
        ("indoor", "L01", None),
    }
    assert paid_for(plan).isdisjoint(before[name].fingerprint for name in ("S5_Shot2", "cb_l04_day_normal"))


def test_an_entry_whose_shot_is_cut_waits_in_the_draft_until_the_shot_returns(site):
    kept = site.preview([site.entry("summit-e1", do="time", shots=["S4_Shot1"], value="dusk")])["entries"]
    cut = deepcopy(summit(1))
    cut["scenes"][3]["shots"][0]["description"] = "Gulls wheel past a chimney."

    site.submit(cut | {"revision": 2})
    waiting = site.preview(kept)
    site.submit(summit(1) | {"revision": 3})

    assert waiting["next"] is None
    assert re.search("Time of day: S4·1 → Dusk .* missing from the episode's latest text", tray_of(waiting))
    assert site.apply(waiting["entries"]) == []


def test_a_picture_that_is_replaced_already_is_not_rejected_again_but_can_still_be_supplied(site):
    image = site.request("POST", "/uploads", content=picture()).json()["image"]
    redo = site.entry("summit-e1", do="redo", id="cb_l02_day_normal")
    supply = site.entry("summit-e1", do="use_image", id="cb_l02_day_normal", value=image)
    site.apply([redo])

    assert "replaced already" in tray_of(site.preview([redo]))
    assert site.apply([supply]) == []
    assert all(image in {job.fingerprint for job in site.plan(name).render_jobs} for name in EPISODES[:2])


def test_a_picture_that_the_image_store_lacks_is_refused(site):
    entry = site.entry("summit-e1", do="use_image", id="cb_l02_day_normal", value="0" * 64)

    assert "Upload it again" in tray_of(site.preview([entry]))


def test_a_button_of_a_plan_that_has_moved_on_opens_no_form(site):
    shown = site.plan("summit-e1").request_id
    site.submit(renumbered(summit(1)) | {"revision": 2})
    wanted = {"episode": "summit-e1", "plan": shown, "offer": "time", "on": ["S4_Shot2"]}

    reply = site.request("POST", "/form", json=wanted | {"draft": {"series": SERIES, "entries": []}})

    assert reply.status_code == 409


def test_a_message_that_a_revision_overtakes_is_refused_and_its_entries_still_apply(site):
    shown = site.preview([site.entry("summit-e1", do="time", shots=["S4_Shot1"], value="dusk")])
    site.submit(renumbered(summit(1)) | {"revision": 2})

    answers = [site.post(path, message=shown["next"]["message"]) for path in ("/apply", "/progress")]

    assert [(answer["state"], "based_on" in answer["text"]) for answer in answers] == [("refused", True)] * 2
    assert site.preview(shown["entries"])["stamp"] != shown["stamp"]
    assert site.apply(shown["entries"]) == []


def test_the_entries_of_an_episode_that_the_store_has_lost_can_still_be_seen(site):
    [entry] = site.preview([site.entry("summit-e1", do="time", shots=["S4_Shot1"], value="dusk")])["entries"]

    assert re.search("gone Time of day.* no longer has", tray_of(site.preview([entry | {"episode_id": "gone"}])))


@pytest.mark.parametrize(
    "correction",
    [{}, {"do": "fly"}, {"do": ["time"]}, {"do": "time", "shots": 3}, {"do": "time", "shots": [["S4_Shot1"], {}]}],
)
def test_an_entry_that_is_no_correction_is_refused_by_itself(site, correction):
    sound = site.entry("summit-e1", do="redo", id="S7_Shot1")

    assert site.preview([site.entry("summit-e1", **correction), sound])["accepted"] == [sound["key"]]
