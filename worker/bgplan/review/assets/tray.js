// The tray, which shows the draft with its bill, and applies it one episode at a time.
const tray = byId("tray");
let previewed = null; // the server's answer about the draft as it now stands
let refreshes = 0;
let removed = null; // the entry last taken out, for Undo

function note(text) {
  Object.assign(byId("tray-note"), { textContent: text ?? "", hidden: !text });
}

function showControls() {
  const count = shelf.names("entry").length;
  const isApplying = Boolean(shelf.get("sent"));
  byId("draft-bar").hidden = !count && !isApplying;
  byId("draft-count").textContent = count ? t("corrections", { n: count }) : "";
  byId("draft-cost").textContent = isApplying ? t("applying") : (previewed?.brief ?? t("counting"));
  byId("apply").disabled = isApplying || !previewed?.next;
  byId("undo").hidden = isApplying || !removed;
  byId("stop-waiting").hidden = !isApplying;
  byId("tray-body").inert = isApplying;
  tray.classList.toggle("applying", isApplying);
  if (!isApplying) byId("progress").textContent = count && !previewed ? t("counting") : "";
}

async function refresh() {
  const turn = ++refreshes;
  const entries = drafted();
  previewed = null;
  showControls();
  showCases(entries);
  const answer = await post("/preview", draftOf(entries)).catch((error) => ({ error }));
  if (turn !== refreshes) return;
  if (answer.error) {
    byId("draft-cost").textContent = byId("progress").textContent = "";
    return note(answer.error.message);
  }
  // Another tab may have applied or removed some meanwhile.
  keep(answer.entries.filter(({ key }) => shelf.get("entry", key)));
  discard(answer.superseded);
  previewed = answer;
  fill(byId("tray-body"), answer.html);
  const printed = [element("h2", {}, t("pending")), ...all("#tray-body .sentence").map((line) => line.cloneNode(true))];
  byId("draft-on-paper").replaceChildren(...(answer.entries.length ? printed : []));
  markDrafted(answer.entries, answer.subjects);
  showControls();
}

function openTray() {
  if (!tray.open) tray.showModal();
  if (!shelf.get("sent")) refresh();
}

async function apply() {
  const shown = previewed.stamp;
  note(null);
  await refresh();
  if (!previewed?.next) return;
  if (previewed.stamp !== shown) return note(t("moved_on"));
  shelf.put("sent", "", { ...previewed.next, approved: previewed.accepted });
  await carryOn();
}

// What is being applied is on the shelf before it is sent, so a reload goes on with it. Sending twice is harmless.
async function carryOn() {
  try {
    for (let sent; (sent = shelf.get("sent")); ) {
      showControls();
      const outcome = await outcomeOf(sent);
      if (outcome === null) return refresh();
      if (outcome.state === "refused") throw new Declined(outcome.text);
      settle(sent.keys);
      const rest = drafted().filter(({ key }) => sent.approved.includes(key));
      const { next } = await post("/preview", draftOf(rest));
      if (next) shelf.put("sent", "", { ...next, approved: sent.approved });
      else shelf.drop("sent");
    }
    reloadSaying(t("applied"));
  } catch (error) {
    if (!(error instanceof Declined)) throw error;
    shelf.drop("sent");
    note(error.message);
    openTray();
  }
}

function settle(keys) {
  for (const entry of drafted()) if (entry.case && keys.includes(entry.key)) shelf.put("done", entry.case, true);
  discard(keys);
}

// Null once nobody waits for it any more.
async function outcomeOf({ message, keys }) {
  byId("progress").textContent = t("applying");
  let outcome = await post("/apply", { message });
  const { refused_before } = outcome;
  for (let pause = 200; ["queued", "replanning"].includes(outcome.state); pause = Math.min(pause * 1.3, 3000)) {
    if (outcome.state === "replanning") settle(keys);
    byId("progress").textContent = outcome.text;
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (shelf.get("sent")?.message !== message) return null;
    outcome = await post("/progress", { message, refused_before }).catch((error) => ({ state: "queued", text: error.message }));
  }
  return outcome;
}

if (series) {
  byId("open-tray").addEventListener("click", openTray);
  byId("apply").addEventListener("click", apply);
  tray.addEventListener("close", () => note(null));
  byId("stop-waiting").addEventListener("click", () => {
    shelf.drop("sent");
    note(t("still_queued"));
    refresh();
  });
  byId("undo").addEventListener("click", () => {
    keep(removed);
    removed = null;
    refresh();
  });
  tray.addEventListener("click", ({ target }) => {
    if (target === tray) return tray.close();
    const line = target.closest("[data-discard]")?.closest("[data-key]");
    if (!line) return;
    removed = drafted().filter(({ key }) => key === line.dataset.key);
    discard([line.dataset.key]);
    line.remove();
    refresh();
    byId("undo").focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.code === "KeyT" && !isTyping(event) && !document.querySelector("dialog[open]")) openTray();
  });
  // Only an entry that comes or goes: two tabs would otherwise answer each other's rewording for ever.
  addEventListener("storage", ({ key, oldValue, newValue }) => {
    const isOurs = ["entry", "sent"].some((kind) => key?.startsWith(shelf.prefix(kind)));
    if (isOurs && (oldValue === null || newValue === null)) refresh();
  });

  const greeting = JSON.parse(sessionStorage.getItem("bgplan toast"));
  sessionStorage.removeItem("bgplan toast");
  if (greeting) toast(...greeting);
  showCases();
  if (drafted().length) refresh();
  if (shelf.get("sent")) carryOn();
}
