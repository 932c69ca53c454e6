"""An answerer that knows an episode's labels, as a perfect model would."""

from bgplan.messages.arrangement import SIDES
from tests.support.answers import material_of, question_of, scenery, shots_in, view


class LabelledAnswerer:
    """It recognises locations by label and shots by description, so both must be unique in the episode."""

    def __init__(self, episode, labels):
        self.labels = labels
        self.location_of = {place["label"]: place["short_id"] for place in episode["locations"]}
        self.building_of = {place: number for number, group in enumerate(labels["buildings"]) for place in group}
        self.shot_of = {
            shot["description"]: f"S{scene['scene_index']}_Shot{shot['shot_index']}"
            for scene in episode["scenes"]
            for shot in scene["shots"]
        }
        self.set_of = {
            shot.get("loc") or scene["primary_location"]: labels["sets"][self.shot_of[shot["description"]]]
            for scene in episode["scenes"]
            for shot in scene["shots"]
        }
        self.state_names = list(dict.fromkeys(labels["states"].values()))
        self.time_of_state = {}

    def __call__(self, request):
        return getattr(self, question_of(request))(material_of(request))

    def buildings(self, places):
        found = {}
        for place in places:
            location = self.location_of[place["label"]]
            found.setdefault(self.building_of.get(location, location), []).append(place["n"])
        return list(found.values())

    def sets(self, material):
        groups = self.buildings([*material["locations"], *material.get("others", [])])
        last_of = {number: members[-1] for members in groups for number in members}
        indoor = {
            entry["n"]: self.labels["indoor"].get(self.location_of[entry["label"]], True)
            for entry in material["locations"]
        }
        names = {
            entry["n"]: self.set_of.get(self.location_of[entry["label"]], entry["n"]) for entry in material["locations"]
        }
        same = {name: n for n, name in names.items()}
        return {
            "locations": [
                {"n": n, "name": "area", "indoor": indoor[n], "set": same[names[n]], "building": last_of[n]}
                for n in indoor
            ]
        }

    def connections(self, material):
        return {"buildings": self.buildings(material["locations"]), "links": [], "names": self.labels.get("names", [])}

    def states(self, material):
        def state_of(shot, scene):
            name = self.labels["states"][self.shot_of[shot["shows"]]]
            time = self.time_of_state.setdefault(name, scene["time"])
            return shot.get("at", scene["at"]), time, f"look_{self.state_names.index(name)}"

        def side_of(shot, _):
            """The labels name a set's sides freely, so they go to the four sides in the order of first use."""
            name = self.shot_of[shot["shows"]]
            views = self.labels.get("views", {})
            if name not in views:
                return "open"
            in_set = (view for other, view in views.items() if self.labels["sets"][other] == self.labels["sets"][name])
            return SIDES[list(dict.fromkeys(in_set)).index(views[name]) % len(SIDES)]

        return scenery(material, state_of, side_of)

    def shots(self, material):
        shown = [shot for scene in material["scenes"] for shot in (*scene.get("earlier", []), *scene.get("shots", []))]
        number_of = {self.shot_of[shot["shows"]]: shot["n"] for shot in shown}
        views = []
        for shot, _ in shots_in(material):
            accepted = self.labels["references"][self.shot_of[shot["shows"]]]
            zooms = [number_of.get(entry["shot"], 0) for entry in accepted if entry["usage"] == "zoom_in_detail"]
            views.append(view(shot["n"], size="close", zoom_of=max(zooms)) if zooms else view(shot["n"]))
        return {"shots": views}
