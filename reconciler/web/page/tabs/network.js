import {download, every} from "../api.js";
import {badge, button, fill, h, row, section, size, table, toast, when} from "../dom.js";

export async function network(artwork, signal) {
  const calls = h("div"),
    captures = h("div");
  const misses = h("input", {type: "checkbox", onchange: draw}),
    everyRun = h("input", {type: "checkbox", onchange: draw});
  let drawn;

  async function draw() {
    const found = await artwork.read("net_log", {misses: misses.checked, every_run: everyRun.checked, last: 200});
    if (drawn === (drawn = JSON.stringify(found))) return;
    fill(calls, table(["When", "Outcome", "Call", "Answered by"], found.reverse().map(call), "No calls."));
  }

  async function listCaptures() {
    const found = await artwork.read("drive_list", {path: "work/network/captures"});
    const link = path => button(path.split("/").pop(), () => download(artwork.name, path), "link");
    fill(
      captures,
      table(
        ["File", "Size"],
        found.reverse().map(each => [link(each.path), size(each.size)]),
      ),
    );
  }

  const capture = (label, operation, said) =>
    button(label, async () => {
      await artwork.change(operation);
      toast("good", said);
      await listCaptures();
    });

  await Promise.all([draw(), listCaptures()]);
  every(2, signal, draw);
  return [
    section(
      "Captures, for Wireshark or tcpdump",
      row(
        capture("Start a capture", "net_capture_start", "Every frame is being recorded."),
        capture("Stop it", "net_capture_stop", "The capture is complete."),
      ),
      captures,
    ),
    section("Requests", row(h("label", misses, " Only unanswered"), h("label", everyRun, " Earlier runs too")), calls),
  ];
}

const call = each => [
  when(each.time),
  badge(each.outcome),
  [
    h("code", each.url ? `${each.method} ${each.url}` : `${each.kind} ${each.host}${each.port ? `:${each.port}` : ""}`),
    each.note && h("p.quiet", each.note),
  ],
  [each.by, each.status].filter(Boolean).join(" "),
];
