// The viewer, which shows one tile's picture large, with its details. The address names the tile.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const words = JSON.parse(document.body.dataset.words);
const isTyping = (event) => event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;

// A list holds the singular and the plural, between which the field `n` chooses.
function t(key, fields = {}) {
  const text = Array.isArray(words[key]) ? words[key][fields.n === 1 ? 0 : 1] : words[key];
  return text.replace(/\{(\w+)\}/g, (_, name) => fields[name].toLocaleString("en"));
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const viewer = byId("viewer");
let viewed = null;

function addressed() {
  try {
    return byId(decodeURIComponent(location.hash.slice(1)));
  } catch {
    return null;
  }
}

function beside(tile, step) {
  const alike = all(`.tile[data-kind="${tile.dataset.kind}"]`).filter((other) => other === tile || !other.hidden);
  return alike[alike.indexOf(tile) + step];
}

function view(tile) {
  viewed = tile;
  const copies = (selector) => all(selector, tile).map((part) => part.cloneNode(true));
  const [picture] = copies(".picture");
  const image = picture.querySelector("img");
  if (image) Object.assign(image, { loading: "eager", src: picture.dataset.original ?? image.src });
  const about = element("div", {}, ...copies(".caption, :scope > .told, :scope > .about, :scope > .details"));
  if (tile.dataset.kind === "shot" && byId("shot-offers")) {
    about.append(byId("shot-offers").content.cloneNode(true));
    for (const button of all("[data-offer]", about)) button.dataset.on = JSON.stringify([tile.id]);
  }
  Object.assign(byId("viewer-body").dataset, tile.closest("[data-plan]")?.dataset);
  byId("viewer-body").replaceChildren(picture, about);
  byId("viewer-title").textContent = tile.dataset.title;
  byId("viewer-previous").hidden = byId("viewer-next").hidden = !beside(tile, -1) && !beside(tile, 1);
  if (!viewer.open) viewer.showModal();
  else if (!viewer.contains(document.activeElement)) viewer.querySelector("[data-close]").focus();
}

function step(direction) {
  const next = beside(viewed, direction);
  if (!next) return;
  history.replaceState(null, "", `#${next.id}`);
  view(next);
}

function followAddress() {
  const target = addressed();
  if (target?.matches(".tile[data-kind]")) return view(target);
  viewed = null;
  viewer.close();
  target?.scrollIntoView();
}

viewer.addEventListener("close", () => {
  if (!viewed || viewer.open) return;
  history.replaceState(null, "", location.pathname + location.search);
  viewed.querySelector(".open").focus();
  viewed = null;
});
byId("viewer-previous").addEventListener("click", () => step(-1));
byId("viewer-next").addEventListener("click", () => step(1));
addEventListener("popstate", followAddress);
if (location.hash) followAddress();

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") for (const menu of all(".menu[open]")) menu.open = false;
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction || isTyping(event)) return;
  const tile = event.target.closest(".tile[data-kind]");
  if (viewer.open && all("dialog[open]").length === 1) step(direction);
  else if (tile) beside(tile, direction)?.querySelector(".open").focus();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  for (const menu of all(".menu[open]")) if (!menu.firstElementChild.contains(target)) menu.open = false;
  if (target.closest("[data-close]") || target === viewer) return target.closest("dialog").close();
  // A tile opens in place: the page behind it stays where it is.
  const link = target.closest('a[href^="#"]');
  const tile = link && byId(link.getAttribute("href").slice(1));
  if (!tile?.matches(".tile[data-kind]")) return;
  event.preventDefault();
  history.pushState(null, "", link.hash);
  view(tile);
});

// Pointing at a shot outlines the earlier shot that it starts from.
for (const type of ["mouseover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    document.querySelector(".is-source")?.classList.remove("is-source");
    const source = target.closest(".tile")?.querySelector(".source a");
    byId(source?.hash.slice(1))?.classList.add("is-source");
  });
}

addEventListener("beforeprint", () => {
  const folded = all("details:not([open], .menu)");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
