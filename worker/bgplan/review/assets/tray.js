// The tray: the reader's choices, kept free of contradictions, and the file that they make.
// A choice has the fields of a standing correction but no id. `n` numbers it, and `owner` is the choice that needs it.
const MOST_UNDONE = 30;
const trayKey = `tray ${facts.key}`;
let { choices, earlier } = recalled(trayKey, { choices: [], earlier: [] });

const standing = keyed(facts.standing);
const nextNumber = (list) => Math.max(0, ...list.map((at) => at.n)) + 1;

// ---- Contradictions

const subjectOf = (at) => JSON.stringify([at.do, at.target, at.locations.toSorted(), at.shots]);

// The shots that an earlier decision must let go of, or the new one would drag others along, or come to nothing.
function contested(old, choice, forecast) {
  const isGiven = (at) => at.do === "time" || at.do === "new_state";
  const [[head, ...followers], [oldHead, ...oldFollowers]] = [tied(choice), tied(old)];
  const within = (ids, others) => ids.filter((id) => others.includes(id));
  if (isGiven(choice)) {
    if (old.do === choice.do) return old.id ? [] : within(old.shots, choice.shots); // across files, the later holds
    return choice.shots.includes(oldHead) ? [] : within(oldFollowers, choice.shots);
  }
  const moved = followers.filter((id) => stateKey(forecast.stateOf(id)) !== stateKey(forecast.stateOf(head)));
  return within(isGiven(old) ? old.shots : oldFollowers, moved);
}

// Without this decision, or with it only for the shots in `left`. A standing one is withdrawn.
function without(list, old, owner, left = []) {
  const rest = left.length >= (old.do === "same_state" ? 2 : 1) ? [{ ...old, shots: left }] : [];
  if (!old.id) return list.flatMap((at) => (at === old ? rest : at.owner === old.n && !rest.length ? [] : [at]));
  const needed = [{ do: "withdraw", target: old.id, locations: [], shots: [] }, ...rest];
  const n = nextNumber(list);
  return [...list.slice(0, -1), ...needed.map((at, step) => ({ ...at, id: undefined, n: n + step, owner: owner.n })), owner];
}

// One decision that keeps this fault's from holding, where taking all such away would mend it.
function obstacle(list, choice, fault) {
  const fails = (rest) => faultsOf(inForce(rest)).some((at) => at.decision === fault.decision);
  const suspects = inForce(list).filter(
    (at) => at !== choice && (at.do === "withdraw" ? !at.owner : fault.rivals.includes(at.do)),
  );
  // Taking them away one by one, oldest first: the last to go is in the way, whatever the others are.
  let rest = list;
  return suspects.find((suspect) => !fails((rest = without(rest, suspect, choice))));
}

// The newest choice wins. Returns the choices with it, or why there can be none: pins and hard rules outrank it.
function withChoice(before, given) {
  const choice = { locations: [], shots: [], ...given, n: nextNumber(before) };
  let list = [...before, choice];
  const twin = before.find((at) => subjectOf(at) === subjectOf(choice));
  if (twin) list = without(list, twin, choice);
  const forecast = forecastOf(inForce(list.slice(0, -1)));
  for (const old of inForce(list).slice(0, -1)) {
    const lost = contested(old, choice, forecast);
    if (lost.length) list = without(list, old, choice, old.shots.filter((id) => !lost.includes(id)));
  }
  for (let faults; (faults = faultsOf(inForce(list))).length; ) {
    const isFirm = ({ decision }) => decision === choice || facts.pins.includes(decision);
    const firm = faults.find(isFirm);
    const yielding = firm ? obstacle(list, choice, firm) : faults[0].decision;
    if (!yielding) return { refusal: isPinned(firm, choice) ? "pin" : firm.why };
    list = without(list, yielding, choice);
  }
  return isTooLarge(list) ? { refusal: "full" } : { list, choice };
}

function isPinned(fault, choice) {
  return fault.decision !== choice || (fault.why !== "gone" && !new Forecast([choice]).faults.length);
}

