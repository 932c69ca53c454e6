import pytest

from bgplan.settings import SettingsError, load_settings


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("BGPLAN_AMQP_URL", "me:hunter2@broker:5672"),
        ("BGPLAN_AMQP_URL", "http://me:hunter2@broker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2@/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2@broker:99999/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2@bro..ker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:12/hunter2@broker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:12?hunter2@broker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:x@y/hunter2@broker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2#@broker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:[hunter2@broker/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2@one,two/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2@one:5672,two:5672/"),
        ("BGPLAN_AMQP_URL", "amqps://me:hunter2@one/,amqp://me:hunter2@two/"),
        ("BGPLAN_AMQP_URL", "amqp://me:hunter2@one/film,amqp://me:hunter2@two/"),
        ("OPENAI_BASE_URL", "localhost:8000/v1"),
        ("OPENAI_BASE_URL", "https://me:hunter2@/v1"),
        ("OPENAI_BASE_URL", "https://gateway/v1?api-key=hunter2"),
        ("OPENAI_API_KEY", "hunter2\nhunter2"),
        ("OPENAI_API_KEY", "“hunter2”"),
        ("BGPLAN_EXTRA_HEADERS", "X-Key: hunter2"),
        ("BGPLAN_EXTRA_HEADERS", '["hunter2"]'),
        ("BGPLAN_EXTRA_HEADERS", '{"X-Key hunter2": ""}'),
        ("BGPLAN_EXTRA_HEADERS", '{"X-Key": "hunter2\\nX-Other: 1"}'),
        ("BGPLAN_EXTRA_HEADERS", '{"X-Key": ["hunter2"]}'),
        ("BGPLAN_EXTRA_HEADERS", '{"Content-Length": "1"}'),
        ("BGPLAN_EXTRA_BODY", "{'user': 'hunter2'}"),
        ("BGPLAN_EXTRA_BODY", '{"seed": NaN}'),
        ("BGPLAN_EXTRA_BODY", '{"stream": true}'),
        ("BGPLAN_STORE_URL", "mysql://me:hunter2@db/"),
        ("BGPLAN_STORE_URL", "redis://:hunter2@cache:port/0"),
        ("BGPLAN_STORE_URL", "sqlite:///"),
        ("BGPLAN_IMAGES_URL", "s3://me:hunter2@bucket/images"),
        ("BGPLAN_IMAGES_URL", "s3://"),
        ("BGPLAN_IMAGES_URL", "https://host/images"),
        ("BGPLAN_IMAGES_URL", "file://images"),
        ("BGPLAN_IMAGE_PRICE", "0.04"),
        ("BGPLAN_IMAGE_PRICE", "-1 USD"),
        ("BGPLAN_IMAGE_PRICE", "0,04 EUR"),
        ("BGPLAN_AMQP_CA_FILE", "/etc/ca.pem"),
        ("BGPLAN_PREFIX", "amq"),
        ("BGPLAN_PREFIX", "배경"),
        ("BGPLAN_PREFIX", "p" * 101),
        ("BGPLAN_INPUT_EXCHANGE", "a*b"),
        ("BGPLAN_INPUT_KEY", "#"),
        ("BGPLAN_INPUT_KEY", "*.ready"),
        ("BGPLAN_RETRY_DELAYS", "10s,1m"),
        ("BGPLAN_RETRY_DELAYS", "10,,60"),
        ("BGPLAN_RETRY_DELAYS", "0"),
        ("BGPLAN_RETRY_DELAYS", "999999999"),
        ("BGPLAN_MAX_EPISODES", "0"),
        ("BGPLAN_MAX_EPISODES", "70000"),
        ("BGPLAN_DRAIN_SECONDS", "inf"),
        ("BGPLAN_JUDGE", "oracle"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line_that_shows_no_password(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(SettingsError, match=rf"^{variable}: [^\n]+$") as raised:
        load_settings()
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("field", "given", "read"),
    [
        ("retry_delays", " 5, 30 ", (5, 30)),
        ("extra_body", ' {"service_tier": "flex"}\n', {"service_tier": "flex"}),
        ("extra_headers", " ", None),
        ("log_level", "DEBUG", "debug"),
        ("input_key", "episode.*", "episode.*"),
        ("prefix", "studio-2.bg", "studio-2.bg"),
        ("episode_seconds", "7200", 7200),
    ],
)
def test_reasonable_spellings_are_read(monkeypatch, field, given, read):
    monkeypatch.setenv(f"BGPLAN_{field.upper()}", given)
    assert getattr(load_settings(), field) == read


@pytest.mark.parametrize(
    "url", ["amqp://rabbit_1", "amqps://me:p%40ss%2F@[::1]:5671/%2F?heartbeat=10", "amqp://me:pw@host/v?name=me@host"]
)
def test_well_formed_broker_urls_are_kept_as_given(url):
    assert load_settings(amqp_url=url).amqp_url.get_secret_value() == url


def test_secrets_lose_a_trailing_newline_and_are_listed_for_the_log(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-1\n")
    monkeypatch.setenv("BGPLAN_AMQP_URL", "amqp://me:p%40ss@broker/\n")
    monkeypatch.setenv("BGPLAN_STORE_URL", "postgresql://me:word@[::1]:1,[::1]:2/db")
    assert set(load_settings().secrets()) == {"sk-1", "p%40ss", "p@ss", "word"}


def test_a_ca_file_that_cannot_be_read_is_refused(tmp_path):
    with pytest.raises(SettingsError, match="BGPLAN_AMQP_CA_FILE: cannot read"):
        load_settings(amqp_url="amqps://broker/", amqp_ca_file=tmp_path / "missing.pem")


def test_commas_part_the_nodes_of_a_cluster_but_not_a_password():
    settings = load_settings(amqp_url="amqp://me:hunter,2@one/, amqp://me:other@two")
    assert settings.amqp_urls() == ["amqp://me:hunter,2@one/", "amqp://me:other@two"]
    assert {"hunter,2", "other"} <= set(settings.secrets())
