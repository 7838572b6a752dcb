import {form, h, input, quiet, section, select, table, when} from "../dom.js";

const LATEST = 300;

export async function history(artwork) {
  const {entries, earlier} = await artwork.read("history", {last: LATEST});
  const outcomes = {null: "No judgement", true: "It runs", false: "It does not run"};
  const note = form(
    [input("text", "What you found"), select("runs", "Your judgement", outcomes)],
    "Note",
    async given => {
      await artwork.change("note", {text: given.text, runs: JSON.parse(given.runs)});
      await artwork.open();
    },
  );
  const rows = entries
    .reverse()
    .map(each => [when(each.time), each.by, [h("p", each.what), each.why && h("p.quiet", each.why)]]);
  return section(
    "The treatment record",
    note,
    table(["When", "Who", "What and why"], rows),
    earlier > 0 && quiet(`There are ${earlier} earlier entries, which `, h("code", "reconcile history"), " lists."),
  );
}
