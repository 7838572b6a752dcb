// One artwork's page: its screen on one side, and a tab on the other. All of it is drawn from one status.

import {Activity} from "./activity.js";
import {credentials, every, read, start} from "./api.js";
import {ask, badge, button, fill, h, notice, quiet, row, select} from "./dom.js";
import {redraw} from "./memory.js";
import {Stage} from "./stage.js";
import {autopsy} from "./tabs/autopsy.js";
import {evidence} from "./tabs/evidence.js";
import {files} from "./tabs/files.js";
import {gate} from "./tabs/gate.js";
import {history} from "./tabs/history.js";
import {keeping} from "./tabs/keeping.js";
import {editors, manifest} from "./tabs/manifest.js";
import {network} from "./tabs/network.js";
import {overview} from "./tabs/overview.js";
import {plan} from "./tabs/plan.js";
import {plugins} from "./tabs/plugins.js";
import {record} from "./tabs/record.js";
import {techniques} from "./tabs/techniques.js";
import {badges, byline} from "./wall.js";
import {sentence} from "./words.js";

/** Each takes the artwork, a signal that ends with this drawing, and an object that it keeps to the next. */
const TABS = {
  overview,
  plan,
  manifest,
  gate,
  evidence,
  techniques,
  autopsy,
  network,
  files,
  plugins,
  record,
  history,
  keeping,
};
const NEEDING_A_DRIVE = ["evidence", "network", "files", "plugins", "history", "keeping"];
const FOR_SEVERAL = ["audit", "close", "open"];
/** While one of these runs, the machine takes no input. */
const LONG = ["apply", "gate", "learn", "freeze", "bundle_export", "reset", "rescue_restore", "open", "close"];

/** By artwork: its card of progress, and what its tabs keep. Both outlast a look at another page. */
const remembered = new Map();

export class Artwork {
  #signal;
  #stage;
  #tab;
  #drawn;
  #asked = 0;
  #answered = 0;
  #kept;
  #tabEnding = new AbortController();
  #title = h("h1", {tabIndex: -1});
  #byline = h("div.row", {role: "status"});
  #tabs = h("nav.tabs", {"aria-label": "About this artwork"});
  #panel = h("div.card.panel.stack", {tabIndex: -1});
  #judge = button("Run the gate", () => this.converge("gate"));
  #approve = button("Sign off…", () => this.approve());

