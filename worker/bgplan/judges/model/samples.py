"""What the probe and `doctor` ask: each real question, about one built-in scene.

A tiny call passes where real ones fail, for their schema, size or output limit. So each of these is 1 to 4 KB.
"""

from bgplan.judges.model.asking import call_for
from bgplan.judges.model.prompts import PROMPT_FILES, misnamed_prompts, prompt_for
from bgplan.judges.model.question import Prompt
from bgplan.judges.model.questions.connections import ScriptConnections
from bgplan.judges.model.questions.sets import Sets, sets_question
from bgplan.judges.model.questions.shots import Shots
from bgplan.judges.model.questions.states.question import States
from bgplan.judges.model.questions.states.sites import sites_of
from bgplan.judges.model.questions.states.tasks import runs_of
from bgplan.llm.calls import Call
from bgplan.llm.endpoint import Endpoint
from bgplan.logs import log
from bgplan.messages.episode import Episode
from bgplan.planning.answers import STAGE_OF, Brief, KnownSets, QuestionName
from bgplan.settings import Settings
from bgplan.story.ids import building_id, set_id
from bgplan.story.index import Story
from bgplan.story.sets import Building, Design, Set

_WORLD = (
    "A hill observatory in the late 1950s, kept going on very little money. Materials are whitewashed brick, riveted "
    "iron, brass and varnished larch. Colours are muted: slate, cream and bottle green. Rooms are lit by their windows "
    "or by shaded bulbs, and nothing in them was made after the war. Paint is worn wherever a hand would rest."
)
_PLACES = (
    (
        "Observatory, chart room",
        "A square room on the ground floor, with a plank floor and one deep window that faces the valley. Shallow "
        "drawers for star charts line two walls. A tiled stove stands in the corner, a long table under a green lamp "
        "fills the middle, and an iron spiral stair rises through the ceiling.",
    ),
    (
        "Observatory, dome",
        "A round chamber under a ribbed copper roof, whose slit is opened by a chain and wheel. A brass refractor "
        "stands on a brick pier, beside a rolling ladder. The spiral stair comes up through a railed hatch, and a "
        "pendulum clock hangs between two narrow cupboards.",
    ),
)
_TEXT = (
    "Rain has stopped. The astronomer spreads a chart on the long table and weighs its corners down with a kettle, a "
    "boot and two books. Her assistant feeds the stove and reads out last night's figures. One of them is wrong, and "
    "they both know which. She rolls the chart up, takes the lamp from its hook and climbs the spiral stair from the "
    "chart room into the dome. He follows with the logbook under his arm, and hauls on the chain until the slit stands "
    "open. The clouds are breaking up over the ridge. She swings the telescope round to the east and waits."
)
_SHOTS = (
    ("L01", "Wide from the doorway: the long table, the wall of drawers, the stove and the foot of the spiral stair."),
    ("L01", "The astronomer leans over the chart under the green lamp, with the deep window behind her."),
    ("L01", "Close on the corner of the chart, held flat by the kettle, and a pencilled ring around one faint star."),
    ("L02", "Wide on the dome as the two come up through the hatch, the telescope dark against the ribs of the roof."),
    ("L02", "The assistant hauls on the chain, and a strip of pale sky widens above the brass tube and the ladder."),
    (
        "L02",
        "From above the hatch: the astronomer on the rolling ladder, one hand on the tube, swinging it to the east.",
    ),
    ("L02", "The logbook lies open on the brick pier under the lamp, with the pendulum clock out of focus behind it."),
    (
        "L02",
        "Through the open slit, the last clouds pull away from the ridge, and the first star stands over the valley.",
    ),
    ("L02", "The two of them wait side by side below the eyepiece, very small under the copper ribs of the dark roof."),
)


def sample_story() -> Story:
    places = [{"short_id": f"L0{n}", "label": label, "description": text} for n, (label, text) in enumerate(_PLACES, 1)]
    shots = [{"shot_index": n, "loc": place, "description": text} for n, (place, text) in enumerate(_SHOTS, 1)]
    heading = "INT. OBSERVATORY - DUSK"
    scene = {"scene_index": 1, "heading": heading, "text": _TEXT, "primary_location": "L01", "shots": shots}
    episode = {"episode_id": "sample", "visual_world_rules": _WORLD, "locations": places, "scenes": [scene]}
    return Story(Episode.model_validate(episode))


def _sample_brief(locations: list[str]) -> Brief:
    building = Building(building_id("sample"))
    main_sets = {location: set_id(location) for location in locations}
    sets = {name: Set(name, "room", building.id, Design(indoor=True)) for name in main_sets.values()}
    return Brief(
        KnownSets(sets, {building.id: building}, main_sets), tuple(locations), frozenset(sets), frozenset(sets)
    )


def sample_calls(settings: Settings) -> list[Call]:
    story = sample_story()
    locations, shots = list(story.shots_at), list(story.shots.values())
    brief = _sample_brief(locations)
    tasks = [task for run in runs_of(story, brief, settings.prompt_tokens) for piece in run for task in piece]
    connections = ScriptConnections(story)
    prompts: dict[QuestionName, Prompt] = {
        Sets.question: sets_question(story, locations, KnownSets()).prompt(locations, lean=False),
        ScriptConnections.question: connections.prompt(connections.pieces([1], settings.prompt_tokens)[0], lean=False),
        States.question: States(sites_of(story, brief)).prompt(tasks, lean=False),
        Shots.question: Shots(story).prompt(shots, lean=False),
    }
    return [call_for(name, settings.model_for(STAGE_OF[name]), prompt, settings) for name, prompt in prompts.items()]


def open_endpoint(settings: Settings) -> Endpoint:
    """Raises SettingsError, also for a prompt file that can't be used."""
    for name in misnamed_prompts(settings.prompts_dir):
        log.warning("prompt_ignored", file=name, expected=list(PROMPT_FILES.values()))
    for prompt in PROMPT_FILES:
        prompt_for(prompt, settings.prompts_dir)
    return Endpoint(settings, sample_calls(settings))
