"""The judge that needs no endpoint."""

from bgplan.judges.rules.judge import RulesJudge

# Part of every request_id: raise it with any change that alters an answer, or stored plans will outlive the change.
RULES_VERSION = "rules-5"

__all__ = ["RULES_VERSION", "RulesJudge"]
