// Searching the storyboard. "scene 20" and "S20·3" name a scene or a shot; any other word must be in the shot's text.
const search = byId("search");
const NUMBERED = /(?<![\p{L}\p{N}])(?:scene|s#?|장면|씬) ?(\d+)(?:(?:,? ?_?(?:shot|샷) ?|[·.-])(\d+))?(?!\d)/u;

const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[‘’ʼ`]/g, "'").replace(/[“”]/g, '"').replace(/[‐-―]/g, "-");
const searched = new Map();

function textOf(tile) {
  if (!searched.has(tile)) {
    const parts = [tile.closest(".scene").querySelector("h3 bdi"), ...all(".told, .place", tile)];
    searched.set(tile, folded(parts.map((part) => part.textContent).join(" ")));
  }
  return searched.get(tile);
}

function filterShots() {
  const query = folded(search.value);
  const [named = "", scene, shot] = query.match(NUMBERED) ?? [];
  const wanted = query.replace(named, " ").split(/\s+/).filter(Boolean);
  const isNamed = ({ id }) => !scene || (shot ? id === `S${+scene}_Shot${+shot}` : id.startsWith(`S${+scene}_`));
  const tiles = all(".board .tile");
  for (const tile of tiles) tile.hidden = !(isNamed(tile) && wanted.every((word) => textOf(tile).includes(word)));
  for (const section of all(".board .scene")) section.hidden = !section.querySelector(".tile:not([hidden])");
  const found = tiles.filter((tile) => !tile.hidden).length;
  byId("found").textContent = query.trim() ? t("found", { n: found, total: tiles.length }) : "";
}

if (search) {
  search.addEventListener("input", filterShots);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    document.querySelector(".board .tile:not([hidden]) .open")?.click();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    search.focus();
  });
}
