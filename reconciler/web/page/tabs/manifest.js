import {read, start} from "../api.js";
import {ask, button, fill, folded, h, notice, printed, quiet, row} from "../dom.js";
import {editorFor} from "../editor.js";

/** By artwork. What is not saved yet outlasts a look at another tab, or at another work. */
export const editors = new Map();
addEventListener("beforeunload", event => [...editors.values()].some(each => each.isEdited) && event.preventDefault());

export async function manifest(artwork) {
  if (!editors.has(artwork.name)) editors.set(artwork.name, new ManifestEditor());
  return editors.get(artwork.name).shownFor(artwork);
}

class ManifestEditor {
  #artwork;
  #editor;
  #ready;
  /** The file as it was when the editing began, and as it is now. */
  #begunFrom;
  #onDisk;
  #timer;
  #state = h("span.quiet.grow", {role: "status"});
  #news = h("div.stack");
  #element = h("div.stack", {onkeydown: event => this.#saveOn(event)});
  #save = button("Save", () => this.save(), "primary");
  /** Settles when the last save is over, which on a slow server is some time after the page has said so. */
  saving = Promise.resolve();

  get isEdited() {
    return Boolean(this.#begunFrom) && this.#editor.text !== this.#begunFrom.text;
  }

  /** With no edit of its own, it follows the file. */
  async shownFor(artwork) {
    this.#artwork = artwork;
    await (this.#ready ??= this.#build());
    this.#onDisk = await artwork.read("manifest_show");
    if (!this.isEdited || this.#editor.text === this.#onDisk.text) this.#startFrom(this.#onDisk);
    this.#changed();
    return this.#element;
  }

  async #build() {
    this.#editor = await editorFor(await read("schema", {kind: "manifest"}), "The manifest", () => this.#changed());
    const discard = button("Discard my edits…", async () => {
      if (await ask("Discard your edits?", "The file is read again.", "Discard", {kind: "danger"}))
        this.#startFrom(this.#onDisk);
    });
    const help = quiet("It is checked as you type. Ctrl+Space lists the fields that fit, and Ctrl+S saves.");
    fill(this.#element, row(this.#state, discard, this.#save), this.#news, this.#editor.element, help);
  }

  #startFrom(file) {
    this.#begunFrom = this.#onDisk = file;
    this.#editor.text = file.text;
    this.#changed();
  }

  #changed() {
    const isBehind = this.#begunFrom.revision !== this.#onDisk.revision;
    fill(
      this.#state,
      h("code", this.#onDisk.path.split("/").pop()),
      this.isEdited ? " has edits that are not saved." : " is saved.",
    );
    const conflict = isBehind && notice("wary", "The file has been changed since you began to edit it.");
    fill(this.#news, conflict && [conflict, folded("The file as it is now", printed(this.#onDisk.text))]);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check().catch(() => {}), 800);
  }

  async #check() {
    const {text} = this.#editor;
    const flaws = await start("manifest_check", {name: this.#artwork.name, text});
    if (text === this.#editor.text) this.#editor.mark(flaws, flaw => notice("bad", flaw.text));
    return flaws;
  }

  async save() {
    const flaws = await this.#check();
    if (flaws.length) {
      this.#editor.goTo(flaws[0]);
      throw new Error(["Nothing was saved.", ...flaws.map(({line, text}) => `Line ${line}: ${text}`)].join("\n"));
    }
    const {revision} = (this.#onDisk = await this.#artwork.read("manifest_show"));
    const text = "Someone else, or the page, has changed the file since you began. Saving undoes that change.";
    this.#changed();
    if (
      revision !== this.#begunFrom.revision &&
      !(await ask("Save over the other change?", text, "Save mine", {kind: "danger"}))
    )
      throw new Error("Nothing was saved.");
    const writing = this.#write({text: this.#editor.text, revision});
    this.saving = writing.catch(() => {});
    await writing;
  }

  async #write(given) {
    this.#begunFrom = this.#onDisk = await this.#artwork.run("manifest_write", given);
    this.#changed();
  }

  #saveOn(event) {
    if (!(event.key === "s" && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    this.#save.click();
  }
}
