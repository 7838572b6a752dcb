// The progress of a long job, step by step.

import {follow, start} from "./api.js";
import {badge, button, fill, h, notice} from "./dom.js";

export class Activity {
  element = h("section.card.stack", {"aria-label": "Progress"});
  /** The id of the job that is being followed. */
  job = null;

  /** Resolves to the job's result, or to nothing if it failed. */
  async watch(job) {
    const title = h(
      "h2.grow",
      job.operation.replaceAll("_", " ").replace(/^./, first => first.toUpperCase()),
    );
    const cancel = button("Cancel", () => start("job_cancel", {id: job.id}));
    const head = h("div.row", title, h("span.badge.working", "running"), cancel),
      steps = h("ol.steps", {role: "log"});
    const end = (...marks) =>
      fill(
        head,
        title,
        marks,
        button("Close", () => fill(this.element)),
      );
    this.job = job.id;
    fill(this.element, head, steps);
    try {
      const result = await follow(job, event => tell(steps, event));
      const report = result?.artworks?.[0];
      end(
        report ? [badge(report.state), badge(report.gate.promotable ? "promotable" : "not promotable")] : badge("done"),
      );
      return result;
    } catch (error) {
      end(badge(error.status ? "stopped" : "out of reach"));
      steps.after(notice("bad", error.message));
    } finally {
      if (this.job === job.id) this.job = null;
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
    steps.append(
      h("li", {className: event === "notice" ? "" : event}, message, reason && h("span.quiet", ` · ${reason}`)),
    );
  }
  steps.scrollTop = steps.scrollHeight;
}
