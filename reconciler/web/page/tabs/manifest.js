import {button, diff, fill, h, notice, quiet, row} from "../dom.js";

/** Edits that are not saved yet, by artwork. They outlast a look at another tab. */
const drafts = new Map();
addEventListener("beforeunload", event => drafts.size && event.preventDefault());

export async function manifest(artwork) {
  const {name} = artwork,
    draft = drafts.get(name);
  let saved = draft?.saved ?? (await artwork.read("manifest_show"));
  const outcome = h("div.stack", {role: "status"}),
    state = h("span.quiet");
  const editor = h("textarea", {value: draft?.text ?? saved.text, spellcheck: false, "aria-label": "The manifest"});

  function edited() {
    if (editor.value === saved.text) drafts.delete(name);
    else drafts.set(name, {saved, text: editor.value});
    fill(state, drafts.has(name) && "Not saved");
    editor.rows = Math.min(32, Math.max(14, editor.value.split("\n").length + 1));
  }

  const save = button(
    "Save",
    async () => {
      try {
        saved = await artwork.change("manifest_write", {text: editor.value, revision: saved.revision});
        fill(
          outcome,
          notice("good", "It is valid, and saved. The plan shows what apply would do."),
          saved.diff && diff(saved.diff),
        );
      } catch (error) {
        fill(outcome, notice("bad", `Nothing was saved.\n${error.message.replaceAll(`${saved.path}:`, "line ")}`));
      }
      edited();
    },
    "primary",
  );
  const discard = button("Read it again", () => {
    drafts.delete(name);
    return artwork.open();
  });

  editor.oninput = edited;
  editor.onkeydown = event => {
    if (!(event.key === "s" && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    save.click();
  };
  edited();
  const file = quiet(h("code", {title: saved.path}, saved.path.split("/").pop()), " is checked before it is written.");
  return h("div.stack", file, editor, row(save, discard, state), outcome);
}
