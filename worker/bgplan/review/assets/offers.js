// The form behind each correction's button. It is built when it is opened, and again whenever an answer changes.
const TIMES = ["day", "dusk", "night", "dawn", "none"];
const shownLocations = facts.locations.filter((at) => at.set).map((at) => at.id);

// Each takes what its button may be applied to, asks what it needs through `form`, and returns the choice, if any.
const offers = {
  together: (on) => ({ do: "together", locations: on }),
  apart: (on) => ({ do: "apart", locations: on }),
  rejudge: (on) => ({ do: "rejudge", locations: on }),
  withdraw: ([id]) => ({ do: "withdraw", target: id }),
  redo: ([id]) => ({ do: "redo", target: id }),
  own_set: (on, form) => ({ do: "own_set", locations: [form.subject(on, labelOf)] }),

  alone(on, form) {
    const at = form.subject(on, labelOf);
    const sharing = sets.get(locations.get(at).set).residents.filter((other) => other !== at);
    form.note(sharing.length && t("lead.alone_shared", { places: few(sharing.map(labelOf)) }));
    return { do: "alone", locations: [at] };
  },

  indoor(on, form) {
    const at = form.subject(on, labelOf);
    return { do: "indoor", locations: [at], value: !locations.get(at).indoor };
  },

  join(on, form) {
    const at = form.subject(on, labelOf);
    const others = facts.buildings.filter((building) => building !== buildingAt(at));
    const other = form.select("building", others.map(({ main, letter, name }) => [main, `${letter} · ${name}`]));
    return other && { do: "together", locations: [at, other] };
  },

  same_set(on, form) {
    const at = form.subject(on, labelOf);
    const others = shownLocations.filter((other) => locations.get(other).set !== locations.get(at).set);
    const near = (other) => buildingAt(other) === buildingAt(at);
    const options = others.sort((a, b) => near(b) - near(a)).map((other) => [other, `${buildingAt(other).letter} · ${labelOf(other)}`]);
    const other = form.select("location", options);
    return other && { do: "same_set", locations: [at, other] };
  },

  known_set([id], form) {
    const others = facts.judged.library.filter((set) => set.id !== id);
    const named = others.map((set) => [set.id, t("field.known_option", { title: set.title, n: set.episode })]);
    const known = form.select("known", library.has(id) ? [["new", t("field.new_set")], ...named] : named);
    form.note(library.get(known)?.look);
    return known && { do: "known_set", target: id, value: known === "new" ? null : known };
  },

  describe(on, form) {
    const target = form.subject(on, (id) => targets.get(id).name);
    const { kind, at } = targets.get(target);
    form.note(t(`lead.describe_${kind}`));
    form.text(target, at.words);
    return { do: "describe", target };
  },

  time(on, form) {
    const ids = form.shots(on);
    const now = states.get(shots.get(ids[0]).state).time;
    const value = form.radios("time", TIMES.filter((time) => time !== now).map((time) => [time, t(`time.${time}`)]));
    return { do: "time", shots: ids, value };
  },

  new_state(on, form) {
    const ids = form.shots(on);
    form.text("", "");
    return { do: "new_state", shots: ids };
  },

  same_state(on, form) {
    const ids = form.shots(on);
    const anchor = form.select("state", statesOpenTo(ids).map((state) => [state.anchor, stateName(state)]));
    form.note(states.get(anchor)?.words);
    return anchor && { do: "same_state", shots: [shotsIn.get(anchor)[0].id, ...ids] };
  },

  reference(on, form) {
    const shot = shots.get(form.subject(on, shotName));
    const before = facts.shots.slice(0, shot.position).reverse();
    const alike = before.filter((other) => other.state === shot.state);
    const sources = {
      exact_background: alike,
      zoom_in_detail: alike.filter((other) => shot.beat - other.beat <= 1),
      atmosphere_reference: before,
    };
    const usages = Object.keys(sources).filter((usage) => sources[usage].length).map((usage) => [usage, t(`usage.${usage}`)]);
    const usage = form.radios("usage", [...usages, ["none", t("shot.no_reference")]]);
    if (usage === "none") return { do: "reference", shots: [shot.id], source: null };
    const source = form.select("source", sources[usage].map(({ id }) => [id, `${shotName(id)}: ${shortened(descriptionOf(id), 70)}`]));
    return { do: "reference", shots: [shot.id], source, ref_usage: usage };
  },
};

// Shots take the state of the earliest among them, so only a state that has been seen by then can be given.
function statesOpenTo(ids) {
  const first = shots.get(ids[0]);
  const shown = distinct(ids.map((id) => shots.get(id).location)).map((at) => shotsAt.get(at).map((shot) => setOf(shot).anchor));
  const isEarlier = (state) => state.anchor !== first.state && shotsIn.get(state.anchor)[0].position < first.position;
  return facts.states.filter((state) => isEarlier(state) && shown.every((anchors) => anchors.includes(state.set)));
}

