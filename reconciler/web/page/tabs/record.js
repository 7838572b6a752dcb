import {credentials, save} from "../api.js";
import {
  ask,
  badge,
  button,
  checkbox,
  facts,
  form,
  h,
  input,
  quiet,
  row,
  section,
  select,
  table,
  when,
} from "../dom.js";
import {folderField} from "../safekeeping.js";

const DEEDS = {"sign-off": "Signed off", refusal: "Refused to sign off", withdrawal: "Withdrew"};
const JUDGEMENTS = {null: "No judgement", true: "It runs", false: "It does not run"};

export async function record(artwork) {
  const {name, status} = artwork,
    remarks = await artwork.read("note_list");
  const dates = {
    "Last pass": status.last_pass ? when(status.last_pass) : "Never",
    "Last audit": status.last_audit ? when(status.last_audit) : "Never",
  };
  const report = button("Save the condition report", () =>
    save("report", {name, by: credentials.by}, `${name}-report.html`),
  );
  return [
    section("Condition", facts(dates), row(report, status.is_applied && button("Audit", () => artwork.run("audit")))),
    section(
      "Still to do",
      [...new Set([...status.needs_work, ...remarks.reduce(stillOpenAfter, [])])].map(item => toDo(artwork, item)),
    ),
    section("Notes and sign-offs", noteForm(artwork), table(["When", "Who", "What"], remarks.reverse().map(cells))),
    section(
      "Its name, and loans",
      row(
        button("Rename…", () => rename(artwork)),
        !status.retired && button("Retire…", () => retire(artwork)),
        status.is_applied && button("Take in a borrower's notes…", () => receive(artwork)),
        status.is_applied && button("Return the loan…", () => handBack(artwork)),
      ),
    ),
  ];
}

const stillOpenAfter = (items, {done, needs_work: more}) => [...items.filter(each => !done.includes(each)), ...more];

function toDo(artwork, item) {
  const isPrivate = !artwork.status.needs_work.includes(item); // a status has only the public ones
  const done = button("Done", () => note(artwork, {done: [item], private: isPrivate}));
  return row(h("span.grow", item), isPrivate && badge(null, "private"), done);
}

function cells({time, by, borrower, kind, text, runs, needs_work: items, done, private: isPrivate}) {
  const lines = [
    DEEDS[kind],
    runs !== null && JUDGEMENTS[runs],
    text,
    ...items.map(item => `Needs work: ${item}`),
    ...done.map(item => `Done: ${item}`),
  ];
  const said = lines.filter(Boolean).map(line => h("p", line));
  return [when(time), [by, borrower && quiet(`on loan to ${borrower}`)], [said, isPrivate && badge(null, "private")]];
}

function noteForm(artwork) {
  const fields = [
    input("text", "What you found", {className: "whole-line"}),
    input("item", "Something still to do", {className: "whole-line"}),
    select("runs", "Your judgement", JUDGEMENTS),
    checkbox("private", "Private"),
  ];
  return form(fields, "Note", ({text, item, runs, private: isPrivate}) =>
    note(artwork, {text, needs_work: item ? [item] : [], runs: JSON.parse(runs), private: Boolean(isPrivate)}),
  );
}

const note = (artwork, body) => artwork.run("note", {text: "", ...body});

async function rename(artwork) {
  if (!(await artwork.hasNoUnsavedEdit())) return;
  const text = "Its history, snapshot and sign-off go with it. Its machine is off for a moment.";
  const fields = {"New name": h("input", {name: "called", required: true})};
  const given = await ask("Rename", text, "Rename", {fields, action: artwork.asking("rename")});
  if (!given || !artwork.activity.element.isConnected) return; // the person may have gone to another page
  location.hash = `/${given.called}/record`;
  artwork.activity.announce(`${artwork.name} is renamed.`);
}

function retire(artwork) {
  const text = "Its machine is switched off, its record is closed, and it comes off the wall. Nothing is deleted.";
  return ask("Retire", text, "Retire", {fields: {Why: h("input", {name: "why"})}, action: artwork.asking("retire")});
}

function receive(artwork) {
  const form = {fields: folderField(), action: artwork.asking("loan_receive")};
  return ask("A borrower's notes", "Name the folder that they have sent.", "Take in", form);
}

function handBack(artwork) {
  const text =
    "Your notes and the visitor data are written to a new folder, for the lender. " +
    "Then the machine, and all of this computer's copies of the work, are removed.";
  const fields = {...folderField(), "Your institution": h("input", {name: "borrower"})};
  return ask("Return the loan", text, "Return, and remove", {
    fields,
    kind: "danger",
    action: artwork.asking("loan_return"),
  });
}
