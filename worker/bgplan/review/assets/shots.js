// The shots: the timeline, the search, and the chosen shot, which the address names and the dock describes.
const dock = byId("dock");
const rows = all("#list .scene .row");
const descriptionOf = (id) => rows[shots.get(id).position].children[1].textContent;
const decided = new Set([...facts.pins, ...facts.standing].flatMap((decision) => decision.shots));
let cells = [];
let columns = 0;
let chosen = null;
let opener = null;

// ---- The timeline wraps into rows like a score, so that it needs no sideways scroll at any width.

const STEP = 32; // of an arc's own units, for each shot
const PRINTED_COLUMNS = 24;

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// Arcs arrive left of a shot's middle and leave right of it, so that a chain reads as separate hops.
function arcsOf(row) {
  let height = 24;
  const paths = row.flatMap((shot, column) => {
    if (!shot.source) return [];
    const [span, end] = [shot.position - shots.get(shot.source).position, column * STEP + STEP / 2 - 5];
    const arc = (d) => svg("path", { id: `arc-${shot.id}`, class: `arc ${shot.usage}`, d });
    if (span > column) return [arc(`M${end - 9} -17Q${end} -15 ${end} 0`), svg("path", { class: "far", d: `M${end - 9} -17h0` })];
    const [start, rise] = [end - span * STEP + 8, Math.min(52, 13 * Math.sqrt(span))];
    height = Math.max(height, Math.ceil(rise) + 4);
    return [arc(`M${start} 0C${start} ${(-rise * 4) / 3} ${end} ${(-rise * 4) / 3} ${end} 0`)];
  });
  return svg("svg", { viewBox: `0 ${-height} ${columns * STEP} ${height}`, height, preserveAspectRatio: "none", "aria-hidden": true }, ...paths);
}

function cellOf(shot) {
  const kinds = ["cell", `c${buildingAt(shot.location).colour}`, !states.get(shot.state).id && "hollow", decided.has(shot.id) && "decided"];
  const name = `${shotName(shot.id)}: ${shortened(descriptionOf(shot.id), 100)}`;
  const properties = { id: shot.id, href: `#${shot.id}`, className: kinds.filter(Boolean).join(" "), title: name, ariaLabel: name };
  return element("a", { ...properties, tabIndex: shot.position ? -1 : 0 }, String(shot.index));
}

// One label for each run of shots that share something.
function runsOf(row, keyOf, labelFor) {
  const starts = row.filter((shot, column) => !column || keyOf(shot) !== keyOf(row[column - 1]));
  return starts.map((shot, n) => {
    const label = labelFor(shot);
    label.style.gridColumn = `span ${(starts[n + 1]?.position ?? row.at(-1).position + 1) - shot.position}`;
    return label;
  });
}

// A label has room for a word or two, and the building's letter stands for those that its sets begin with alike.
const ownWords = new Map();
for (const siblings of grouped(facts.sets, (set) => set.building).values()) {
  const titles = siblings.map((set) => set.title.split(" "));
  titles.forEach((words, n) => {
    const bare = (word) => word?.replace(/[,.:]$/, "");
    const shared = titles.map((other) => words.findIndex((word, at) => bare(word) !== bare(other[at])));
    const own = words.slice(Math.max(0, ...shared)).join(" ");
    ownWords.set(siblings[n], /^\p{L}/u.test(own) ? own : siblings[n].title);
  });
}

function drawTimeline(wanted) {
  if (wanted === columns) return;
  columns = wanted;
  const focused = document.activeElement;
  const place = (shot) => {
    const [{ colour, letter }, set] = [buildingAt(shot.location), setOf(shot)];
    return element("span", { className: `run c${colour}`, title: set.title }, element("b", {}, letter), ` ${ownWords.get(set)}`);
  };
  const lines = [...grouped(facts.shots, (shot) => Math.floor(shot.position / columns)).values()].map((row) => {
    const scenes = runsOf(row, (shot) => shot.scene, (shot) => element("span", { className: "number" }, `S${shot.scene}`));
    const parts = [arcsOf(row), ...row.map((shot) => cells[shot.position]), ...scenes, ...runsOf(row, setOf, place)];
    const line = element("div", { className: "line" }, ...parts);
    line.style.gridTemplateColumns = `repeat(${columns}, minmax(0, 1fr))`;
    return line;
  });
  byId("timeline").replaceChildren(...lines);
  if (cells.includes(focused)) focused.focus({ preventScroll: true });
  light();
}

