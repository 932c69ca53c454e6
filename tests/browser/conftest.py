from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.browser.director import Director
from tests.support.review import summit
from tests.support.review_process import ReviewProcess
from tests.support.seasons import files_of
from tests.support.studio import running_studio
from tests.support.waiting import PATIENCE
from tests.support.worker_process import run_bgplan

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def director(browser):
    """Opens a new browser on a site, and fails the test if a script fails or the page's policy is broken."""
    directors = []

    def arriving(site, **options):
        directors.append(Director(browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options), site))
        return directors[-1]

    yield arriving
    for each in directors:
        each.page.context.close()
    assert [complaint for each in directors for complaint in each.complaints] == []


@pytest.fixture
def studio(amqp_url, prefix, postgresql_url):
    """Two workers have planned the shipped series."""
    with running_studio(amqp_url, prefix, postgresql_url) as running:
        running.start(2, judge="rules")
        for number in (1, 2, 3):
            running.planned(summit(number))
        yield running


@pytest.fixture
def studio_site(studio, tmp_path):
    (tmp_path / "images").mkdir()
    settings = {"amqp_url": studio.broker.url, "prefix": studio.broker.prefix, "store_url": studio.store_url}
    with ReviewProcess(tmp_path, images_url=tmp_path / "images", image_price="0.04 USD", **settings) as site:
        yield site


@pytest.fixture(scope="session")
def site_of(tmp_path_factory):
    """Starts a site with no broker on a new store that holds these episodes."""
    with ExitStack() as stack:

        def started(*episodes):
            folder = tmp_path_factory.mktemp("site")
            (folder / "images").mkdir()
            settings = {"store_url": f"sqlite:///{folder}/store", "judge": "rules", "images_url": folder / "images"}
            done = run_bgplan("submit", "--no-broker", *files_of(folder, *episodes), **settings)
            assert done.returncode == 0, done.stderr
            return stack.enter_context(ReviewProcess(folder, "--no-broker", **settings))

        yield started
