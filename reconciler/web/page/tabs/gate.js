import {fetchFile, show} from "../api.js";
import {ask, button, fill, h, notice, printed, quiet, row, section, select} from "../dom.js";
import {Regions} from "../regions.js";

const STARTS = {
  afresh: "The work as it starts; my changes become a rescue",
  touched: "The screen as it is; the gate will ignore what I changed",
};

export async function gate(artwork, signal, kept) {
  const found = await artwork.read("gate_show");
  return [
    row(button("Learn the gate…", () => learn(artwork), "primary")),
    found.reference && (await reference(artwork, found, kept)),
    section("What a healthy run looks like", found.yaml ? printed(found.yaml) : quiet("There is no gate yet.")),
  ];
}

export async function learn(artwork) {
  const seconds = h("input", {name: "seconds", type: "number", min: 3, max: 3600, value: 30, required: true});
  const {touched, snapshot} = artwork.status;
  const text =
    "Is the work on the screen running as it should? It is watched, launched again and given some clicks and keys. " +
    "What stays the same becomes its gate, and the work is then applied to prove that. This takes several minutes.";
  const fields = {
    "Seconds to watch, for the work's whole cycle": seconds,
    "You have used this machine by hand. Learn from": touched && snapshot && select("start", "Learn from", STARTS),
  };
  const given = await ask("Learn the gate", text, "Learn", {fields});
  if (!given) return;
  if (given.start === "afresh" && !(await startAfresh(artwork))) return;
  const learned = await artwork.converge("learn", {seconds: Number(given.seconds), write: true});
  if (!learned) return;
  await artwork.run("apply");
  artwork.activity.element.append(...learned.notes.map(each => notice(null, each)));
}

/** Resolves to whether that went well. If not, the screen is no longer the one that the person has vouched for. */
async function startAfresh(artwork) {
  const hasFailed = ({artworks: [report]}) => report.error_code || report.state === "failed";
  const closed = await artwork.converge("close");
  if (!closed) return false;
  if (!hasFailed(closed) && !hasFailed(await artwork.run("open"))) return true;
  const text = "Nothing was learned. If the work on the screen is running as it should, press “Learn the gate” again.";
  artwork.activity.element.append(notice("wary", text));
  return false;
}

async function reference(artwork, found, kept) {
  const image = h("img", {alt: "The reference frame", draggable: false});
  const written = JSON.stringify([found.reference, found.ignore]);
  if (kept.written !== written) Object.assign(kept, {written, regions: null});
  const state = h("span.quiet", {role: "status"}, kept.regions && "Not saved");
  await show(image, await fetchFile("workspace_read", {source: found.reference}));
  const regions = new Regions(image, kept.regions ?? found.ignore, () => {
    kept.regions = regions.all;
    fill(state, "Not saved");
  });

  async function save() {
    const isShort = typeof found.matches === "string";
    const set = isShort
      ? {"gate.screen.matches": {frame: found.matches, ignore: regions.all}}
      : {"gate.screen.matches.ignore": regions.all};
    await artwork.edit({set});
    kept.regions = null;
    await artwork.open();
  }

  return section(
    "The reference frame",
    quiet("The screen must look like this, but for the blue regions. Drag across the picture to add one."),
    regions.elements,
    row(button("Save the regions", save), state),
  );
}