function fitTimeline() {
  const pitch = parseInt(getComputedStyle(byId("timeline")).getPropertyValue("--pitch"));
  drawTimeline(Math.max(4, Math.floor(byId("timeline").clientWidth / pitch)));
}

// ---- The chosen shot

function light() {
  for (const lit of all("#timeline .lit")) lit.classList.remove("lit");
  byId("timeline").classList.toggle("choosing", Boolean(chosen));
  if (!chosen) return;
  const followers = facts.shots.filter((shot) => shot.source === chosen.id);
  for (const { id } of [chosen, ...followers]) byId(`arc-${id}`)?.classList.add("lit");
  if (chosen.source) byId(chosen.source).classList.add("lit");
}

function describe(shot) {
  const row = rows[shot.position];
  const copied = (column) => row.children[column].cloneNode(true);
  const line = (className, ...children) => element("p", { className }, ...children);
  const part = (title, lines, ...names) => {
    const buttons = names.map((name) => offerButton(name, [shot.id]));
    return element("div", {}, element("div", { className: "offers" }, element("h4", {}, t(`shot.${title}`)), ...buttons), ...lines);
  };
  const state = states.get(shot.state);
  const about = [row.parentNode.querySelector("h4 span").textContent, t("waves.name", { n: shot.wave })].filter(Boolean).join(" · ");
  const status = row.querySelector(".tag")?.cloneNode(true) ?? "";
  const mark = decided.has(shot.id) ? element("span", { className: "tag decided" }, t("shots.decided")) : "";
  byId("shot-title").replaceChildren(element("h3", {}, shotName(shot.id)), status, mark, element("span", { className: "muted" }, about));

  const background = [copied(2), !state.id && line("muted", t("shots.hollow")), line("words", state.words)];
  const reference = [line("muted", t("shot.no_reference_why"))];
  if (shot.source) {
    const source = element("a", { href: `#${shot.source}` }, shotName(shot.source));
    const told = (title, text) => text && line("words", element("b", {}, `${t(title)} `), text);
    reference.splice(0, 1, line("", source, ` · ${t(`usage.${shot.usage}`)}`), line("", shortened(descriptionOf(shot.source), 120)));
    reference.push(told("shot.keep", shot.keep.map((n) => facts.texts[n]).join("; ")), told("shot.ignore", facts.texts[shot.ignore]));
  }
  const decisions = facts.standing.filter((at) => at.shots.includes(shot.id)).map(standingEntry);
  byId("details").replaceChildren(
    part("frame", [copied(1)], "redo"),
    part("background", background, "time", "new_state", ...(statesOpenTo([shot.id]).length ? ["same_state"] : [])),
    part("reference", reference, ...(shot.position ? ["reference"] : [])),
    ...(decisions.length ? [element("ol", { className: "decisions", ariaLabel: t("standing.title") }, ...decisions)] : []),
  );
  markButtons(dock);
}

function show(shot, { onTimeline }) {
  const focusIsReplaced = byId("details").contains(document.activeElement);
  if (chosen) cells[chosen.position].ariaCurrent = null;
  chosen = shot;
  dock.hidden = !shot;
  light();
  if (!shot) return;
  describe(shot);
  leaveRoomForDock();
  // The timeline is one tab stop, and the arrow keys move within it.
  const cell = cells[shot.position];
  byId("timeline").querySelector("[tabindex='0']").tabIndex = -1;
  Object.assign(cell, { tabIndex: 0, ariaCurrent: "true" });
  if (onTimeline) {
    opener = cell;
    cell.focus({ preventScroll: true });
    cell.scrollIntoView({ block: "nearest" });
  } else if (focusIsReplaced || !dock.contains(document.activeElement)) {
    dock.focus();
  }
}