  constructor(name, signal) {
    this.name = name;
    this.#signal = signal;
    if (!remembered.has(name)) remembered.set(name, [new Activity(), {}]);
    [this.activity, this.#kept] = remembered.get(name);
    this.activity.clearIfIdle();
    this.#stage = new Stage(this, signal);
    const link = tab =>
      h(
        "a",
        {href: `#/${name}/${tab}`, onclick: () => void (tab === this.#tab && this.open())},
        tab[0].toUpperCase() + tab.slice(1),
      );
    const apply = button("Apply", () => this.converge("apply"), "primary");
    this.elements = [
      h("div.heading", h("div", fill(this.#title, name), this.#byline), row(this.#judge, this.#approve, apply)),
      fill(this.#tabs, Object.keys(TABS).map(link)),
      h("div.bench", h("div.stack", this.#stage.elements), h("div.stack", this.activity.element, this.#panel)),
    ];
    every(3, signal, () => this.refresh());
    every(2, signal, () => this.#joinAnyJob());
  }

  get isBusy() {
    return [...this.activity.jobs.values()].some(each => LONG.includes(each));
  }

  read(operation, query) {
    return read(operation, {name: this.name, ...query});
  }

  /** Its steps and its outcome are shown. A failure is thrown too. */
  async run(operation, body) {
    const named = FOR_SEVERAL.includes(operation) ? {names: [this.name]} : {name: this.name};
    return this.watch(await start(operation, {...named, ...body}));
  }

  async watch(job) {
    const result = this.activity.watch(job);
    this.#drawn = null;
    if (this.isBusy) {
      this.#judge.disabled = this.#approve.disabled = true;
      this.refresh().catch(() => {});
    }
    return result.finally(() => this.refresh().catch(() => {}));
  }

  /** For a dialog that stays open until the operation has worked. */
  asking(operation) {
    return given => this.run(operation, given);
  }

  /** Resolves to whether the manifest is saved by now. */
  async hasNoUnsavedEdit() {
    const editor = editors.get(this.name);
    await editor?.saving;
    const text = "The manifest has edits that are not saved, and this would go by the file without them.";
    return (
      !editor?.isEdited ||
      Boolean(await ask("Save the manifest first?", text, "Save it", {action: () => editor.save()}))
    );
  }

  async edit(fields) {
    if (!(await this.hasNoUnsavedEdit())) throw new Error("Nothing was changed.");
    return this.run("manifest_edit", fields);
  }

  /** For the operations that do not act on a suspended artwork, such as `apply`. */
  async converge(operation, body) {
    if (!(await this.hasNoUnsavedEdit())) return null;
    if (this.status?.controls_taken) {
      const text =
        "If the work is no longer running as it was launched, a watcher or an apply then puts it back, " +
        "and your changes become a rescue. To keep them on show, freeze instead.";
      if (!(await ask("Hand the controls back first?", text, "Hand back"))) return null;
      await this.run("controls_release");
    }
    return this.run(operation, body);
  }

  /** The controls are kept unless it works, so that no watcher steps in. */
  async freeze() {
    if (!(await this.hasNoUnsavedEdit())) return;
    const [report] = (await this.run("freeze")).artworks;
    if (report.error_code || !this.status.controls_taken) return;
    await this.run("controls_release");
    await this.run("apply"); // the save-point, and clearing the old snapshot away, wait while the controls are held
  }

  approve() {
    const evidence = Number(this.status.evidence?.split("/").pop()) || null; // what is on the page as they decide
    const text = "You have looked at the work. What you say holds for the ready snapshot alone.";
    const decisions = {approve: "It is as it should be", refuse: "It is not", withdraw: "Withdraw what I said"};
    const fields = {
      "Your name": h("input", {name: "by", required: true, value: credentials.by}),
      Decision: select("decision", "Decision", decisions),
      Comment: h("input", {name: "comment"}),
    };
    const action = given => this.run("approve", {...given, evidence});
    return ask("Sign off", text, "Record it", {fields, action});
  }

  /** Whatever has changed, and whoever has changed it, the heading, the screen and the open tab follow. */
  async refresh() {
    const turn = ++this.#asked;
    const wasBusy = this.isBusy; // if so, the answer is from halfway through the job, however late it comes
    const status = await this.read("status");
    if (turn < this.#answered) return;
    this.#answered = turn;
    this.status = status;
    const isBusy = wasBusy || this.isBusy;
    this.#stage.update(status, isBusy);
    const gist = isBusy ? "busy" : JSON.stringify({...status, seconds: 0}); // a job's halfway states are no news
    if (gist === this.#drawn) return;
    this.#drawn = gist;
    document.title = `${fill(this.#title, status.title ?? this.name).textContent} · reconcile`;
    const marks = isBusy ? badge(null, "at work…") : badges({...status, ...status.gate});
    fill(this.#byline, quiet(byline(status)), marks);
    this.#judge.disabled = !status.power || isBusy;
    this.#approve.disabled = !status.snapshot || isBusy;
    await this.open();
  }

  async open(tab = this.#tab) {
    const isNew = tab !== this.#tab;
    this.#tab = tab = Object.hasOwn(TABS, tab) ? tab : "overview";
    this.#tabEnding.abort();
    const signal = AbortSignal.any([this.#signal, (this.#tabEnding = new AbortController()).signal]);
    for (const link of this.#tabs.children) link.ariaCurrent = link.hash.endsWith(`/${tab}`) ? "page" : null;
    if (isNew || !this.status) fill(this.#panel, h("p.quiet.working", "Looking…"));
    if (!this.status) return;
    const content = await this.#contentOf(tab, signal).catch(error =>
      notice(error.status === 409 ? null : "bad", sentence(error.message)),
    );
    if (signal.aborted) return;
    this.#panel.dataset.place = `${this.name}/${tab}`;
    if (content !== this.#panel.firstChild) redraw(this.#panel, () => fill(this.#panel, content));
  }

  async #contentOf(tab, signal) {
    if (!this.status.is_applied && NEEDING_A_DRIVE.includes(tab))
      return quiet("There is nothing here until you apply.");
    return TABS[tab](this, signal, (this.#kept[tab] ??= {}));
  }

  async #joinAnyJob() {
    const job = await this.activity.unwatched(each => each.name === this.name);
    if (job) await this.watch(job);
  }
}