function isTooLarge(list) {
  const { corrections, bytes } = facts.limits;
  const lasting = inForce(list).filter((at) => at.do !== "withdraw" && at.do !== "rejudge");
  return Math.max(list.length, lasting.length) > corrections || new Blob([fileOf(list)]).size > bytes;
}

// The others are chosen again, since one may have rested on it, or on a withdrawal that it brought.
function withoutChoice(gone) {
  const others = choices.filter((at) => at !== gone && !at.owner);
  return others.reduce((list, choice) => withChoice(list, choice).list ?? list, []);
}

// ---- The file

function asCorrection(choice) {
  const { locations: places, shots: ids, target: id, value, text, source, ref_usage } = choice;
  if (choice.do === "reference") return { do: choice.do, shot: ids[0], source, ...(source && { ref_usage }) };
  if (choice.do === "alone" || choice.do === "indoor") return { do: choice.do, location: places[0], value };
  const given = { id, locations: places.length && places, shots: ids.length && ids, text };
  return { do: choice.do, ...Object.fromEntries(Object.entries(given).filter(([, field]) => field)), value };
}

function fileOf(list) {
  const head = JSON.stringify({ schema_version: 1, episode_id: facts.episode, based_on: facts.basedOn }).slice(0, -1);
  return `${head},"corrections":[\n${list.map((choice) => `  ${JSON.stringify(asCorrection(choice))}`).join(",\n")}\n]}\n`;
}

// ---- Decisions in words

function few(names) {
  const shown = names.slice(0, 3).join(" / ");
  return names.length > 3 ? t("said.others", { names: shown, n: names.length - 3 }) : shown;
}

function shotsName(ids) {
  const state = shots.get(ids[0]).state;
  const isWhole = ids.length === shotsIn.get(state).length && ids.every((id) => shots.get(id).state === state);
  return isWhole && ids.length > 1 ? stateName(states.get(state)) : few(ids.map(shotName));
}

function sentence(decision) {
  const { do: kind, shots: ids, value } = decision;
  const target = targets.get(decision.target);
  const fields = { places: few(decision.locations.map(labelOf)), shots: ids.length && shotsName(ids), name: target?.name };
  if (kind === "withdraw") return t("said.withdraw", { what: sentence(standing.get(decision.target)) });
  if (decision.target && !target) return t("said.hidden");
  if (kind === "describe" || kind === "redo") return t(`said.${kind}_${target.kind}`, fields);
  if (kind === "indoor") return t(value ? "said.indoor" : "said.outdoor", fields);
  if (kind === "time") return t("said.time", { ...fields, time: t(`time.${value}`) });
  if (kind === "known_set") return t(value ? "said.known_set" : "said.new_set", { ...fields, known: library.get(value)?.title });
  if (kind === "same_state") {
    const [head, ...followers] = tied(decision);
    return t("said.same_state", { shots: few(followers.map(shotName)), source: shotName(head) });
  }
  if (kind !== "reference") return t(`said.${kind}`, fields);
  if (!decision.source) return t("said.no_reference", fields);
  return t("said.reference", { ...fields, source: shotName(decision.source), usage: t(`usage.${decision.ref_usage}`) });
}

function addressOf(decision) {
  const at = targets.get(decision.target)?.at;
  const anchor = at?.anchor ?? decision.shots.at(-1) ?? at?.id ?? locations.get(decision.locations[0])?.set;
  return anchor && `#${anchor}`;
}

function entry(decision, ...controls) {
  const address = addressOf(decision);
  const needed = decision.n ? choices.filter((at) => at.owner === decision.n) : [];
  const lines = [
    element(address ? "a" : "span", address ? { href: address } : {}, sentence(decision)),
    decision.text && element("blockquote", {}, decision.text),
    decision.doubts && element("p", { className: "caution" }, decision.doubts),
    ...needed.map((at) => element("p", { className: "muted" }, `+ ${sentence(at)}`)),
  ];
  return element("li", {}, element("div", {}, ...lines), ...controls);
}

const standingEntry = (decision) => entry(decision, offerButton("withdraw", [decision.id]));

function fillCard(id, entries) {
  byId(id).hidden = !entries.length;
  byId(id).querySelector("ol").replaceChildren(...entries);
}

