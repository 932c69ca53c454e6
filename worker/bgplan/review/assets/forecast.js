// What pins and corrections would make of the plan: whether they can all hold, and which images they would cost.
// It follows memory/overruling.py and memory/conflicts.py step by step, and tests/browser holds it to the planner.
const library = keyed(facts.judged?.library ?? []);
const placed = keyed(facts.judged?.locations ?? []);
const order = [...placed.keys()];
const pinnedReferences = new Map(facts.pins.filter((pin) => pin.do === "reference").map((pin) => [pin.shots[0], pin]));

const JOINING = ["together", "same_set", "known_set"];
const PARTING = ["apart", "alone", "own_set", "known_set"];
const OF_STATES = ["time", "new_state", "same_state", "reference"];
const SHAPING = [...JOINING, ...PARTING, ...OF_STATES, "indoor"];

const stateKey = ({ set, time, condition }) => `${set} ${time}/${condition}`;
const classes = (keyOf) => [...grouped(order, keyOf).values()];

// The shots that a decision gives one state: that of the first.
function tied(decision) {
  if (decision.do === "same_state") return decision.shots.toSorted((a, b) => shots.get(a).position - shots.get(b).position);
  const copies = decision.do === "reference" && decision.source && decision.ref_usage !== "atmosphere_reference";
  return copies ? [decision.source, ...decision.shots] : [];
}

class Partition {
  #members = new Map();

  constructor(apart = []) {
    this.apart = apart;
  }

