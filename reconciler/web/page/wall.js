// The collection, as a wall of thumbnails. Only those in sight are kept fresh.

import {Activity} from "./activity.js";
import {every, fetchFile, read, show, start} from "./api.js";
import {ask, badge, button, fill, h, input, notice, quiet, row, select} from "./dom.js";
import {titleOf} from "./outcomes.js";
import {safekeeping} from "./safekeeping.js";
import {counted, sentence, stateOf, worded} from "./words.js";

const needsAttention = card => ["failed", "blocked", "drifted"].includes(card.state) || card.to_see_to.length > 0;
const SIEVES = {
  "All works": () => true,
  "Needing attention": needsAttention,
  "Awaiting sign-off": card => card.awaits_sign_off,
  Failed: card => card.state === "failed",
  Running: card => card.power === "running",
  Suspended: card => card.state === "suspended",
  Retired: card => card.retired,
};

const OF_THE_WALL = ["backup", "restore", "audit", "bundle_import"];
/** It outlasts a look at a work, as its jobs do. */
const activity = new Activity();

const labelsOf = card => Object.entries(card.labels).map(([key, value]) => `${key}: ${value}`);

export const byline = card => [card.artist, card.year, card.base].filter(Boolean).join(" · ");

export const badges = card => [
  card.job ? badge(null, `${titleOf(card.job).toLowerCase()}…`) : badge(...stateOf(card)),
  card.touched && badge("calm", "touched by hand"),
];

class Tile {
  #image = h("img", {alt: ""});
  #absence = h("p");
  #label = h("div.work");
  #shown;

  constructor(name) {
    this.element = h("a.work", {href: `#/${name}`}, h("div.screen", this.#image, this.#absence), this.#label);
  }

  update(card) {
    if (JSON.stringify({...card, seen: 0}) === JSON.stringify({...this.card, seen: 0})) return;
    this.card = card;
    const isUnbuilt = card.state === "drifted" && !card.power;
    const lines = [...(isUnbuilt || card.awaits_sign_off ? [] : card.why), card.closed, ...card.to_see_to];
    const said = lines.filter(Boolean).map(worded).map(sentence).join(" ");
    const why = said && h("p.why.quiet", {title: said}, said);
    fill(this.#label, h("h2", card.title ?? card.name), quiet(byline(card)), row(badges(card)), why);
    const absence = {running: "", paused: "Paused", off: "Powered off", saved: "Powered off"}[card.power];
    fill(this.#absence, card.state && !card.job && (absence ?? (isUnbuilt ? "Not built yet" : "No machine")));
  }

  matches(words, sieve, label) {
    const {card} = this,
      text = `${card.name} ${card.title ?? ""} ${byline(card)}`.toLowerCase();
    const isOnTheWall = !card.retired || sieve === "Retired";
    return (
      isOnTheWall &&
      text.includes(words.toLowerCase()) &&
      SIEVES[sieve](card) &&
      (!label || labelsOf(card).includes(label))
    );
  }

  /** A work that is not running keeps the picture that its gate last took, dimmed. */
  async refresh() {
    const {name, power, evidence, job} = this.card,
      box = this.element.getBoundingClientRect();
    if (this.element.hidden || box.bottom < 0 || box.top > innerHeight) return;
    if (power === "running" || job) {
      await show(this.#image, await fetchFile("screen_shot", {name, fit: 560}));
    } else if (evidence && this.#shown !== evidence) {
      const path = `evidence/${String((this.#shown = evidence)).padStart(4, "0")}/screen.png`;
      await show(this.#image, await fetchFile("drive_read", {name, path}));
    }
  }
}

export function wall(first, signal) {
  const tiles = new Map(),
    grid = h("div.wall"),
    summary = quiet(),
    problems = h("div.stack");
  const nothing = quiet();
  const search = input("search", "Search", {type: "search", oninput: sift});
  const sieve = select("sieve", "Which works", Object.fromEntries(Object.keys(SIEVES).map(each => [each, each])));
  const label = select("label", "Label", {});
  sieve.onchange = label.onchange = sift;

  function sift() {
    const all = [...tiles.values()];
    for (const tile of all) tile.element.hidden = !tile.matches(search.value, sieve.value, label.value);
    const none = all.length ? "No work matches that." : "Drop a work on this page, or press “Add a work”.";
    fill(nothing, none).hidden = all.some(tile => !tile.element.hidden);
  }

  function offerLabels(artworks) {
    const [chosen, labels] = [label.value, ["", ...new Set(artworks.flatMap(labelsOf).sort())]];
    if (labels.join() === [...label.options].map(each => each.value).join() && label.length) return;
    const options = labels.map(value => h("option", {value, selected: value === chosen}, value || "Any label"));
    fill(label, options).hidden = labels.length === 1;
  }

  function draw({artworks, problems: found}) {
    const names = artworks.map(card => card.name);
    if (names.join() !== [...tiles.keys()].join()) {
      const kept = names.map(name => [name, tiles.get(name) ?? new Tile(name)]);
      tiles.clear();
      kept.forEach(([name, tile]) => tiles.set(name, tile));
      fill(
        grid,
        kept.map(([, tile]) => tile.element),
      );
    }
    artworks.forEach(card => tiles.get(card.name).update(card));
    offerLabels(artworks);
    const shown = artworks.filter(card => !card.retired);
    const wanting = shown.filter(needsAttention).length;
    fill(summary, counted(shown.length, "artwork"), wanting > 0 && ` · ${wanting} needing attention`);
    fill(
      problems,
      found.map(text => notice("bad", text)),
    ).hidden = !found.length;
    sift();
  }

  activity.clearIfIdle();
  draw(first);
  every(2, signal, async () => draw(await read("collection", {wait: 0.5})));
  every(2, signal, async () => {
    const job = await activity.unwatched(each => OF_THE_WALL.includes(each.operation));
    if (job) await activity.watch(job);
  });
  every(1.5, signal, async () => {
    for (const tile of tiles.values()) if (!signal.aborted) await tile.refresh().catch(() => {});
  });
  const add = h("a.button.primary", {href: "#/+"}, "Add a work");
  const tools = row(
    search,
    sieve,
    label,
    button("Import a bundle…", importBundle),
    add,
  );
  const heading = h("div.heading", h("div", h("h1", {tabIndex: -1}, "Collection"), summary), tools);
  return [heading, activity.element, problems, nothing, grid, safekeeping(activity)];
}

function importBundle() {
  const allow = {"": "Nothing", plugins: "Run its plugins", live: "Call its live servers", "plugins live": "Both"};
  const fields = {
    "Its folder, from the folder of manifests": h("input", {name: "source", required: true}),
    "Name (optional)": h("input", {name: "called"}),
    "What it may do on this host": select("allow", "What it may do on this host", allow),
  };
  const action = async ({source, called, allow}) =>
    activity.watch(
      await start("bundle_import", {source, called: called || null, allow: allow.split(" ").filter(Boolean)}),
    );
  return ask("Import a bundle", "It is checked, and then put on show.", "Import", {fields, action});
}
