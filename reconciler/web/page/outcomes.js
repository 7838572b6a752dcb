// What the page calls each operation, and the sentence that it ends in. One with no tone has gone well.

import {size} from "./dom.js";
import {counted, sentence, standing, worse} from "./words.js";

const ofItsReport = ({artworks: [report]}) => standing(report);
const rescued = ({rescue}) => (rescue ? ` Your hand work is in rescue ${rescue}.` : "");
const sum = (artworks, field) => artworks.reduce((total, each) => total + (each[field].length ?? each[field]), 0);

function frozen({artworks: [report]}) {
  if (!report.error_code) return "The machine is frozen as you left it, and is now the ready snapshot.";
  const reasons = report.gate.pending ? report.problems : report.gate.reasons;
  return ["bad", ["It was not frozen, since it did not pass its gate.", ...reasons.map(sentence)].join("\n")];
}

function judged({artworks: [report]}) {
  return report.gate.pending ? ["wary", `The gate did not run. ${standing(report)[1]}`] : standing(report);
}

const audited = ({artworks}) =>
  `${counted(sum(artworks, "files"), "file")} were read, ${sum(artworks, "mended")} were mended, and none is damaged.`;

const backedUp = ({artworks, folder}) =>
  `The backup in ${folder} has ${counted(artworks.length, "artwork")}; ${size(sum(artworks, "copied"))} were new.`;

/** What was done to each work, and how that work now stands. */
const withStandings =
  lead =>
  ({artworks}) => [
    artworks.map(each => standing(each)[0]).reduce(worse, "good"),
    artworks.map(each => `${lead(each.name)} ${standing(each)[1]}`).join("\n"),
  ];

const exported = ({kind, is_new: isNew, gives_away: given}) =>
  `${isNew ? `A ${kind} bundle is made` : "Nothing has changed since the last such bundle"}, and can be downloaded ` +
  `under Keeping. It gives away ${given.join("; ")}.`;

const OUTCOMES = {
  apply: ["Applying", ofItsReport],
  approve: ["Signing off", ofItsReport],
  audit: ["Auditing", audited],
  backup: ["Backing up", backedUp],
  bundle_export: ["Exporting", exported],
  bundle_import: ["Importing", ofItsReport],
  close: ["Closing", ofItsReport],
  controls_release: ["Handing back", () => "The controls are handed back."],
  controls_take: ["Taking the controls", () => "You have the controls. Freeze keeps what you do."],
  destroy: ["Destroying", result => `The machine is removed, and its drive is kept.${rescued(result)}`],
  freeze: ["Freezing", frozen],
  gate: ["Running the gate", judged],
  guest_display: ["Setting the resolution", () => "The resolution is set."],
  guest_pull: ["Copying out", ({path}) => `A copy is on the drive, as ${path}.`],
  guest_run: ["Running a command", ({exit_code: code}) => [code ? "wary" : "good", `It ended with the code ${code}.`]],
  guest_upload: ["Putting a file in", path => `${path} is in the guest.`],
  kept_restore: ["Restoring visitor data", () => "It is now the newest copy, which the next apply puts back."],
  learn: ["Learning the gate", ({notes}) => ["The gate is in the manifest.", ...notes].join(" ")],
  loan_receive: ["Taking in notes", notes => `The record has ${counted(notes.length, "new note")}.`],
  loan_return: ["Returning", ({folder, left}) => `Send ${folder} to the lender. Yours to remove: ${left.join("; ")}.`],
  manifest_edit: ["Editing the manifest", () => "The manifest is changed. Apply it next."],
  manifest_write: ["Saving the manifest", () => "The manifest is saved. Apply it next."],
  net_capture_start: ["Starting a capture", () => "Every frame is being recorded."],
  net_capture_stop: ["Stopping the capture", () => "The capture is complete, and can be downloaded."],
  note: ["Noting", () => "It is on record."],
  open: ["Opening", ofItsReport],
  rename: ["Renaming", withStandings(name => `It is now called ${name}.`)],
  rescue_restore: ["Restoring a rescue", done => `The rescue runs until you apply or freeze.${rescued(done)}`],
  reset: ["Resetting", result => `The machine is a new clone, and is switched off.${rescued(result)}`],
  restore: ["Restoring", withStandings(name => `The files of ${name} are restored.`)],
  resume: ["Resuming", () => "Apply and the watcher act on it again."],
  retire: ["Retiring", () => "Its record is closed, and it is off the wall. Resume brings it back."],
  save_point_make: ["Making a save-point", ({message}) => `The newest save-point is “${message}”.`],
  save_point_restore: [
    "Restoring a save-point",
    ({written}) => `${counted(written.length, "file")} written back. Apply next.`,
  ],
  screen_type: ["Typing", () => "The keys were sent."],
  share: ["Sharing notes", () => "Notes and sign-offs are now files in the records folder too. Commit that folder."],
  suspend: ["Suspending", () => "Apply and the watcher now leave it alone."],
};

export const titleOf = operation => OUTCOMES[operation]?.[0] ?? sentence(operation.replaceAll("_", " ")).slice(0, -1);

/** A tone and a text. */
export function outcomeOf(operation, result) {
  const said = OUTCOMES[operation]?.[1](result) ?? "It has ended.";
  return Array.isArray(said) ? said : ["good", said];
}
