import {credentials, download, upload} from "../api.js";
import {ask, button, form, h, input, printed, quiet, row, section, select, size, table, when} from "../dom.js";
import {forgetting} from "../memory.js";

const LIMITS = {60: "For a minute at most", 600: "For ten minutes", 3600: "For an hour"};

export async function files(artwork, signal, kept) {
  const folder = (kept.folder ??= await artwork.read("guest_folder"));
  const inside = name => `${folder.replace(/[/\\]$/, "")}/${name}`;
  let absence = "This folder is empty.";
  const found = await artwork.read("guest_ls", {path: folder}).catch(error => {
    absence = error.message;
    return [];
  });

  async function open(path) {
    await artwork.read("guest_ls", {path: `${path.replace(/[/\\]$/, "")}/.`}); // which refuses what is no folder
    forgetting(going)(); // or it would go on showing a path that was typed and refused
    kept.folder = path;
    await artwork.open();
  }

  async function take(path) {
    const pulled = await artwork.run("guest_pull", {path});
    if (!pulled.is_folder) await download(artwork.name, pulled.path);
  }

  async function run({command, within}) {
    kept.output = null;
    await artwork.open();
    kept.output = await artwork.run("guest_run", {command, within: Number(within), cwd: folder});
    await artwork.open();
  }

  const cells = ({name, kind, size: bytes, modified}) => [
    kind === "file"
      ? h("p", name)
      : button(name + (kind === "link" ? " (a link)" : "/"), () => open(inside(name)), "link"),
    kind === "file" ? size(bytes) : "",
    when(modified * 1000),
    button("Copy out", () => take(inside(name))),
  ];
  const up = button("Up", () => open(folder.replace(/[^/\\]+[/\\]?$/, "") || folder));
  const place = input("path", "A folder in the guest", {defaultValue: folder, required: true});
  const command = input("command", "A line for the guest's shell", {required: true});
  const going = form([up, place], "Open", ({path}) => open(path));
  return [
    section("In the guest", going, table(["Name", "Size", "Changed", ""], found.map(cells), absence)),
    row(button("Put files in this folder…", async () => put(artwork, folder, await chosen()))),
    section(
      "Run a command",
      quiet("It runs in ", h("code", folder)),
      form([command, select("within", "Its time limit", LIMITS)], "Run", run),
      kept.output && printed(kept.output.stdout, h("span.removed", kept.output.stderr)),
    ),
    quiet("Putting files in and running commands mark the machine as touched."),
  ];
}

const chosen = () =>
  new Promise(resolve => {
    const picker = h("input", {type: "file", multiple: true});
    picker.onchange = picker.oncancel = () => resolve([...picker.files]);
    picker.click();
  });

async function put(artwork, folder, files) {
  const there = (await artwork.read("guest_ls", {path: folder})).map(each => each.name.toLowerCase());
  const taken = files.map(each => each.name).filter(name => there.includes(name.toLowerCase()));
  const text = `${folder} already has ${taken.join(", ")}.`;
  if (taken.length && !(await ask("Replace what is there?", text, "Replace", {kind: "danger"}))) return;
  for (const file of files) {
    const query = {name: artwork.name, folder, file: file.name, wait: 0, by: credentials.by};
    const send = (signal, tell) => upload("guest_upload", query, file, signal, bytes => tell(bytes / (file.size || 1)));
    await artwork.watch(await artwork.activity.sending(`Sending ${file.name}`, send));
  }
}
