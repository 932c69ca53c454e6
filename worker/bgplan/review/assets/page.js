// What every part of the script uses: the plan's facts, the page's words, and the reader's storage.
// Text only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const facts = JSON.parse(byId("facts").textContent);

const keyed = (items, key = "id") => new Map(items.map((item) => [item[key], item]));
const distinct = (items) => [...new Set(items)];

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const shots = keyed(facts.shots);
const locations = keyed(facts.locations);
const [buildings, sets, states] = [facts.buildings, facts.sets, facts.states].map((list) => keyed(list, "anchor"));
const shotsAt = grouped(facts.shots, (shot) => shot.location);
const shotsIn = grouped(facts.shots, (shot) => shot.state);
facts.shots.forEach((shot, position) => (shot.position = position));

const setOf = (shot) => sets.get(states.get(shot.state).set);
const buildingAt = (location) => buildings.get(sets.get(locations.get(location).set).building);

function t(key, fields = {}) {
  const text = facts.words[key];
  const chosen = Array.isArray(text) ? text[Number(fields.n !== 1)] : text;
  return chosen.replace(/\{(\w+)(:,)?\}/g, (_, name, commas) => (commas ? fields[name].toLocaleString("en") : fields[name]));
}

const shotName = (id) => t("shot.name", { scene: shots.get(id).scene, shot: shots.get(id).index });
const stateName = (state) => `${sets.get(state.set).title} (${state.name})`;
const labelOf = (location) => locations.get(location)?.label ?? location;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most).replace(/\s+\S{0,20}$/, "")}…` : text);

// What `describe`, `redo` or `known_set` names. It is undefined for one that another correction hides.
const targets = new Map([
  ...facts.buildings.filter((at) => at.id).map((at) => [at.id, { kind: "floor_plan", at, name: at.name }]),
  ...facts.sets.filter((at) => at.id).map((at) => [at.id, { kind: "set", at, name: at.title }]),
  ...Object.entries(facts.entries).map(([id, anchor]) => {
    const at = states.get(anchor);
    return [id, { kind: "chain_bg", at, name: stateName(at) }];
  }),
  ...facts.shots.map((at) => [at.id, { kind: "shot", at, name: shotName(at.id) }]),
]);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function offerButton(offer, subjects) {
  if (!facts.judged) return null;
  const button = element("button", {}, t(`offer.${offer}`));
  Object.assign(button.dataset, { offer, on: JSON.stringify(subjects) });
  return button;
}

// A browser may refuse storage to a file or a sandboxed frame, and the page then works for as long as it is open.
function recalled(key, otherwise) {
  try {
    return JSON.parse(localStorage.getItem(`bgplan ${key}`)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function keep(key, value) {
  try {
    localStorage.setItem(`bgplan ${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// Whether a key press is meant for the page, and not for a field, a dialog or the browser.
const isShortcut = (event) =>
  !(event.altKey || event.ctrlKey || event.metaKey || event.target.closest("dialog, input[type=search]"));

// Ticking off what needs a look. A case that a corrected plan still has stays ticked.
const ticks = all(".tick input");
const ticksKey = `ticks ${facts.episode}`;

function countTicks() {
  const left = ticks.filter((tick) => !tick.checked).length;
  Object.assign(byId("unticked"), { textContent: left, hidden: !left });
}

function setTick(tick, checked) {
  tick.checked = checked;
  const others = recalled(ticksKey, []).filter((key) => key !== tick.value);
  keep(ticksKey, checked ? [...others, tick.value] : others);
  countTicks();
}

const ticked = new Set(recalled(ticksKey, []));
for (const tick of ticks) {
  tick.checked = ticked.has(tick.value);
  tick.addEventListener("change", () => setTick(tick, tick.checked));
}
countTicks();

// Paper can't be unfolded.
let foldedOnScreen = [];
addEventListener("beforeprint", () => {
  foldedOnScreen.push(...all("main details:not([open])"));
  for (const one of foldedOnScreen) one.open = true;
});
addEventListener("afterprint", () => {
  for (const one of foldedOnScreen) one.open = false;
  foldedOnScreen = [];
});
