"""The docs list the settings, events and metrics that the code has, and every link in them leads somewhere."""

import re
from pathlib import Path
from types import SimpleNamespace

from bgplan.service.metrics import Metrics
from bgplan.settings import VARIABLES, Settings
from bgplan.store.backlog import Backlog
from tests.support.logged_events import Emitted, logged_events

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def rows(page, first_heading):
    """Of every table with that first heading: the other cells, by the name in the first."""
    tables = re.findall(rf"^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", (DOCS / page).read_text("utf-8"), re.MULTILINE)
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for table in tables for line in table.splitlines()]
    return {name.strip("`"): cells for name, *cells in lines}


def names_in(cell):
    return set(re.findall(r"`(\w+)`", cell))


def test_every_setting_is_documented_with_its_default(monkeypatch):
    documented, defaults = rows("settings.md", "Variable"), Settings()
    assert documented.keys() == set(VARIABLES.values())
    for field, variable in VARIABLES.items():
        default = documented[variable][0].strip("`")
        assert bool(default) == (getattr(defaults, field) is not None), variable
        monkeypatch.setenv(variable, default)
    assert Settings().model_dump() == defaults.model_dump()


def test_every_event_is_documented_with_its_level_and_fields():
    emitted = logged_events()
    # What the syntax does not show: fields passed as **, and the event that the formatter makes.
    emitted["call_finished"].fields |= {"outcome", "error"}
    emitted["library_log"] = Emitted({"warning"}, {"logger", "message"})
    documented = rows("monitoring.md", "Event")
    assert {name: Emitted({level}, names_in(fields)) for name, (level, fields, _) in documented.items()} == emitted


def test_every_metric_is_documented_with_its_type_and_labels():
    registry = Metrics(SimpleNamespace(in_flight=0, outage=None, backlog=Backlog(), pause=lambda: None)).registry
    served = {
        family.name + "_total" * (family.type == "counter"): (family.type, family.samples[0].labels.keys() - {"le"})
        for family in registry.collect()
        if not family.name.startswith("process_")
    }
    documented = rows("monitoring.md", "Metric")
    assert {name: (kind, names_in(labels)) for name, (kind, labels, _) in documented.items()} == served
    outcomes = next(family for family in registry.collect() if family.name == "bgplan_episodes").samples
    assert rows("monitoring.md", "An episode's `outcome`").keys() == {sample.labels["outcome"] for sample in outcomes}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_and_anchor_exists():
    for page in [*ROOT.glob("*.md"), ROOT / "contracts/README.md", *DOCS.glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


def test_every_page_that_the_code_names_exists():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "worker").rglob("*.py"))
    assert set(re.findall(r"docs/([\w-]+\.md)", source)) <= {page.name for page in DOCS.glob("*.md")}