class Form {
  #answers = new Map();
  #fields = [];
  #words; // the text area, if there is one
  #original;
  #choice;
  #isRefused;
  #vouched; // the doubts about wording that the reader has dismissed

  constructor(button) {
    this.button = button;
    this.on = JSON.parse(button.dataset.on);
    byId("offer-title").textContent = t(`title.${button.dataset.offer}`);
    byId("offer-lead").textContent = t(`lead.${button.dataset.offer}`);
    this.#build();
  }

  #build() {
    const focused = document.activeElement.name;
    [this.#fields, this.#words, this.#choice] = [[], null, null];
    this.picked = this.on;
    this.#choice = offers[this.button.dataset.offer](this.on, this);
    byId("fields").replaceChildren(...this.#fields);
    if (focused) byId("fields").querySelector(`select[name=${focused}], [name=${focused}]:checked`)?.focus();
    this.#judge();
  }

  #answer(name, options) {
    const given = this.#answers.get(name);
    return options.some(([value]) => value === given) ? given : options[0]?.[0];
  }

  #answered = ({ target }) => {
    this.#answers.set(target.name, target.value);
    this.#build();
  };

  select(name, options) {
    const value = this.#answer(name, options);
    const listed = options.map(([option, text]) => new Option(text, option, false, option === value));
    const select = element("select", { name, onchange: this.#answered }, ...listed);
    if (options.length) this.#fields.push(element("label", {}, element("span", {}, t(`field.${name}`)), select));
    return value;
  }

  radios(name, options) {
    const value = this.#answer(name, options);
    const radio = (option) => element("input", { type: "radio", name, value: option, checked: option === value, onchange: this.#answered });
    const labels = options.map(([option, text]) => element("label", {}, radio(option), text));
    this.#fields.push(element("fieldset", {}, element("legend", {}, t(`field.${name}`)), ...labels));
    return value;
  }

  note(text) {
    if (text) this.#fields.push(element("p", { className: "words" }, text));
  }

  subject(ids, nameOf) {
    this.picked = [ids.length > 1 ? this.select("subject", ids.map((id) => [id, nameOf(id)])) : ids[0]];
    return this.picked[0];
  }

  // All the shots of a state, or one shot and as many of its neighbours as the reader says.
  shots(on) {
    if (states.has(on[0])) return shotsIn.get(on[0]).map(({ id }) => id);
    const shot = shots.get(this.subject(on, shotName));
    const alike = shotsIn.get(shot.state);
    const scopes = {
      shot: [shot],
      scene: alike.filter((other) => other.scene === shot.scene),
      later: alike.filter((other) => other.position >= shot.position),
    };
    const unlike = Object.entries(scopes).filter(([, some], n, every) => {
      return !every.slice(0, n).some(([, other]) => other.length === some.length && other[0] === some[0]);
    });
    const options = unlike.map(([scope, some]) => [scope, t(`field.scope_${scope}`, { n: some.length })]);
    return scopes[options.length > 1 ? this.radios("scope", options) : "shot"].map(({ id }) => id);
  }

  text(target, original) {
    const key = `text ${target}`;
    const waiting = choices.find((at) => at.do === "describe" && at.target === target)?.text;
    const oninput = () => {
      this.#answers.set(key, this.#words.value);
      this.#judgeWords();
    };
    this.#original = original;
    this.#words = element("textarea", { value: this.#answers.get(key) ?? waiting ?? original, rows: 6, lang: "en", oninput });
    this.#fields.push(element("label", {}, element("span", {}, t("field.text")), this.#words));
  }

  #outcome(words = {}) {
    const button = this.picked.map((on) => `${this.button.dataset.offer} ${on}`);
    return this.#choice ? withChoice(choices, { ...this.#choice, ...words, button }) : { refusal: "nothing" };
  }

  #judge() {
    const { list, choice, refusal } = this.#outcome(this.#words ? { text: "…" } : {});
    const line = (className, text) => element("p", { className }, text);
    this.#isRefused = Boolean(refusal);
    const lines = refusal ? [line("refusal", t(`refusal.${refusal}`))] : consequences(list, choice).map((text) => line("", text));
    byId("verdict").replaceChildren(element("div", { id: "wording" }), ...lines);
    this.#judgeWords();
  }

  #judgeWords() {
    const text = this.#words && cleaned(this.#words.value);
    const { refusal, doubts } = text ? wordingOf(text, this.#original) : {};
    const isUnwritten = Boolean(this.#words && (!text || text === this.#original));
    const isBarred = this.#isRefused || Boolean(refusal) || isUnwritten;
    const onchange = ({ target }) => {
      this.#vouched = target.checked && doubts;
      byId("add").disabled = isBarred || !target.checked;
    };
    const box = element("input", { type: "checkbox", checked: this.#vouched === doubts, onchange });
    const lines = [
      isUnwritten && element("p", { className: "muted" }, t("verdict.unwritten")),
      refusal && element("p", { className: "refusal" }, refusal),
      /[가-힣]/.test(text) && element("p", { className: "caution" }, t("verdict.english")),
      doubts && element("p", { className: "caution" }, doubts),
      doubts && element("label", { className: "tick" }, box, t("verdict.vouch")),
    ];
    byId("wording").replaceChildren(...lines.filter(Boolean));
    byId("add").disabled = isBarred || Boolean(doubts && !box.checked);
  }

  submit() {
    const text = this.#words && cleaned(this.#words.value);
    const { list, choice, refusal } = this.#outcome(text ? { text, doubts: wordingOf(text, this.#original).doubts } : {});
    if (refusal) return byId("wording").replaceChildren(element("p", { className: "refusal" }, t(`refusal.${refusal}`)));
    change(list);
    byId("offer").close();
    const tick = this.button.closest(".case")?.querySelector(".tick input");
    if (tick && this.picked.length === this.on.length) setTick(tick, true);
    toast(t("tray.added", { what: sentence(choice) }));
  }
}

// What adding a choice would do: in words, to other decisions and shots, and to the bill.
function consequences(list, choice) {
  const still = new Set(list.filter((at) => !choices.some((old) => old.n === at.n && old.shots !== at.shots)).map((at) => at.n));
  const replaced = choices.filter((at) => !at.owner && !still.has(at.n));
  const withdrawn = list.filter((at) => at.owner === choice.n && at.do === "withdraw").map((at) => standing.get(at.target));
  const [before, after] = [choices, list].map((some) => forecastOf(inForce(some)));
  const isMoved = ({ id }) => stateKey(before.stateOf(id)) !== stateKey(after.stateOf(id)) && !choice.shots.includes(id);
  const dragged = OF_STATES.includes(choice.do) ? facts.shots.filter(isMoved) : [];
  return [
    sentence(choice),
    ...replaced.map((at) => t("verdict.replaces", { what: sentence(at) })),
    ...withdrawn.map((at) => t("verdict.withdraws", { what: sentence(at) })),
    ...(dragged.length ? [t("verdict.drags", { shots: few(dragged.map(({ id }) => shotName(id))) })] : []),
    estimate(Math.max(0, costOf(list) - costOf(choices)), riskOf([choice])),
  ];
}

// As the planner will read it: it refuses a NUL, half of a surrogate pair, and a pile of combining marks.
function cleaned(text) {
  const plain = text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2060\p{Surrogate}]/gu, "");
  return plain.replace(/(\p{M}{16})\p{M}+/gu, "$1").normalize("NFC").trim();
}

const wording = Object.fromEntries(Object.entries(facts.wording ?? {}).map(([name, words]) => [name, new Set(words)]));
const wordsIn = (text) => text.match(/[가-힣]+|[^\P{L}가-힣]+/gu) ?? [];
const folded = (word) => word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").normalize("NFC");

// Names and ids are refused for certain. A word for a person often is, but not in "guard rail" or "no people".
function wordingOf(text, original) {
  const over = [...text].length - facts.limits.characters;
  if (over > 0) return { refusal: t("refusal.long", { n: over }) };
  const passed = new Set(wordsIn(original));
  const words = wordsIn(text).filter((word) => !passed.has(word));
  const isLower = (word) => word === word.toLowerCase() && word !== word.toUpperCase();
  const isSpelt = (name) => text.split(name).some((after, n, parts) => {
    return n > 0 && !/[\p{L}\p{N}]$/u.test(parts[n - 1]) && !/^[a-z0-9]/.test(after);
  });
  const names = distinct([
    ...[...wording.literals].filter(isSpelt),
    ...words.filter((word) => !isLower(word) && wording.names.has(folded(word))),
    ...(text.match(/\b(?:s\d+[ _]?shot_?\d+|[lcp]\d{2,})\b/gi) ?? []),
  ]);
  if (names.length) return { refusal: t("refusal.names", { words: names.join(", ") }) };
  // A Korean word may end in up to three syllables of particles.
  const stems = (word) => (/[가-힣]/.test(word) ? [0, 1, 2, 3].map((cut) => word.slice(0, word.length - cut)) : [folded(word)]);
  const isBanned = (word) => (stem) => wording.people.has(stem) || wording.names.has(stem) || (!isLower(word) && wording.doubtful.has(stem));
  const suspects = distinct(words.filter((word) => stems(word).some(isBanned(word))));
  return suspects.length ? { doubts: t("verdict.doubts", { words: suspects.join(", ") }) } : {};
}

let openForm;
document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-offer]");
  if (!button) return;
  openForm = new Form(button);
  byId("toast").hidden = true;
  byId("offer").showModal();
  if (!byId("fields").querySelector("select, input, textarea") && !byId("add").disabled) byId("add").focus();
});
byId("offer").addEventListener("submit", (event) => {
  event.preventDefault();
  openForm.submit();
});
