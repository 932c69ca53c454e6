"""The check of the store: that it is sound and takes a write, what may lose it, and what in it needs a person."""

from contextlib import aclosing

from bgplan.doctor.findings import Finding
from bgplan.failures import StoreUnavailable
from bgplan.settings import Settings, SettingsError
from bgplan.store import Store, open_store
from bgplan.store.backlog import backlog
from bgplan.store.checking import check

_REMEDIES = {
    "SQLite": "The file and its folder must be writable, on a disk with room. docs/store.md says how to restore it.",
    "PostgreSQL": "Check the address and password in BGPLAN_STORE_URL, that the server runs and takes writes, and that"
    " the user owns the tables. `bgplan migrate` creates them.",
}


async def check_store(settings: Settings) -> list[Finding]:
    try:
        store = open_store(settings)
    except SettingsError as error:
        return [Finding("FAILED", "store", str(error), "Correct BGPLAN_STORE_URL; docs/store.md lists its forms.")]
    if store.is_none:
        return [
            Finding("note", "store", "there is none, so revisions and series are drawn afresh, and corrections refused")
        ]
    async with aclosing(store):
        try:
            return await _findings_in(store)
        except StoreUnavailable as error:
            return [Finding("FAILED", "store", str(error), _REMEDIES[store.database.backend.name])]


async def _findings_in(store: Store) -> list[Finding]:
    risks = await check(store.database)
    findings = [
        Finding("ok", "store", f"{store.database.backend.name} at {store.location} gave back what was written"),
        *(Finding("note", "memory", *risk) for risk in risks),
    ]
    if stuck := (await store.database.read(backlog)).stuck:
        detail = f"episodes that are out of date and can't be planned again: {stuck}"
        findings.append(Finding("note", "memory", detail, "`bgplan status` lists them, with what to do."))
    return findings
