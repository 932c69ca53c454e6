"""Every setting, read from the environment."""

import json
import re
import ssl
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import unquote, urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bgplan.messages.plan import JudgeName, Stage

_LONGEST_DELAY_SECONDS = 7 * 86_400
_NAME = r"[A-Za-z0-9_.:@#,/+-]"  # What AMQP allows in the name of a queue or exchange, less the space.
_OWN_PARAMETERS = ("model", "messages", "response_format", "stream", "max_tokens", "max_completion_tokens")
_OWN_HEADERS = ("content-length", "content-type", "transfer-encoding")
_ANNOUNCEMENT_KEYS = ("plan.ready", "plan.dead")


class SettingsError(ValueError):
    """One line that names the variable and what is wrong with it."""


@dataclass(frozen=True)
class Price:
    amount: Decimal
    currency: str


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="BGPLAN_",
        env_ignore_empty=True,
        frozen=True,
        populate_by_name=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
    )

    judge: JudgeName = "model"
    max_defaulted: float = Field(0.1, ge=0, le=1)

    openai_base_url: str | None = Field(None, validation_alias="OPENAI_BASE_URL")
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    model: str = "gpt-6.1-terra"
    classify_model: str | None = None
    plan_model: str | None = None
    dependency_model: str | None = None
    reasoning_effort: str | None = None
    reasoning_tokens: int = Field(25_000, ge=0)
    prompt_tokens: int = Field(60_000, ge=1000)
    max_calls: PositiveInt = 64
    requests_per_minute: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None
    episode_tokens: PositiveInt | None = None
    extra_body: Annotated[dict[str, Any] | None, NoDecode] = None
    extra_headers: Annotated[dict[str, SecretStr] | None, NoDecode] = None
    prompts_dir: Path | None = None

    store_url: SecretStr | None = None
    store_days: PositiveFloat = 30

    images_url: str | None = None
    image_price: Annotated[Price | None, NoDecode] = None
    review_token: SecretStr | None = None

    amqp_url: SecretStr = SecretStr("amqp://guest:guest@localhost:5672/")
    amqp_ca_file: Path | None = None
    prefix: str = "bgplan"
    input_exchange: str | None = None
    input_key: str = "episode.ready"
    declare: bool = True
    max_episodes: int = Field(8, gt=0, le=2000)  # RabbitMQ caps a quorum queue's prefetch there.
    max_bytes: PositiveInt = 12 * 1024 * 1024
    retry_delays: Annotated[tuple[int, ...], NoDecode] = (10, 60, 300)

    call_seconds: PositiveFloat = 300
    episode_seconds: PositiveFloat = 1500
    series_wait_seconds: float = Field(1800, ge=0)
    drain_seconds: float = Field(120, ge=0)
    probe_seconds: PositiveFloat = 10

    http_port: int = Field(8080, ge=0, le=65535)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object, info: ValidationInfo) -> object:
        """A secret made from a file often ends in a newline."""
        if not isinstance(value, str):
            return value
        return value.strip().lower() if info.field_name in ("judge", "log_level") else value.strip()

    @field_validator("retry_delays", mode="before")
    @classmethod
    def _whole_seconds(cls, value: Any) -> list[int]:
        parts = [str(part).strip() for part in (value.split(",") if isinstance(value, str) else value)]
        if not all(re.fullmatch(r"[0-9]{1,9}", part) and 0 < int(part) <= _LONGEST_DELAY_SECONDS for part in parts):
            raise ValueError(f"expected whole seconds from 1 to {_LONGEST_DELAY_SECONDS}, such as 10,60,300")
        return [int(part) for part in parts]

    @field_validator("openai_base_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        if url:
            _check_url(url, ("http", "https"), "https://host/v1")
            if "?" in url:  # The SDK would append each call's path to the query.
                raise ValueError("can't have a query; for Azure, use https://RESOURCE.openai.azure.com/openai/v1")
        return url or None

    @field_validator("openai_api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"[ -~]*", key.get_secret_value()):
            raise ValueError("holds a line break or a character outside ASCII")
        return key or None

    @field_validator("extra_body", mode="before")
    @classmethod
    def _further_parameters(cls, value: object) -> dict[str, Any] | None:
        body = _json_object(value, '{"service_tier": "flex"}')
        if own := [name for name in _OWN_PARAMETERS if name in body]:
            raise ValueError(f"can't set {own[0]}, which the worker decides for each call")
        return body or None

    @field_validator("extra_headers", mode="before")
    @classmethod
    def _further_headers(cls, value: object) -> dict[str, str] | None:
        headers = _json_object(value, '{"X-Team": "art"}')
        for name, text in headers.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or name.lower() in _OWN_HEADERS:
                raise ValueError("has a name that is no header's, or that of one which the worker sets")
            if not (isinstance(text, str) and re.fullmatch(r"[ -~]*", text.strip())):
                raise ValueError("each value must be a string, with no line break and no character outside ASCII")
        return {name: text.strip() for name, text in headers.items()} or None

    @field_validator("amqp_url")
    @classmethod
    def _amqp_url(cls, url: SecretStr) -> SecretStr:
        urls = _each_url(url)
        for each in urls:
            _check_url(each, ("amqp", "amqps"), "amqp://user:password@host:5672/vhost, or several with commas between")
        if len({(urlsplit(each).scheme, urlsplit(each).path.strip("/")) for each in urls}) > 1:
            raise ValueError("its URLs must be nodes of one cluster, with one scheme and one virtual host")
        return url

    @field_validator("store_url")
    @classmethod
    def _store_url(cls, url: SecretStr | None) -> SecretStr | None:
        text = url.get_secret_value() if url else "none"
        if re.match("rediss?://", text):
            raise ValueError(
                "Redis is no longer a store. Name PostgreSQL or SQLite here, and copy what Redis holds with"
                " `bgplan migrate --from redis://…`"
            )
        if text.lower() != "none" and not re.match("sqlite:///.|postgres(ql)?://", text):
            raise ValueError("expected postgresql://user:password@host:5432/database, sqlite:/// and a path, or none")
        return url

    @field_validator("images_url")
    @classmethod
    def _folder_or_bucket(cls, url: str | None) -> str | None:
        is_url = re.match(r"\w{2,}:/", url or "")
        if url and is_url and not re.fullmatch(r"(s3://[\w.-]+(/[^/?#]+)*/?|file://(localhost)?/[^?#]*)", url):
            raise ValueError("expected a folder, file:///folder or s3://bucket/prefix; S3's keys go in AWS_ variables")
        return url or None

    @field_validator("image_price", mode="before")
    @classmethod
    def _amount_and_currency(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        if not (price := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]{1,6})?) *([A-Za-z]{3})", value.strip())):
            raise ValueError("expected an amount and a currency's three letters, such as 0.04 USD")
        return Price(Decimal(price[1]), price[2].upper())

    @field_validator("amqp_ca_file")
    @classmethod
    def _holds_certificates(cls, path: Path | None, info: ValidationInfo) -> Path | None:
        if path is None:
            return None
        if "amqp_url" in info.data and urlsplit(info.data["amqp_url"].get_secret_value()).scheme != "amqps":
            raise ValueError("is set, but BGPLAN_AMQP_URL is not amqps://, so nothing would be encrypted")
        try:
            ssl.create_default_context(cafile=path)
        except OSError:
            raise ValueError(f"cannot read PEM certificates from {path}") from None
        return path

    @field_validator("prefix")
    @classmethod
    def _starts_a_name(cls, prefix: str) -> str:
        if not re.fullmatch(_NAME + "{1,100}", prefix) or f"{prefix}.".startswith("amq."):
            raise ValueError("expected up to 100 letters, digits and _.:@#,/+-, and not RabbitMQ's own amq")
        return prefix

    @field_validator("input_exchange")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name and not re.fullmatch(_NAME + "{1,127}", name):
            raise ValueError("expected up to 127 letters, digits and _.:@#,/+-")
        return name or None

    @field_validator("input_key")
    @classmethod
    def _takes_no_announcement(cls, key: str, info: ValidationInfo) -> str:
        if len(key.encode()) > 255:
            raise ValueError("is over 255 bytes")
        own_exchange = info.data.get("input_exchange") in (None, info.data.get("prefix"))
        if own_exchange and any(_topic_matches(key, announced) for announced in _ANNOUNCEMENT_KEYS):
            raise ValueError("also matches plan.ready or plan.dead, so the worker would consume its own output")
        return key

    def amqp_urls(self) -> list[str]:
        return _each_url(self.amqp_url)

    def secrets(self) -> list[str]:
        """What no log line may hold."""
        urls = [*self.amqp_urls(), self.store_url.get_secret_value() if self.store_url else ""]
        token = [self.review_token.get_secret_value()] if self.review_token else []
        return [*self.provider_secrets(), *token, *(password for url in urls for password in _passwords(url))]

    def provider_secrets(self) -> list[str]:
        values = [
            each.get_secret_value() for each in (self.openai_api_key, *(self.extra_headers or {}).values()) if each
        ]
        tokens = [value.rpartition(" ")[2] for value in values]  # as after Bearer
        return [*values, *tokens, *_passwords(self.openai_base_url or "")]

    def model_for(self, stage: Stage) -> str:
        chosen = {"classify": self.classify_model, "plan": self.plan_model, "dependency": self.dependency_model}
        return chosen[stage] or self.model

    def require_endpoint(self) -> None:
        if self.judge == "model" and not (self.openai_base_url or self.openai_api_key):
            raise SettingsError(
                "the model judge needs OPENAI_API_KEY or OPENAI_BASE_URL; BGPLAN_JUDGE=rules plans without a model"
            )


VARIABLES = {
    name: str(field.validation_alias or f"BGPLAN_{name.upper()}") for name, field in Settings.model_fields.items()
}


def load_settings(**overrides: Any) -> Settings:
    """The environment, under whichever overrides are not None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        lines = (f"{VARIABLES[field]}: {problem}" for field, problem in problems_in(error).items())
        raise SettingsError("; ".join(lines)) from None


def problems_in(error: ValidationError) -> dict[str, str]:
    """By field."""
    return {str(each["loc"][0]).lower(): each["msg"].removeprefix("Value error, ") for each in error.errors()}


def _each_url(urls: SecretStr) -> list[str]:
    """A password may hold a comma."""
    return re.split(r"\s*,\s*(?=\w+://)", urls.get_secret_value())


def _passwords(url: str) -> list[str]:
    """Not by urlsplit, which refuses some of libpq's lists of hosts. libpq also takes one as an option."""
    found = re.findall(r"://[^/:]*:([^/]+)@", url) + re.findall(r"[?&](?:ssl)?password=([^&]+)", url)
    return [form for password in found for form in (password, unquote(password))]


def _json_object(value: object, example: str) -> dict[str, Any]:
    """Quotes nothing of the value."""
    try:
        decoded = json.loads(value.strip() or "{}") if isinstance(value, str) else value or {}
        json.dumps(decoded, allow_nan=False)
    except (ValueError, RecursionError):
        decoded = None
    if not isinstance(decoded, dict):
        raise ValueError(f"expected a JSON object such as {example}")
    return decoded


def _check_url(url: str, schemes: tuple[str, ...], example: str) -> None:
    """Quotes no part of the URL: in a malformed one, any part may be the password."""
    try:
        parts = urlsplit(url)
        # An unescaped / ? or # in a password ends the host early, and leaves the @ behind it.
        cut_short = ":" in parts.netloc and "@" in parts.path + parts.query.partition("=")[0]
        has_address = bool((parts.hostname or "").encode("idna")) and parts.port != 0
        has_address &= "," not in parts.netloc.rpartition("@")[2]
        well_formed = parts.scheme in schemes and has_address and not cut_short and not re.search(r"[\s\\#]", url)
    except ValueError:
        well_formed = False
    if not well_formed:
        raise ValueError(f"expected a URL such as {example} (percent-encode special characters in a password)")


def _topic_matches(binding: str, key: str) -> bool:
    wildcards = {"*": r"\.[^.]*", "#": r"(\.[^.]*)*"}
    pattern = "".join(wildcards.get(word, re.escape(f".{word}")) for word in binding.split("."))
    return re.fullmatch(pattern, f".{key}") is not None