// A key that is held down makes one entry in the history, not one for each shot that it passes.
function choose(shot, { onTimeline, isPassing }) {
  if (shot !== chosen) history[isPassing ? "replaceState" : "pushState"](null, "", shot ? `#${shot.id}` : location.href.split("#")[0]);
  show(shot, { onTimeline });
}

function step(from, by, options) {
  const shot = facts.shots[from.position + by];
  if (shot) choose(shot, options);
}

function closeDock() {
  choose(null, {});
  opener?.focus({ preventScroll: true });
}

// Not through a CSS variable: every element inherits one, so each change would restyle the whole page.
function leaveRoomForDock() {
  const height = dock.offsetHeight;
  document.body.style.paddingBottom = `${height}px`;
  document.documentElement.style.scrollPaddingBottom = `${height + 56}px`;
}

const followAddress = () => show(shots.get(location.hash.slice(1)) ?? null, { onTimeline: true });

function onKey(event) {
  if (!isShortcut(event)) return;
  const focused = event.target.closest(".cell");
  const from = chosen ?? shots.get(focused?.id);
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: focused && -columns, ArrowDown: focused && columns }[event.key];
  if (event.key === "/") byId("search").focus();
  else if (event.key === "Escape" && chosen) closeDock();
  else if (event.key === "Tab" && !event.shiftKey && focused && chosen) byId("details").querySelector("a, button").focus();
  else if (from && by) step(from, by, { onTimeline: Boolean(focused), isPassing: event.repeat });
  else return;
  event.preventDefault();
}

// ---- The search

let searched;
function search() {
  const comparable = (text) => text.normalize("NFKC").toLowerCase();
  const textOf = (row, n) => `${facts.shots[n].id} ${row.parentNode.firstChild.textContent} ${row.textContent} ${labelOf(facts.shots[n].location)}`;
  searched ??= rows.map((row, n) => comparable(textOf(row, n)));
  const wanted = comparable(byId("search").value).split(/\s+/).filter(Boolean);
  const matches = searched.map((text) => wanted.every((word) => text.includes(word)));
  matches.forEach((isMatch, n) => [rows[n], cells[n]].forEach((part) => part.classList.toggle("unfound", !isMatch)));
  for (const scene of all("#list .scene")) scene.classList.toggle("unfound", !scene.querySelector(".row:not(.unfound)"));
  byId("list").open = wanted.length > 0;
  byId("list").classList.toggle("results", wanted.length > 0);
  byId("found").textContent = wanted.length ? t("shots.found", { n: matches.filter(Boolean).length, total: rows.length }) : "";
}

if (rows.length) {
  cells = facts.shots.map(cellOf);
  byId("decided-key").hidden = !decided.size;
  fitTimeline();
  addEventListener("resize", () => matchMedia("print").matches || fitTimeline());
  addEventListener("beforeprint", () => drawTimeline(PRINTED_COLUMNS));
  addEventListener("afterprint", fitTimeline);

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    const shot = shots.get(link?.getAttribute("href").slice(1));
    if (!shot || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (!dock.contains(link)) opener = link;
    choose(shot, { onTimeline: link.id === shot.id });
  });
  // Given only when it is wanted: a long episode has tens of thousands of chips.
  document.addEventListener("mouseover", ({ target }) => {
    if (target.matches(".chip")) target.title = cells[shots.get(target.getAttribute("href").slice(1)).position].title;
  });
  document.addEventListener("keydown", onKey);
  byId("previous").addEventListener("click", () => step(chosen, -1, {}));
  byId("next").addEventListener("click", () => step(chosen, 1, {}));
  byId("close").addEventListener("click", closeDock);
  byId("search").addEventListener("input", search);
  byId("search").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    byId("list").querySelector(".scene .row:not(.unfound) a")?.click();
  });
  new ResizeObserver(() => requestAnimationFrame(leaveRoomForDock)).observe(dock);
  addEventListener("hashchange", followAddress);
  followAddress();
}