function estimate(cost, risk) {
  const parts = [cost && t("tray.cost", { n: cost }), risk && t("tray.risk", { n: risk })];
  return parts.filter(Boolean).join(" ") || t("tray.free");
}

// ---- The tray on the page

function removeButton(choice, position) {
  const remove = () => {
    change(withoutChoice(choice));
    (all("#choices button")[position] ?? byId("undo")).focus();
  };
  return element("button", { ariaLabel: `${t("tray.remove")}: ${sentence(choice)}`, onclick: remove }, t("tray.remove"));
}

function markButtons(root = document) {
  const used = new Set(choices.flatMap((at) => (at.do === "withdraw" ? `withdraw ${at.target}` : at.button)));
  for (const button of all("[data-offer]", root)) {
    const isUsed = used.size > 0 && JSON.parse(button.dataset.on).some((on) => used.has(`${button.dataset.offer} ${on}`));
    button.classList.toggle("used", isUsed);
  }
}

function showTray() {
  const own = choices.filter((at) => !at.owner);
  byId("open-tray").querySelector(".count").textContent = own.length;
  byId("choices").replaceChildren(...own.map((choice, position) => entry(choice, removeButton(choice, position))));
  fillCard("pending", own.map((choice) => entry(choice)));
  byId("tray-empty").hidden = own.length > 0;
  byId("hand-over").hidden = byId("clear").disabled = !own.length;
  byId("undo").disabled = !earlier.length;
  byId("estimate").textContent = own.length ? estimate(costOf(choices), riskOf(choices)) : "";
  byId("withdrawing").hidden = !choices.some((at) => at.do === "withdraw");
  byId("file").textContent = fileOf(choices);
  markButtons();
}

function change(list, history = [...earlier, choices].slice(-MOST_UNDONE)) {
  [choices, earlier] = [list, history];
  byId("unsaved").hidden = keep(trayKey, { choices, earlier }) || keep(trayKey, { choices, earlier: [] });
  byId("toast").hidden = true;
  showTray();
}

function undo() {
  if (earlier.length) change(earlier.at(-1), earlier.slice(0, -1));
}

let toastTimer;
function toast(text) {
  byId("toast").hidden = false;
  byId("toast").firstElementChild.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 8000);
}

function openTray() {
  byId("toast").hidden = true;
  byId("tray").showModal();
}

function download() {
  const href = URL.createObjectURL(new Blob([fileOf(choices)], { type: "application/json" }));
  element("a", { href, download: facts.file }).click();
}

// Where the browser allows no copying, the text is left selected.
async function copy(button) {
  const source = byId(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.classList.add("used");
    button.addEventListener("blur", () => button.classList.remove("used"), { once: true });
  } catch {
    source.closest("details")?.setAttribute("open", "");
    getSelection().selectAllChildren(source);
  }
}

for (const [id, action] of Object.entries({ "open-tray": openTray, "toast-tray": openTray, "toast-undo": undo, undo, download })) {
  byId(id).addEventListener("click", action);
}
byId("clear").addEventListener("click", () => {
  change([]);
  byId("undo").focus();
});
for (const button of all("[data-copy]")) button.addEventListener("click", () => copy(button));
for (const button of all("[data-close]")) button.addEventListener("click", () => button.closest("dialog").close());
byId("tray").addEventListener("click", ({ target }) => {
  if (target === byId("tray") || target.closest("a")) byId("tray").close();
});
document.addEventListener("keydown", (event) => {
  if (event.code === "KeyT" && isShortcut(event) && facts.judged) openTray();
});
addEventListener("storage", () => {
  ({ choices, earlier } = recalled(trayKey, { choices, earlier }));
  showTray();
});

fillCard("standing", facts.standing.map(standingEntry));
for (const address of distinct(facts.standing.map(addressOf))) {
  const heading = address && document.querySelector(`${address} > .floor summary, ${address}.set h4, li${address} > p`);
  heading?.append(" ", element("span", { className: "tag decided" }, t("standing.mark")));
}
fillCard("pins", facts.pins.map((pin) => entry(pin)));
showTray();
