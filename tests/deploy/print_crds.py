"""Prints the definitions of the chart's custom resources. It runs in .venv-deploy.

The schemas come from cloudcoil's models, which are generated from KEDA's and the Prometheus operator's definitions.
"""

import json

from cloudcoil.models.keda.v1alpha1 import ScaledObject, TriggerAuthentication
from cloudcoil.models.prometheus_operator.v1 import PodMonitor, PrometheusRule


def structural(schema, definitions):
    """Kubernetes takes no reference, no null, and no union but integer or string."""
    if "$ref" in schema:
        return structural(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        first, *others = [option for option in schema["anyOf"] if option.get("type") != "null"]
        return {"x-kubernetes-int-or-string": True} if others else structural(first, definitions)
    kept = {key: schema[key] for key in ("type", "enum", "pattern", "minimum", "maximum", "required") if key in schema}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            kept[key] = structural(schema[key], definitions)
    if "properties" in schema:
        kept["properties"] = {name: structural(field, definitions) for name, field in schema["properties"].items()}
    return kept


def definition(model):
    schema = model.model_json_schema(by_alias=True)
    group, version = schema["properties"]["apiVersion"]["default"].split("/")
    plural = f"{model.__name__.lower()}s"
    root = {"type": "object", "properties": {"spec": structural(schema["properties"]["spec"], schema["$defs"])}}
    return {
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": model.__name__, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": {"openAPIV3Schema": root}}],
        },
    }


def with_fallback_behavior(scaled_object):
    """KEDA 2.17 added the field, and before Python 3.14 cloudcoil has only 2.16's models."""
    spec = scaled_object["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    choices = ["static", "currentReplicas", "currentReplicasIfHigher", "currentReplicasIfLower"]
    spec["properties"]["fallback"]["properties"].setdefault("behavior", {"type": "string", "enum": choices})
    return scaled_object


others = map(definition, (TriggerAuthentication, PodMonitor, PrometheusRule))
print(json.dumps([with_fallback_behavior(definition(ScaledObject)), *others]))
