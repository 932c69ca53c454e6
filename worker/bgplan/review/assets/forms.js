// The form behind each correction's button. The server writes it, and checks it as it is filled in.
const dialog = byId("form");
let opened = null; // the button's request, with what the ids in its form stand for
let checks = 0;
let typing;

async function openForm(request) {
  try {
    const { html, names } = await post("/form", { ...request, draft: draftOf(drafted()) });
    opened = { request, names, keys: [0, 1].map(newKey) };
    fill(dialog, html);
  } catch (error) {
    if (error.status === 409) return reloadSaying(error.message, true);
    for (const open of all("dialog[open]")) open.close();
    return toast(error.message, true);
  }
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(request.chosen ? "[data-reopen]" : "textarea, select, input:checked, input")?.focus();
  await check();
  if (!dialog.querySelector("textarea, select, input")) byId("add").focus();
}

function furnitureIn(fieldset) {
  const thingIn = (row) => {
    const passage = row.querySelector("[data-thing]");
    return passage ? JSON.parse(passage.dataset.thing) : { kind: row.querySelector("select").value, name: row.querySelector("input").value.trim(), to: null };
  };
  const spots = all("[data-spot]", fieldset).map((spot) => [spot.dataset.spot, all("li", spot).map(thingIn).filter(({ name }) => name)]);
  return { ...JSON.parse(fieldset.dataset.original), ...Object.fromEntries(spots) };
}

// Null while the part says nothing new.
function correctionIn(part, isAnotherChanged) {
  const correction = JSON.parse(part.dataset.correction);
  const [text, furniture, upload] = ["textarea", ".furniture", ".upload"].map((selector) => part.querySelector(selector));
  for (const field of all("select[data-patch], fieldset:has(input[data-patch])", part)) {
    const value = field.matches("select") ? field.value : field.querySelector(":checked")?.value;
    if (!value) return null;
    for (const [name, given] of Object.entries(JSON.parse(value))) {
      correction[name] = Array.isArray(given) ? [...(correction[name] ?? []), ...given] : given;
    }
  }
  if (text) correction.text = text.value.toWellFormed().trim();
  if (furniture) correction.arrangement = furnitureIn(furniture);
  if (upload) correction.value = upload.dataset.image;
  const isSameFurniture = furniture && JSON.stringify(correction.arrangement) === JSON.stringify(JSON.parse(furniture.dataset.original));
  const isSameText = text && ["", text.dataset.original].includes(correction.text);
  return isSameText || (isSameFurniture && !isAnotherChanged) || (upload && !correction.value) ? null : correction;
}

function candidates() {
  const entries = [];
  all("[data-correction]", dialog).forEach((part, position) => {
    const correction = correctionIn(part, entries.length > 0);
    const { episode: episode_id, case: settles = "" } = opened.request;
    if (correction) entries.push({ key: opened.keys[position], episode_id, names: opened.names, image: part.dataset.image, case: settles, correction });
  });
  return entries;
}

// Beside the innermost field that the refusal's path leads into.
function showRefusals(refusals) {
  for (const place of all(".refusal", dialog)) place.replaceChildren();
  for (const input of all("[aria-invalid]", dialog)) input.removeAttribute("aria-invalid");
  const fields = all("[data-field]", dialog).sort((a, b) => b.dataset.field.length - a.dataset.field.length);
  for (const { field, text } of refusals) {
    const beside = fields.find((other) => field.startsWith(other.dataset.field));
    beside.querySelector(":scope > .refusal").append(element("p", {}, text));
    beside.querySelector(":scope > :is(textarea, select)")?.setAttribute("aria-invalid", "true");
  }
  dialog.querySelector(".refusal:not(:empty)")?.scrollIntoView({ block: "nearest" });
}

// The episode alone is quick to check. The series' bill follows. Resolves to what Add would keep, if it can be added.
async function check() {
  clearTimeout(typing);
  const turn = ++checks;
  const entries = candidates();
  const draft = draftOf([...drafted(), ...entries]);
  byId("add").disabled = !entries.length;
  byId("verdict").textContent = "";
  try {
    const sketched = dialog.querySelector(".furniture")?.dataset.set ?? "";
    const answer = await post("/check", { draft, episode: opened.request.episode, sketched });
    if (turn !== checks) return null;
    const refusals = entries.flatMap(({ key }) => answer.refusals[key] ?? []);
    showRefusals(refusals);
    for (const image of all("[data-spot] img", dialog)) image.src = answer.sketches[image.parentElement.dataset.spot] ?? image.src;
    byId("add").disabled = !entries.length || refusals.length > 0;
    if (byId("add").disabled) return null;
    byId("verdict").textContent = t("counting");
    const showCost = (text) => turn === checks && (byId("verdict").textContent = text);
    post("/preview", draft).then(({ verdict }) => showCost(verdict), (error) => showCost(error.message));
    return answer.entries.filter(({ key }) => opened.keys.includes(key));
  } catch (error) {
    if (turn === checks) showRefusals([{ field: "", text: error.message }]);
    return null;
  }
}

async function upload(input) {
  const [field, [file]] = [input.closest(".upload"), input.files];
  if (!file) return;
  delete field.dataset.image;
  field.querySelector("img").hidden = byId("add").disabled = true;
  showRefusals([]);
  byId("verdict").textContent = t("uploading");
  try {
    const { image, address } = await post("/uploads", file, "application/octet-stream");
    field.dataset.image = image;
    Object.assign(field.querySelector("img"), { src: address, hidden: false });
    await check();
  } catch (error) {
    byId("verdict").textContent = "";
    showRefusals([{ field: "value", text: error.message }]);
  }
}

function editFurniture(button) {
  const row = button.closest("li");
  if ("clear" in button.dataset) for (const input of all(".furniture li > input", dialog)) input.parentElement.remove();
  if ("earlier" in button.dataset) row.after(row.previousElementSibling);
  if ("remove" in button.dataset) {
    row.closest("[data-spot]").querySelector("[data-add]").focus();
    row.remove();
  }
  if ("add" in button.dataset) {
    const list = button.previousElementSibling;
    list.append(dialog.querySelector(".furniture template").content.cloneNode(true));
    list.lastElementChild.querySelector("input").focus();
  }
  check();
}

async function add(event) {
  event.preventDefault();
  const accepted = await check();
  if (!accepted) return;
  try {
    keep(accepted);
  } catch {
    return showRefusals([{ field: "", text: t("no_room") }]);
  }
  checks++;
  dialog.close();
  viewer.close();
  refresh();
}

if (series) {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-offer]");
    if (!button) return;
    const { episode, plan } = button.closest("[data-plan]").dataset;
    openForm({ episode, plan, offer: button.dataset.offer, on: JSON.parse(button.dataset.on), case: button.closest("[data-case]")?.dataset.case });
  });
  dialog.addEventListener("submit", add);
  dialog.addEventListener("click", ({ target }) => target.matches(".furniture button") && editFurniture(target));
  dialog.addEventListener("input", ({ target }) => {
    if (target.matches("[data-reopen]")) return openForm({ ...opened.request, chosen: target.value });
    if (target.matches("[type=file]")) return upload(target);
    clearTimeout(typing);
    checks++;
    byId("add").disabled = !candidates().length;
    typing = setTimeout(check, target.matches("select, [type=radio]") ? 0 : 500);
  });
}
