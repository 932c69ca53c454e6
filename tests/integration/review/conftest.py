import shutil
from contextlib import contextmanager

import pytest

from tests.support.review import reviewing, summit


@pytest.fixture(scope="session")
def summit_site(tmp_path_factory):
    """Opens the site on a fresh copy of a store that holds the shipped series."""
    planned = tmp_path_factory.mktemp("summit")
    with reviewing(f"sqlite:///{planned}/store") as site:
        site.submit(*map(summit, (1, 2, 3)))

    @contextmanager
    def opened(has_images=True):
        folder = shutil.copytree(planned, tmp_path_factory.mktemp("site"), dirs_exist_ok=True)
        (folder / "images").mkdir()
        with reviewing(f"sqlite:///{folder}/store", folder / "images" if has_images else None) as site:
            yield site

    return opened


@pytest.fixture
def site(summit_site):
    with summit_site() as opened:
        yield opened
