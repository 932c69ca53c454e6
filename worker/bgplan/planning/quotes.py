"""The check that a change's quote is in the episode."""

from collections.abc import Iterator

from bgplan.planning.links import quote_in
from bgplan.story.index import Story, StoryScene
from bgplan.story.states import Change

_SHORTEST_QUOTE = 4  # Korean needs no more to tell of a fire


def quoted(story: Story, change: Change) -> str | None:
    """The episode's own words that the quote stands for, if its scene holds them."""
    scene = story.scene_at.get(change.scene)
    found = (quote_in(text, change.quote, _SHORTEST_QUOTE) for text in quotable_texts(story, scene)) if scene else ()
    return next(filter(None, found), None)


def quotable_texts(story: Story, scene: StoryScene) -> Iterator[str]:
    yield from (scene.text, scene.heading)
    yield from (shot.description for shot in story.shots_in[scene])
    for location in scene.locations:
        yield from (story.locations[location].label, story.locations[location].description)
