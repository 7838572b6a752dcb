// Adding a work: take its files, show what the autopsy found, ask what it could not decide, and draft the manifest.

import {Activity} from "./activity.js";
import {change, read, start} from "./api.js";
import {
  bullets,
  button,
  checkbox,
  fill,
  folded,
  form,
  h,
  input,
  labelled,
  notice,
  quiet,
  row,
  section,
  select,
} from "./dom.js";
import {details, gist} from "./findings.js";
import {forgetAllIn, redraw} from "./memory.js";
import {chosenIn, droppedIn, send} from "./sending.js";
import {sentence} from "./words.js";

const activity = new Activity();
const body = h("div.stack.adding", {"data-place": "+", tabIndex: -1});
const refusal = h("div", {role: "alert"});
const draw = (...content) => redraw(body, () => fill(body, content));

/** It stays as it was left, until the work has been added. */
export function adding() {
  if (!body.childElementCount) draw(choosing());
  return [h("h1", {tabIndex: -1}, "Add a work"), activity.element, refusal, body];
}

export function drop(transfer) {
  location.hash = "/+";
  take(droppedIn(transfer));
}

function choosing() {
  const picker = (label, properties) => {
    const field = h("input", {type: "file", hidden: true, ...properties});
    field.onchange = () => {
      take(chosenIn(field));
      field.value = ""; // or choosing the same file again would be no change
    };
    return [field, button(label, () => field.click())];
  };
  return [
    h(
      "div.card.stack.target",
      h("h2", "Drop the work here"),
      quiet("It can be a file, a folder, a zip or another archive, or a disc image."),
      row(picker("Choose files…", {multiple: true}), picker("Choose a folder…", {webkitdirectory: true})),
      quiet("A copy goes into the workspace's originals folder. It is examined, and nothing in it is run yet."),
    ),
    form(input("source", "Or its path, if it is in the workspace already", {required: true}), "Examine it", examine),
  ];
}

async function showingFailure(work) {
  fill(refusal);
  try {
    await work();
  } catch (error) {
    fill(refusal, notice("bad", sentence(error.message))).scrollIntoView({block: "nearest"});
  }
}

const take = files =>
  showingFailure(async () => {
    const found = await files;
    await examine({source: await activity.sending("Copying the work", (signal, tell) => send(found, signal, tell))});
  });

async function examine({source}, entry = null) {
  fill(activity.element, h("h2.working", "Examining the work…"));
  try {
    const draft = await change("init", {source, entry, preview: true});
    const [verdict, players, goldens] = await Promise.all([
      change("autopsy", {source}),
      read("player_list"),
      read("golden_list"),
    ]);
    if (!entry) forgetAllIn("+");
    draw(deciding({source, draft, verdict, players, goldens}));
    body.focus();
  } finally {
    fill(activity.element);
  }
}

function deciding(found) {
  const {source, draft, verdict} = found;
  const name = h("input", {name: "called", placeholder: draft.name});
  const title = h("input", {name: "title"});
  const about = {Title: title, Artist: h("input", {name: "artist"}), Year: h("input", {name: "year"})};
  const questions = h("form.card.stack", {"data-label": "draft", onsubmit: event => event.preventDefault()});
  const go = button(
    "Add it, and bring it up",
    () => showingFailure(() => add(found, new FormData(questions))),
    "primary",
  );
  fill(
    questions,
    section("What it is called", h("div.columns", labelled({...about, "Short name, for its files": name}))),
    section("Which file starts it", entryQuestion(found)),
    draft.asked.map(each => QUESTIONS[each.about]?.(each)),
    section(
      "What it will run on",
      draft.notes.map(each => notice(null, each)),
      machineQuestion(found),
    ),
    quiet("Next, its machine is built and the work is started. The first time, that takes some minutes."),
    row(
      go,
      button("Choose another work", () => draw(choosing())),
    ),
  );
  const autopsy = h("div.card.stack", h("h2", "What the autopsy found"), quiet(h("code", source)), gist(verdict));
  autopsy.append(folded("All that it found", h("div.panel.stack", details(verdict))));
  return h("div.bench", autopsy, questions);
}

function entryQuestion({source, draft, verdict}) {
  if (verdict.boot) return quiet("It is a disk that the machine boots from.");
  const paths = [...new Set([draft.entry, ...draft.entries, ...verdict.members.slice(0, 2000).map(each => each.path)])];
  const choice = select(
    "entry",
    "The file that starts it",
    Object.fromEntries(paths.map(each => [each ?? "", each ?? "Choose one"])),
  );
  choice.value = draft.entry ?? "";
  choice.onchange = () => showingFailure(() => examine({source}, choice.value));
  const isInDoubt = draft.asked.some(each => each.about === "entry");
  return [
    isInDoubt && notice("wary", "The autopsy could not tell which file starts the work. Please check this."),
    choice,
  ];
}

const QUESTIONS = {
  installer: ({choices}) =>
    section("It has an installer", bullets(choices), checkbox("installer", "Running the installer is the work itself")),
  scope: ({choices}) =>
    section(
      "These folders may be other people's code",
      choices.map(each => checkbox(`work:${each}`, `${each} is part of the work`, {checked: true})),
    ),
};

function machineQuestion({draft, players, goldens}) {
  const opens = ({id, opens: endings}) =>
    id === draft.player || endings.some(each => draft.entry.toLowerCase().endsWith(each));
  const fitting = draft.player ? players.filter(opens) : [];
  const choices = draft.player
    ? fitting.map(each => [each.id, `${each.name}, in place of ${each.original}`])
    : goldens.map(each => [each.id, each.os + (each.image ? "" : " (not on this computer yet)")]);
  const choice = select("machine", "What it runs on", Object.fromEntries(choices));
  choice.value = draft.player ?? draft.base ?? "linux-desktop";
  return [choice, fitting.map(each => folded(`How ${each.name} differs from the original`, bullets(each.differences)))];
}

const shortName = text =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .replace(/[^a-z0-9._]+/g, "-")
    .replace(/^[-._]+|-$/g, "")
    .slice(0, 100);

async function add({source, draft, verdict}, data) {
  const {called, entry, machine, installer, title, artist, year} = Object.fromEntries(data);
  if (!entry && !verdict.boot) throw new Error("Choose the file that starts the work.");
  const about = Object.fromEntries(Object.entries({title, artist, year}).filter(([, text]) => text.trim()));
  const answers = {};
  for (const {about: subject, choices} of draft.asked) {
    if (subject === "installer") answers.installer_is_artwork = Boolean(installer);
    if (subject === "scope")
      Object.assign(
        answers,
        Object.groupBy(choices, each => (data.has(`work:${each}`) ? "work" : "not_work")),
      );
  }
  const choices = Object.fromEntries(
    Object.entries({about, "artwork.answers": answers}).filter(([, given]) => Object.keys(given).length),
  );
  if (machine !== (draft.player ?? draft.base)) choices[draft.player ? "artwork.player" : "base"] = machine;
  const {name} = await change("init", {source, entry, choices, called: shortName(called || title) || draft.name});
  await start("apply", {name});
  forgetAllIn("+");
  fill(body);
  location.hash = `/${name}`;
}
