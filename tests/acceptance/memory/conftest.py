import pytest

from tests.support.studio import running_studio


@pytest.fixture
def store_url(request, tmp_path):
    """PostgreSQL, unless the test asks for both. tests/integration/store has all that is the store's own on both."""
    if getattr(request, "param", "postgresql") == "postgresql":
        return request.getfixturevalue("postgresql_url")
    return f"sqlite:///{tmp_path}/store"


@pytest.fixture
def studio(amqp_url, prefix, store_url):
    with running_studio(amqp_url, prefix, store_url) as studio:
        studio.broker.declare()
        yield studio