  of(item) {
    if (!this.#members.has(item)) this.#members.set(item, new Set([item]));
    return this.#members.get(item);
  }

  joinAll(items) {
    const heads = [];
    for (const item of items) if (!heads.some((head) => this.#join(this.of(head), this.of(item)))) heads.push(item);
  }

  #join(one, other) {
    if (one === other) return true;
    if (this.apart.some((ids) => ids.some((id) => one.has(id)) && ids.some((id) => other.has(id)))) return false;
    for (const item of other) this.#members.set(item, one.add(item));
    return true;
  }
}

class Forecast {
  // Each is a decision that can't hold, why not, and the kinds of decision that may be in its way.
  faults = [];
  #sets = keyed(facts.judged.sets.map((set) => ({ ...set })));
  #main = new Map(order.map((at) => [at, placed.get(at).set]));
  #homes = new Map(order.map((at) => [at, this.#mainSet(at).building]));
  #states = new Map(facts.judged.shots.map(([set, time, condition], n) => [facts.shots[n].id, { set, time, condition }]));
  #indoor = new Map(order.filter((at) => placed.get(at).kind).map((at) => [at, placed.get(at).kind === "indoor"]));
  #latest = new Map();
  #decisions;
  #buildings;

  constructor(decisions) {
    this.#decisions = decisions;
    for (const at of this.#of("time", "new_state", "reference")) for (const id of at.shots) this.#latest.set(`${at.do} ${id}`, at);
    this.#settleSets();
    this.#settleBuildings();
    this.#settleStates();
    this.#findUnheld();
    this.#draw();
  }

  stateOf(shot) {
    return this.#states.get(shot);
  }

  referenceOf(shot) {
    const decision = this.#latest.get(`reference ${shot}`);
    return decision && `${decision.source} ${decision.source && decision.ref_usage}`;
  }

  #of(...kinds) {
    return this.#decisions.filter((decision) => kinds.includes(decision.do));
  }

  #mainSet(location) {
    return this.#sets.get(this.#main.get(location));
  }

  #setsAt(location) {
    return distinct([this.#main.get(location), ...shotsAt.get(location).map((shot) => this.#states.get(shot.id).set)]);
  }

  #users(set) {
    return order.filter((at) => this.#setsAt(at).includes(set.id));
  }

  #move(old, to, places) {
    for (const at of places) {
      if (this.#main.get(at) === old.id) this.#main.set(at, to.id);
      for (const state of shotsAt.get(at).map((shot) => this.#states.get(shot.id))) {
        if (state.set === old.id) Object.assign(state, { set: to.id }, state.condition === old.entered && { condition: to.entered });
      }
    }
  }

  #part(shared, places, mark = placed.get(places[0]).key, entered = "normal") {
    const id = `${shared.id}/${mark}`;
    if (!this.#sets.has(id)) this.#sets.set(id, { ...shared, id, entered });
    this.#move(shared, this.#sets.get(id), places);
    return this.#sets.get(id);
  }

  #settleSets() {
    for (const decision of this.#of("same_set", "own_set", "known_set")) {
      const named = decision.locations.filter((at) => placed.has(at));
      // The first keeps its set. A standing correction has had its locations put in that order.
      const isDescribed = (at) => facts.standing.some((other) => other.do === "describe" && other.target === this.#main.get(at));
      if (!decision.id) named.sort((a, b) => isDescribed(b) - isDescribed(a) || shotsAt.get(b).length - shotsAt.get(a).length);
      if (decision.do === "same_set") this.#sameSet(named);
      else if (decision.do === "own_set") named.reverse().forEach((at) => this.#ownSet(at));
      else this.#knownSet(this.#sets.get(decision.target), this.#sets.get(decision.value), decision.value === null);
    }
    for (const { locations: [at], value } of this.#of("indoor")) {
      if (placed.has(at)) this.#indoor.set(at, (this.#mainSet(at).indoor = value));
    }
  }

  #sameSet(named) {
    const [first, ...others] = distinct(named.map((at) => this.#mainSet(at))).sort((a, b) => library.has(b.id) - library.has(a.id));
    for (const set of others) {
      this.#move(set, first, this.#users(set));
      this.#sets.delete(set.id);
    }
  }

  #ownSet(location) {
    for (const set of this.#setsAt(location).map((id) => this.#sets.get(id))) {
      const others = this.#users(set).filter((at) => at !== location);
      const isOthers = others.some((at) => this.#mainSet(at) === set);
      if (isOthers || (others.length && this.#mainSet(location) !== set)) this.#part(set, [location]);
    }
  }

  #knownSet(set, known, isNew) {
    const users = set && set !== known ? this.#users(set) : [];
    if (!users.length) return;
    if (isNew && library.has(set.id)) {
      known = this.#part(set, users);
      if (order.every((at) => users.includes(at) || this.#homes.get(at) !== set.building)) known.building = known.id;
    } else if (known) {
      this.#move(set, known, users);
      if (!library.has(set.id)) this.#sets.delete(set.id);
    }
    if (known && facts.judged.library.some((at) => at.building === set.building)) {
      for (const at of users) if (this.#mainSet(at) === known) this.#homes.set(at, known.building);
    }
  }

  #settleBuildings() {
    for (const at of this.#of("alone").map((decision) => decision.locations[0]).filter((at) => placed.has(at))) {
      if (order.some((other) => other !== at && this.#mainSet(other) === this.#mainSet(at))) this.#part(this.#mainSet(at), [at]);
      this.#homes.set(at, (this.#mainSet(at).building = `alone ${at}`));
    }
    const now = (at) => this.#mainSet(at).building;
    this.#buildings = new Partition(this.#of("apart").map((decision) => decision.locations));
    const joined = [
      ...this.#of("together", "same_set").map((decision) => decision.locations),
      ...classes((at) => this.#main.get(at)),
      ...facts.judged.doors.filter(([start, end]) => now(start) === now(end)),
      ...classes(now),
      ...classes((at) => this.#homes.get(at)),
    ];
    for (const places of joined) this.#buildings.joinAll(places);
    this.#confineSets(now);
  }

  // A set is in one building. Where its locations have parted, those with most of that building's shots keep it.
  #confineSets(now) {
    const uses = order.flatMap((at) => this.#setsAt(at).map((id) => [id, at]));
    for (const [id, pairs] of grouped(uses, ([id]) => id)) {
      const set = this.#sets.get(id);
      const parts = [...grouped(pairs.map(([, at]) => at), (at) => this.#buildings.of(at))];
      if (parts.length < 2) continue;
      const owns = ([, users]) => users.some((at) => this.#main.get(at) === id);
      const claim = ([members]) => countShots([...members].filter((at) => placed.has(at) && now(at) === set.building));
      const [, ...leaving] = parts.sort((a, b) => owns(b) - owns(a) || claim(b) - claim(a));
      for (const [, users] of leaving) this.#part(set, users, `in ${users[0]}`, set.entered);
    }
  }

  #settleStates() {
    const bound = new Partition();
    const bonds = this.#of("same_state", "reference", "new_state").map((decision) => {
      const holds = (id) => decision.do === "same_state" || this.#latest.get(`${decision.do} ${id}`) === decision;
      const named = decision.shots.filter(holds);
      return { decision, ids: decision.do === "new_state" || !named.length ? named : tied(decision) };
    });
    for (const { ids } of bonds) bound.joinAll(ids);
    const causes = grouped(bonds.filter(({ ids }) => ids.length), ({ ids }) => bound.of(ids[0]));
    const touched = new Set([...bonds.flatMap(({ ids }) => ids), ...this.#of("time").flatMap((decision) => decision.shots)]);
    for (const [group, members] of grouped(facts.shots.filter(({ id }) => touched.has(id)), ({ id }) => bound.of(id))) {
      const state = { ...this.#states.get(members[0].id) };
      const given = (kind) => members.map(({ id }) => this.#latest.get(`${kind} ${id}`)).filter(Boolean);
      const [times, own] = [keyed(given("time"), "value"), keyed(given("new_state"), "text")];
      const fail = (...why) => causes.get(group).forEach(({ decision }) => this.#fault(decision, ...why));
      if (distinct(members.map((shot) => shot.location)).some((at) => !this.#setsAt(at).includes(state.set))) {
        fail("sets", [...PARTING, ...OF_STATES]);
      } else if (times.size > 1 || own.size > 1) {
        fail("states", OF_STATES);
      } else {
        for (const time of times.keys()) state.time = time;
        for (const decision of own.values()) state.condition = `changed ${decision.id ?? decision.n}`;
        for (const { id } of members) this.#states.set(id, state);
      }
    }
  }

  #findUnheld() {
    for (const decision of this.#of("together", "apart", "alone", "same_set", "own_set")) {
      const homes = distinct(decision.locations.map((at) => this.#buildings.of(at)));
      const mains = decision.locations.filter((at) => placed.has(at)).map((at) => this.#main.get(at));
      const holds = {
        together: homes.length === 1,
        apart: homes.length === decision.locations.length,
        alone: homes[0].size === 1,
        same_set: homes.length === 1 && distinct(mains).length <= 1,
        own_set: order.filter((at) => mains.includes(this.#main.get(at))).length === distinct(mains).length,
      };
      if (!holds[decision.do]) this.#fault(decision, "places", JOINING.includes(decision.do) ? PARTING : JOINING);
    }
    for (const decision of this.#of("reference")) {
      const [shot, pin] = [shots.get(decision.shots[0]), pinnedReferences.get(decision.shots[0])];
      if (pin && (pin.source !== decision.source || (pin.source && pin.ref_usage !== decision.ref_usage))) {
        this.#fault(decision, "pin", []);
      } else if (decision.source && this.#latest.get(`reference ${shot.id}`).source) {
        if (countShots(this.#buildings.of(shot.location)) === 1) this.#fault(decision, "lone", PARTING);
      }
    }
  }

  #fault(decision, why, rivals) {
    this.faults.push({ decision, why, rivals });
  }

  // Names each image by what it shows, so that two forecasts agree where an image would be kept.
  #draw() {
    const shown = (id) => `${id} ${this.#sets.get(id).indoor}`;
    const used = new Set(order.flatMap((at) => this.#setsAt(at)));
    const offstage = facts.judged.library.filter((at) => at.onFloor && !used.has(at.id) && this.#sets.has(at.id));
    this.floors = new Map(); // by location
    for (const members of classes((at) => this.#buildings.of(at))) {
      if (countShots(members) < 3 || !members.some((at) => this.#indoor.get(at) ?? this.#mainSet(at).indoor)) continue;
      const areas = members.flatMap((at) => this.#setsAt(at).map((id) => (facts.judged.series ? shown(id) : at + shown(id))));
      // In a series, a room that this episode doesn't show keeps its place on the floor plan.
      const homes = members.map((at) => this.#mainSet(at).building);
      const floor = distinct([...areas, ...offstage.filter((at) => homes.includes(at.building)).map(({ id }) => shown(id))]).sort().join();
      for (const at of members) this.floors.set(at, floor);
    }
    this.backgrounds = new Map(); // by shot
    this.places = new Map(); // by shot: all that its image shows besides its own description and reference
    const changes = new Map();
    for (const { id, location, position } of facts.shots) {
      const state = this.#states.get(id);
      const image = `${stateKey(state)} ${this.#sets.get(state.set).indoor}`;
      if (this.floors.has(location)) this.backgrounds.set(id, image);
      this.places.set(id, `${image} ${this.floors.has(location) ? "drawn" : changes.has(image)} ${changes.get(image) ?? ""}`);
      changes.set(image, facts.judged.shots[position][3] ? id : changes.get(image));
    }
  }
}

function countShots(places) {
  return [...places].reduce((count, at) => count + (shotsAt.get(at)?.length ?? 0), 0);
}

// The standing corrections that these choices leave, then the choices.
function inForce(choices) {
  const withdrawn = new Set(choices.filter((at) => at.do === "withdraw").map((at) => at.target));
  return [...facts.standing.filter((at) => !withdrawn.has(at.id)), ...choices];
}

// The last few are kept, since most choices reject or reword an image, and so change no forecast.
const forecasts = [];
function forecastOf(decisions) {
  const shaping = [...facts.pins, ...decisions.filter((at) => SHAPING.includes(at.do))];
  const isSame = ([known]) => known.length === shaping.length && known.every((at, n) => at === shaping[n]);
  const found = forecasts.find(isSame) ?? [shaping, new Forecast(shaping)];
  forecasts.splice(0, Infinity, found, ...forecasts.filter((at) => at !== found).slice(0, 5));
  return found[1];
}

let forecastNow;
const asPlanned = () => (forecastNow ??= forecastOf(facts.standing));

// A choice that rewords or rejects an image is pointless once another has done away with that image.
function isShown(target, forecast) {
  const { kind, at } = targets.get(target);
  if (kind === "floor_plan") return forecast.floors.has(at.main);
  if (kind === "chain_bg") return [...forecast.backgrounds.values()].includes(backgroundOf(at));
  return kind === "shot" || facts.shots.some(({ id }) => forecast.stateOf(id).set === forecastSet(at));
}

const backgroundOf = (state) => asPlanned().backgrounds.get(shotsIn.get(state.anchor)[0].id);
const forecastSet = (set) => asPlanned().stateOf(shotsIn.get(facts.states.find((at) => at.set === set.anchor).anchor)[0].id).set;

function faultsOf(decisions) {
  const forecast = forecastOf(decisions);
  const pointless = decisions.filter((at) => !at.id && ["describe", "redo"].includes(at.do) && !isShown(at.target, forecast));
  return [...forecast.faults, ...pointless.map((decision) => ({ decision, why: "gone", rivals: SHAPING }))];
}

// The images that `describe` and `redo` do away with.
function rejectedBy(choices) {
  const rejected = { shots: new Set(), backgrounds: new Set(), sets: new Set(), floors: new Set() };
  const reject = (state) => {
    if (rejected.backgrounds.has(backgroundOf(state))) return;
    rejected.backgrounds.add(backgroundOf(state));
    facts.states.filter((other) => other.sources.includes(state.anchor)).forEach(reject);
  };
  for (const choice of choices.filter((at) => ["describe", "redo"].includes(at.do))) {
    const { kind, at } = targets.get(choice.target);
    if (kind === "shot") rejected.shots.add(at.id);
    else if (kind === "set") rejected.sets.add(forecastSet(at));
    else if (kind === "chain_bg") reject(at);
    else {
      rejected.floors.add(at.main);
      facts.states.filter((state) => sets.get(state.set).building === at.anchor).forEach(reject);
    }
  }
  return rejected;
}

// The floor plans that earlier episodes drew, named as a forecast names them.
function libraryFloors() {
  const judged = keyed(facts.judged.sets);
  const rooms = grouped(facts.judged.library.filter((at) => at.onFloor), (at) => at.building);
  return [...rooms.values()].map((some) => some.map(({ id }) => `${id} ${judged.get(id).indoor}`).sort().join());
}

// How many images these choices would add, if the plan's own exist. Those of a withdrawn correction come back.
function costOf(choices) {
  const [before, after] = [asPlanned(), forecastOf(inForce(choices))];
  const back = forecastOf(inForce(choices).filter((at) => at.id));
  const rejected = rejectedBy(choices);
  const had = new Set([before, back].flatMap((at) => [...at.floors.values(), ...at.backgrounds.values()]));
  for (const floor of libraryFloors()) had.add(floor);
  const wanted = new Set();
  for (const { id, location, source, usage } of facts.shots) {
    const [state, floor, background] = [after.stateOf(id), after.floors.get(location), after.backgrounds.get(id)];
    const isRedesigned = rejected.sets.has(state.set);
    const isRejected = isRedesigned || rejected.backgrounds.has(background);
    const isReused = library.get(state.set)?.drawn.includes(`${state.time}/${state.condition}`);
    if (rejected.backgrounds.has(background) || rejected.shots.has(source)) rejected.shots.add(id);
    if (floor && (isRedesigned || rejected.floors.has(location) || !had.has(floor))) wanted.add(floor);
    if (background && (isRejected || !(had.has(background) || isReused))) wanted.add(background);

    const [reference, planned] = [after.referenceOf(id), `${source ?? null} ${usage ?? null}`];
    const copies = source && usage !== "atmosphere_reference" && (!reference || reference === planned);
    const chosenSource = reference && !reference.endsWith("atmosphere_reference") && reference.split(" ")[0];
    const isKept = (earlier) =>
      earlier.places.get(id) === after.places.get(id) &&
      (reference === earlier.referenceOf(id) || (earlier === before && reference === planned));
    const isSourceNew = wanted.has(chosenSource) || (copies && isKept(before) && wanted.has(source));
    if (isRejected || rejected.shots.has(id) || isSourceNew || ![before, back].some(isKept)) wanted.add(id);
  }
  return wanted.size;
}

// The most that `rejudge` can add: all the images of its locations.
function riskOf(choices) {
  const forecast = asPlanned();
  const named = distinct(choices.filter((at) => at.do === "rejudge").flatMap((at) => at.locations));
  const images = ({ id, location }) => [id, forecast.backgrounds.get(id), forecast.floors.get(location)];
  return distinct(named.flatMap((at) => shotsAt.get(at).flatMap(images)).filter(Boolean)).length;
}
