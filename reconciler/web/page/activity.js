// The card on which every operation shows its steps, and ends in a sentence with the server's warnings.

import {follow, start} from "./api.js";
import {button, fill, folded, h, notice} from "./dom.js";
import {outcomeOf, titleOf} from "./outcomes.js";
import {sentence, worded} from "./words.js";

export class Activity {
  element = h("section.card.stack.activity", {"aria-label": "Progress"});
  /** The operations that are being followed, by their jobs' ids. */
  jobs = new Map();

  /** Resolves to the job's result. A failure is shown, and thrown too. */
  async watch(job) {
    const steps = h("ol.steps", {tabIndex: 0, "aria-label": "Its steps"});
    const title = titleOf(job.operation);
    const warnings = [];
    const end = (tone, text) => {
      steps.querySelector(".progress")?.remove();
      const close = button("Dismiss", () => fill(this.element));
      const said = [notice(tone, text), [...new Set(warnings)].map(each => notice("wary", sentence(each)))];
      const details = steps.childElementCount > 0 && folded("Its steps", steps);
      fill(this.element, h("div.row", h("h2.grow", title), close), h("div.stack", {role: "alert"}, said), details);
    };
    this.jobs.set(job.id, job.operation);
    this.begin(title, () => start("job_cancel", {id: job.id}), steps);
    try {
      const result = await follow(job, event =>
        event.event === "warning" ? warnings.push(event.message) : tell(steps, event),
      );
      warnings.push(...(result?.artworks?.[0]?.warnings ?? []));
      end(...outcomeOf(job.operation, result));
      return result;
    } catch (error) {
      end("bad", sentence(error.message));
      throw Object.assign(error, {isShown: true});
    } finally {
      this.jobs.delete(job.id);
    }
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
