"""From a plan to a request for each of its images. It follows "Building each image request" in contracts/README.md."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

MOST_INPUTS = 3  # Some models take no more.
LONGEST_PROMPT = 32_000

USAGES = {
    "zoom_in_detail": "The same moment: reframe this image, and add nothing.",
    "exact_background": "The same set at another moment: keep this image's background as it is.",
    "atmosphere_reference": "Take only light and palette from this image, not its layout.",
}
EARLIER_FLOOR_PLAN = "An earlier floor plan of this building: keep the areas that the two have in common."
EARLIER_BACKGROUND = "This set as it was drawn before: keep it, and change its view, light and condition only as told."
BACKGROUND = "The set: stage the shot in it, and change it only as the setting says."
OTHER_SIDE = "This set, facing another way: take its materials, colours and light, not its layout."
SKETCH = "A grey sketch of the view: follow its perspective and the place of each thing, not its style."
RESEMBLES = "This place in another episode: keep it recognisable, but take no people, light or framing from it."


@dataclass(frozen=True)
class Input:
    """Another image, or a sketch."""

    use: str
    fingerprint: str = ""
    svg: str = ""
    if_missing: str = ""  # words to stand in for it


@dataclass(frozen=True)
class Request:
    id: str
    fingerprint: str
    lines: list[str]
    inputs: list[Input] = field(default_factory=list)  # The one to start from is first: some models edit that one.
    rules: str = ""
    svg: str | None = None  # the image itself
    supplied: bool = False
    extra: Any = None  # the producer's, such as the characters in the shot

    @property
    def needs(self) -> list[str]:
        """The images to wait for. One that it only resembles is used if it is there."""
        return [image.fingerprint for image in self.inputs if image.fingerprint and image.use != RESEMBLES]

    def prompt(self, given: list[Input]) -> str:
        words = [missing.if_missing for missing in self.inputs if missing not in given]
        uses = [f"Image {number}: {image.use}" for number, image in enumerate(given, 1)]
        own = "\n".join(filter(None, (*self.lines, *words, *uses)))
        return f"{self.rules[: max(0, LONGEST_PROMPT - len(own) - 1)]}\n{own}".strip()


def requests_in(plan: Json, use_sketches: bool = True) -> dict[str, Request]:
    """By fingerprint. Of several jobs with one fingerprint, the first is the one to draw from."""
    prompts, rules = _Prompts(plan, use_sketches), plan["visual_world_rules"]
    requests: dict[str, Request] = {}
    for job in plan["render_jobs"]:
        for fingerprint in job.get("inherits", []):  # For when that plan's image never came here.
            source = plan["inherited"][fingerprint]
            supplied = source.get("supplied", False)
            earlier = Request(source["id"], fingerprint, [source["description"]], rules=rules, supplied=supplied)
            requests.setdefault(fingerprint, earlier)
        lines, inputs = getattr(prompts, job["kind"])(job)
        own = {name: job[name] for name in ("id", "fingerprint", "svg", "supplied", "extra") if name in job}
        requests.setdefault(job["fingerprint"], Request(lines=lines, inputs=inputs, rules=rules, **own))
    return requests


class _Prompts:
    """For each kind of job, its lines and inputs. Plans of earlier releases lack the fields read with `get`."""

    def __init__(self, plan: Json, use_sketches: bool) -> None:
        self.sketches, self.use_sketches = plan.get("sketches", {}), use_sketches
        self.fingerprints = {job["id"]: job["fingerprint"] for job in plan["render_jobs"]}
        self.assets = {asset["id"]: asset for asset in plan["plan"]["floor_plans"] + plan["plan"]["chain_bg_groups"]}
        self.places = {place["short_id"]: place.get("description") or place["label"] for place in plan["locations"]}
        self.looks = {film_set["id"]: film_set["look"] for film_set in plan.get("sets", [])}
        self.references = {_shot_id(shot): shot["location_refs"] for shot in plan["dependency"]["dependencies"]}

    def floor_plan(self, job: Json) -> tuple[list[str], list[Input]]:
        inputs = [Input(EARLIER_FLOOR_PLAN, image) for image in job.get("inherits", [])]
        return [self.assets[job["id"]]["description"]], inputs

    def chain_bg(self, job: Json) -> tuple[list[str], list[Input]]:
        background = self.assets[job["id"]]
        parents = [self.fingerprints[background["parent_id"]]] if background["parent_id"] else []
        inputs = [Input(EARLIER_BACKGROUND, image) for image in (*parents, *job.get("inherits", []))]
        if self.use_sketches and (sketch := self._sketch(job)):
            inputs += sketch
        elif area := self._area(background):
            floor_plan = self.fingerprints[background["floor_plan_id"]]
            inputs.append(Input(f"A floor plan: follow the layout of area {area}, seen from eye level.", floor_plan))
        return ["An empty set, without people.", background["description"], _time_of(background)], inputs

    def shot(self, job: Json) -> tuple[list[str], list[Input]]:
        place = f"Setting: {self.looks.get(job.get('set_id')) or self.places[job['location_id']]}"
        backgrounds = [self.fingerprints[need] for need in job["needs"] if need in self.assets]
        backgrounds += job.get("inherits", [])
        use = OTHER_SIDE if job.get("sketch") else BACKGROUND
        inputs = [Input(use, image, if_missing=place) for image in backgrounds] + self._sketch(job)
        for reference in self.references[job["id"]]:
            kept = "; ".join(element["label"] for element in reference["keep_elements"])
            parts = (USAGES[reference["ref_usage"]], kept and f"Keep: {kept}.", reference["ignore_elements"])
            earlier_shot = Input(" ".join(filter(None, parts)), self.fingerprints[_shot_id(reference)])
            inputs.insert(len(inputs) if reference["ref_usage"] == "atmosphere_reference" else 0, earlier_shot)
        if job.get("resembles"):
            inputs.append(Input(RESEMBLES, job["resembles"]))
        setting = f"Setting: {job['setting']}" if job.get("setting") else "" if backgrounds else place
        return [job["description"], _time_of(job), setting], inputs

    def _sketch(self, job: Json) -> list[Input]:
        return [Input(SKETCH, svg=svg)] if (svg := self.sketches.get(job.get("sketch"))) else []

    def _area(self, background: Json) -> int:
        """0 for a set that is not on this floor plan."""
        if background.get("set_id"):
            return int(background["area"])
        return int(self.assets[background["floor_plan_id"]]["location_ids"].index(background["location_id"])) + 1


def _shot_id(shot: Json) -> str:
    return f"S{shot['scene_index']}_Shot{shot['shot_index']}"


def _time_of(subject: Json) -> str:
    return "" if subject["time"] == "none" else f"Time of day: {subject['time']}."
