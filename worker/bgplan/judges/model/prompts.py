"""The system prompts, bundled or from BGPLAN_PROMPTS_DIR, and their versions. A process reads each once."""

from functools import cache
from pathlib import Path
from typing import Literal

from bgplan.bundled import bundled_text
from bgplan.hashing import digest
from bgplan.messages.plan import Stage
from bgplan.planning.answers import STAGE_OF, QuestionName
from bgplan.settings import SettingsError

# Raise this when what the questions send or how their answers are read changes. The prompts' text counts by itself.
_FORMAT = 3
PromptName = QuestionName | Literal["rewrites"]
_STAGE_OF_PROMPT: dict[PromptName, Stage] = dict([*STAGE_OF.items(), ("rewrites", STAGE_OF["states"])])
PROMPT_FILES = {name: f"{name}.md" for name in _STAGE_OF_PROMPT}


@cache
def prompt_for(prompt: PromptName, folder: Path | None) -> str:
    name = PROMPT_FILES[prompt]
    if folder is None or name not in files_in(folder):
        return bundled_text("prompts", name)
    try:
        text = (folder / name).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError):
        text = ""
    if not text.strip() or "\0" in text:  # UTF-16 decodes without an error, but is full of NULs
        raise SettingsError(f"BGPLAN_PROMPTS_DIR: {folder / name} is empty, unreadable or not UTF-8")
    return text


@cache
def prompt_version(stage: Stage, folder: Path | None) -> str:
    prompts = [prompt_for(name, folder) for name in _STAGE_OF_PROMPT if _STAGE_OF_PROMPT[name] == stage]
    return digest(_FORMAT, prompts, length=12)


def misnamed_prompts(folder: Path | None) -> list[str]:
    return [name for name in files_in(folder) if name not in PROMPT_FILES.values()] if folder else []


def files_in(folder: Path) -> list[str]:
    """Hidden ones aside, of which a mounted ConfigMap has several."""
    try:
        return sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        raise SettingsError(f"BGPLAN_PROMPTS_DIR: {folder} is not a folder that can be read") from None
