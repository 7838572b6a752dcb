// The card on which every operation shows its steps, and ends in a sentence with the server's warnings.

import {follow, followed, read, start} from "./api.js";
import {button, fill, folded, h, notice, toast} from "./dom.js";
import {outcomeOf, titleOf} from "./outcomes.js";
import {sentence, worded, worse} from "./words.js";

export class Activity {
  element = h("section.card.stack.activity", {"aria-label": "Progress"});
  /** The operations that are being followed, by their jobs' ids. */
  jobs = new Map();
  /** How the last one ended, as pairs of a tone and a text. */
  #said = [];

  /** Resolves to the job's result. A failure is shown, and thrown too. */
  async watch(job) {
    const steps = h("ol.steps", {tabIndex: 0, "aria-label": "Its steps"});
    const title = titleOf(job.operation);
    const warnings = [];
    const end = (tone, text) => {
      steps.querySelector(".progress")?.remove();
      const close = button("Dismiss", () => fill(this.element));
      this.#said = [[tone, text], ...[...new Set(warnings)].map(each => ["wary", sentence(each)])];
      const said = this.#said.map(each => notice(...each));
      const details = steps.childElementCount > 0 && folded("Its steps", steps);
      fill(this.element, h("div.row", h("h2.grow", title), close), h("div.stack", {role: "alert"}, said), details);
      if (!this.element.isConnected) this.announce(`“${title}” has ended${job.name ? ` for ${job.name}` : ""}.`);
    };
    const warn = (subject, message) => warnings.push(subject === job.name ? message : `${subject}: ${message}`);
    this.jobs.set(job.id, job.operation);
    this.begin(title, () => start("job_cancel", {id: job.id}), steps);
    try {
      const result = await follow(job, event =>
        event.event === "warning" ? warn(event.subject, event.message) : tell(steps, event),
      );
      for (const each of result?.artworks ?? []) each.warnings?.forEach(message => warn(each.name, message));
      end(...outcomeOf(job.operation, result));
      return result;
    } catch (error) {
      end("bad", sentence(error.message));
      throw Object.assign(error, {isShown: true});
    } finally {
      this.jobs.delete(job.id);
    }
  }

  /** On coming back to its page. What it said may no longer be so, and was announced. */
  clearIfIdle() {
    if (!this.jobs.size) fill(this.element);
  }

  /** Say how the last job ended to someone who has gone to another page. */
  announce(title) {
    const tone = this.#said.map(([each]) => each).reduce(worse);
    toast(tone, [title, ...this.#said.map(([, text]) => text)].join("\n"));
  }

  /** A job that an agent or another window has started, or this one before it was reloaded. */
  async unwatched(belongsHere) {
    const running = (await read("job_list")).filter(job => job.state === "running" && !followed.has(job.id));
    return this.jobs.size ? undefined : running.find(belongsHere);
  }

  begin(title, cancel, content) {
    fill(this.element, h("div.row", h("h2.grow.working", `${title}…`), button("Cancel", cancel)), content);
  }

  /** Around the sending of files. `send` gets a signal that cancels it, and a function to tell its share to. */
  async sending(title, send) {
    const [bar, ending] = [h("progress", {"aria-label": title, value: 0}), new AbortController()];
    this.begin(title, () => ending.abort(), bar);
    try {
      return await send(ending.signal, share => (bar.value = share));
    } finally {
      fill(this.element);
    }
  }
}

function tell(steps, {event, message, reason, seconds}) {
  steps.querySelector(".progress")?.remove();
  const begun = [...steps.querySelectorAll(".started")].pop();
  if (event === "finished" && begun) {
    begun.className = "finished";
    if (seconds >= 1) begun.append(h("span.quiet", ` · ${seconds.toFixed(0)} s`));
  } else {
    steps.append(h("li", {className: event}, message, reason && h("span.quiet", ` · ${worded(reason)}`)));
  }
  steps.scrollTop = steps.scrollHeight;
}
