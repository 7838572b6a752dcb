import {download, follow, upload} from "../api.js";
import {button, fill, form, h, input, quiet, section, size, table, toast, when} from "../dom.js";

export async function files(artwork) {
  const {name} = artwork,
    listing = h("div"),
    output = h("pre", {hidden: true, role: "log"});
  const start = await artwork.read("guest_folder");
  const place = input("path", "A folder in the guest", {value: start, required: true});
  const join = child => `${place.value.replace(/[/\\]$/, "")}/${child}`;

  async function open(path) {
    const found = await artwork.read("guest_ls", {path});
    place.value = path;
    const rows = found.map(each => {
      const inside = join(each.name),
        isFolder = each.kind === "folder";
      const link = button(each.name + (isFolder ? "/" : ""), () => (isFolder ? open(inside) : take(inside)), "link");
      return [
        link,
        isFolder ? "" : size(each.size),
        when(each.modified * 1000),
        isFolder && button("Pull", () => take(inside)),
      ];
    });
    fill(listing, table(["Name", "Size", "Changed", ""], rows, "This folder is empty."));
  }

  async function take(path) {
    const pulled = await artwork.change("guest_pull", {path});
    if (pulled.is_folder) toast("good", `It is on the drive, in ${pulled.path}.`);
    else await download(name, pulled.path);
  }

  async function put() {
    for (const file of chosen.files) await follow(await upload({name, folder: place.value, file: file.name}, file));
    chosen.value = "";
    await Promise.all([open(place.value), artwork.refresh()]);
  }

  async function run({command}) {
    const {stdout, stderr, exit_code: code} = await artwork.change("guest_shell", {command});
    fill(output, stdout, h("span.removed", stderr), h("span.quiet", `exit code ${code}`)).hidden = false;
  }

  const chosen = h("input.grow", {type: "file", multiple: true, required: true, "aria-label": "Files to put in"});
  const up = button("Up", () => open(place.value.replace(/[^/\\]+[/\\]?$/, "") || place.value));
  await open(start).catch(error => fill(listing, quiet(error.message)));
  return [
    section(
      "In the guest",
      form([up, place], "Open", ({path}) => open(path)),
      listing,
    ),
    section("Put files in this folder", form(chosen, "Put in", put)),
    section(
      "Run a command",
      form(input("command", "A line for the guest's shell", {required: true}), "Run", run),
      output,
    ),
    quiet("Putting files in and running commands mark the machine as touched."),
  ];
}
