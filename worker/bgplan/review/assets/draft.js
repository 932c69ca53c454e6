// The draft: one series' corrections that are not applied yet. The browser keeps it, and the server judges it.
const series = document.body.dataset.series;
const fragments = window.trustedTypes?.createPolicy("fragments", { createHTML: (html) => html });
const fill = (target, html) => (target.innerHTML = fragments?.createHTML(html) ?? html); // only ever the server's own

// Each entry has a key of its own, so that two tabs never overwrite each other's.
const shelf = {
  prefix: (kind) => `bgplan ${JSON.stringify(series)} ${kind} `,
  get: (kind, name = "") => JSON.parse(localStorage.getItem(shelf.prefix(kind) + name)),
  put: (kind, name, value) => localStorage.setItem(shelf.prefix(kind) + name, JSON.stringify(value)),
  drop: (kind, name = "") => localStorage.removeItem(shelf.prefix(kind) + name),
  names(kind) {
    const prefix = shelf.prefix(kind);
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  },
};

const newKey = (position) => `${Date.now()}-${position}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
const drafted = () => shelf.names("entry").sort().map((key) => shelf.get("entry", key));

const draftOf = (entries) => ({ series, entries });
const keep = (entries) => entries.forEach((entry) => shelf.put("entry", entry.key, entry));
const discard = (keys) => keys.forEach((key) => shelf.drop("entry", key));

class Declined extends Error {}

async function post(path, body, type = "application/json") {
  const sent = { method: "POST", headers: { "Content-Type": type }, body: body instanceof Blob ? body : JSON.stringify(body) };
  const reply = await fetch(path, sent).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (reply?.ok && answer) return answer;
  throw Object.assign(new Declined(answer?.error ?? t("unreachable")), { status: reply?.status });
}

function toast(text, isTrouble = false) {
  const fresh = Object.assign(byId("toast").cloneNode(), { textContent: text, hidden: false, className: isTrouble ? "trouble" : "" });
  byId("toast").replaceWith(fresh); // which starts its fading afresh
}

function reloadSaying(text, isTrouble = false) {
  sessionStorage.setItem("bgplan toast", JSON.stringify([text, isTrouble]));
  location.reload();
}

function markDrafted(entries, subjects) {
  for (const mark of all(".drafted-mark")) mark.remove();
  const marked = new Set(entries.flatMap(({ key, episode_id }) => (subjects[key] ?? []).map((id) => `${episode_id} ${id}`)));
  const sets = new Set(entries.flatMap(({ key }) => subjects[key] ?? []).filter((id) => id.startsWith("set_")));
  for (const target of all("main [data-subject]")) {
    const { subject } = target.dataset;
    const isDrafted = sets.has(subject) || marked.has(`${target.closest("[data-episode]")?.dataset.episode} ${subject}`);
    target.classList.toggle("drafted", isDrafted);
    const place = target.matches(".tile") ? target : (target.querySelector(":scope > div, :scope > header > div") ?? target);
    if (isDrafted) place.append(element("span", { className: "tag drafted-mark" }, t("drafted")));
  }
  showCases(entries);
}

// A case is done while the draft holds a correction that was made from it, or once it has been ticked or applied.
function showCases(entries = drafted()) {
  const settled = new Set(entries.map((entry) => entry.case));
  for (const item of all("[data-case]")) {
    const isSettled = settled.has(item.dataset.case);
    Object.assign(item.querySelector(".tick input"), { checked: isSettled || Boolean(shelf.get("done", item.dataset.case)), disabled: isSettled });
  }
  const open = all(".topic:not(.note) .tick input:not(:checked)").length;
  if (byId("open-cases")) Object.assign(byId("open-cases"), { textContent: open, hidden: !open });
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".tick input")) return;
  const name = target.closest("[data-case]").dataset.case;
  if (target.checked) shelf.put("done", name, true);
  else shelf.drop("done", name);
  showCases();
});
