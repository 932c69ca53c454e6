"""Writes contracts/*.schema.json from the message models."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue

from bgplan.messages.corrections import REQUIRED_FIELDS, Corrections
from bgplan.messages.dead_letter import DeadLetter
from bgplan.messages.documents import ClassifyDocument, DependencyDocument, PlanDocument
from bgplan.messages.episode import Episode
from bgplan.messages.limits import MAX_DEPTH, MAX_EPISODE_BYTES, MAX_SHOTS
from bgplan.messages.plan import Plan, Provenance
from bgplan.messages.replan import Replan

FOLDER = Path(__file__).parent.parent / "contracts"

# In serialization mode a field with a default is required too, since the planner always writes it.
CONTRACTS: dict[str, tuple[str, type[BaseModel], JsonSchemaMode]] = {
    "episode_ready": ("Episode ready", Episode, "validation"),
    "corrections": ("Corrections", Corrections, "validation"),
    "replan": ("Replan", Replan, "validation"),
    "plan_ready": ("Plan ready", Plan, "serialization"),
    "dead_letter": ("Dead letter", DeadLetter, "serialization"),
    "classify": ("Classify document", ClassifyDocument, "serialization"),
    "plan": ("Plan document", PlanDocument, "serialization"),
    "dependency": ("Dependency document", DependencyDocument, "serialization"),
}
# The planner writes these too, but a message of an earlier release, or of another program, is valid without them.
OF_EVERY_JOB = {"inherits", "status", "sketch", "supplied"}
OPTIONAL = {
    "Plan": {name for name, field in Plan.model_fields.items() if not field.is_required()} - {"schema_version"},
    "Location": {"description", "kind"},
    "FloorPlan": {"layout"},
    "ChainBackground": {"set_id", "area", "side"},
    "AssetJob": {*OF_EVERY_JOB, "svg"},
    "ShotJob": {*OF_EVERY_JOB, "extra", "set_id", "setting", "side", "resembles"},
    "PlanSet": {"arrangement"},
    "Inherited": {"supplied"},
    "Images": {"free"},
    "StandingCorrection": {"arrangement", "episode_id"},
    "Continuity": {"season", "follows"},
    "Provenance": Provenance.model_fields.keys() - {"judge"},
    "DeadLetter": {"original_base64", "message"},
}
KEYWORD_ORDER = ["$schema", "title", "description", "type", "required", "properties"]


class ContractSchema(GenerateJsonSchema):
    """Plain keywords only, chosen so that a validator names the field at fault and not a whole union."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        return self.mode == "serialization" or super().field_is_required(field, total)

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"]) if self.mode == "serialization" else super().default_schema(schema)

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        inner = self.generate_inner(schema["schema"])
        if "$ref" in inner:
            return {"if": {"type": "null"}, "else": inner}
        if "anyOf" in inner:
            return {"type": [*(choice["type"] for choice in inner["anyOf"]), "null"]}
        return inner | {"type": [inner["type"], "null"]} | ({"enum": [*inner["enum"], None]} if "enum" in inner else {})

    def tagged_union_schema(self, schema: Any) -> JsonSchemaValue:
        tag, choices = schema["discriminator"], schema["choices"]
        forms = {value: self.generate_inner(choice) for value, choice in choices.items()}
        rule: JsonSchemaValue = {}
        for form in {json.dumps(form): form for form in forms.values()}.values():
            values = [value for value in forms if forms[value] == form]
            condition = {"required": [tag], "properties": {tag: {"enum": values}}}
            rule = {"if": condition, "then": form} | ({"else": rule} if rule else {})
        return {"type": "object", "required": [tag], "properties": {tag: {"enum": list(forms)}}, **rule}

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def contract(name: str) -> str:
    title, model, mode = CONTRACTS[name]
    schema = model.model_json_schema(mode=mode, schema_generator=ContractSchema)
    if model is Episode:
        add_episode_rules(schema)
    if model is Corrections:
        schema["$defs"]["Correction"]["allOf"] = [
            {"if": {"properties": {"do": {"const": action}}}, "then": {"required": list(fields)}}
            for action, fields in REQUIRED_FIELDS.items()
            if fields
        ]
    for name_of_part, part in {model.__name__: schema, **schema.get("$defs", {})}.items():
        if mode == "serialization" and name_of_part in OPTIONAL:
            part["required"] = [field for field in part["required"] if field not in OPTIONAL[name_of_part]]
    if model is DeadLetter:
        schema["properties"]["original_base64"]["contentEncoding"] = "base64"
    definitions = {key: in_reading_order(part) for key, part in schema.pop("$defs", {}).items()}
    if "JsonValue" in definitions:
        definitions["JsonValue"] = {"description": "Any JSON value."}
    schema |= {"$schema": ContractSchema.schema_dialect, "title": title, "$defs": definitions}
    return json.dumps(in_reading_order(schema), indent=2, ensure_ascii=False) + "\n"


def add_episode_rules(schema: dict[str, Any]) -> None:
    """What the model enforces in code."""
    schema["description"] += (
        " This is the clean form, which producers should send; unknown fields are ignored. Beyond this schema, ids and"
        " indexes must not repeat, every location named must be listed, and the message may have at most"
        f" {MAX_EPISODE_BYTES >> 20} MiB, {MAX_SHOTS:,} shots and {MAX_DEPTH} levels of nesting."
    )
    schema["$defs"]["Scene"] |= {
        "if": has_string("primary_location"),
        "else": {"properties": {"shots": {"items": has_string("loc")}}},
    }
    schema["$defs"]["ReferencePin"] |= {"if": has_string("source"), "then": has_string("ref_usage")}


def has_string(field: str) -> dict[str, Any]:
    return {"required": [field], "properties": {field: {"type": "string"}}}


def in_reading_order(schema: dict[str, Any]) -> dict[str, Any]:
    return {keyword: schema[keyword] for keyword in KEYWORD_ORDER if keyword in schema} | schema


if __name__ == "__main__":
    for name in CONTRACTS:
        (FOLDER / f"{name}.schema.json").write_text(contract(name), encoding="utf-8", newline="\n")
