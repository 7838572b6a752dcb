// The page's own words: for a work's state, and for the commands that the server's messages name.

const CONTROLS = {
  "apply --rebuild": "Rebuild, under Plan",
  apply: "Apply",
  approve: "Sign off",
  "audit --mend-from": "Mend from a backup, on the wall",
  audit: "Audit, under Record",
  close: "Close, under Plan",
  destroy: "Destroy, under Plan",
  freeze: "Freeze",
  gate: "Run the gate",
  history: "History",
  learn: "Learn the gate",
  open: "Open, under Plan",
  plan: "Plan",
  "rescue list": "Keeping",
  "rescue restore": "Restore, under Keeping",
  resume: "Resume, under Plan",
  retire: "Retire, under Record",
  "screen shot": "the live screen",
  validate: "Manifest",
};
const HELD =
  "The controls are taken. Press “Hand back” when you have seen enough, " +
  "or “Freeze” if the work should always start as you have left it.";
const OPTIONS = [
  [/give some text, --runs.*/, "write something, or give your judgement"],
  [/; name another file with -o/, "; give the work another name"],
  [/, say so with --force/, ", freeze it from a terminal with `--force`"],
  [/ for longer with --for\b/, " for more seconds"],
  [/give --allow-(plugins|live)/g, "choose that under “What it may do on this host”"],
  [/another --name/, "another name"],
  [/name a copy of it with --golden/, "import it from a terminal with `--golden`"],
  [/give --override-licence/, "export it from a terminal with `--override-licence`"],
];

/** Whatever names and paths it has. With an option that no control gives, it has none. */
function controlFor(command) {
  const options = (command.match(/(?<= )--[a-z-]+/g) ?? []).filter(each => !["--by", "--write"].includes(each));
  const [first, second] = command.split(" ");
  const key = [`${first} ${second}`, first].map(words => [words, ...options].join(" ")).find(isAControl);
  return key && CONTROLS[key];
}
const isAControl = key => Object.hasOwn(CONTROLS, key);

/** A command that the page has a control for is called by that control's name. */
export function worded(text) {
  const named = text.replace(/(run )?`(?:reconcile )?([^`]+)`/g, (whole, run, command) => {
    const control = controlFor(command);
    return control ? `${run ? "press " : ""}“${control}”` : whole;
  });
  const placed = named.replace(/(?:^|(?<=\n))\/[^\n:]*\/([^/:\n]+\.ya?ml)(?::(\d+):\d+)?:/g, (_, file, line) =>
    line ? `${file}, line ${line}:` : `${file}:`,
  );
  return OPTIONS.reduce((said, [pattern, words]) => said.replace(pattern, words), placed);
}

export const sentence = text =>
  text.replace(/^[a-z](?=[a-z]* )/, first => first.toUpperCase()).replace(/(?<![.?:])$/, ".");
const TONES = ["good", "calm", "wary", "bad"];
export const worse = (one, other) => (TONES.indexOf(other) > TONES.indexOf(one) ? other : one);
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Its tone and its words. It takes a card of the wall, or a report with its gate's fields. */
export function stateOf(card) {
  const {state, promotable, awaits_sign_off: awaits, closed, retired, power, controls_taken: isHeld} = card;
  if (!state) return [null, "looking…"];
  if (isHeld) return ["calm", "under manual control"];
  if (retired) return [null, "retired"];
  if (awaits) return ["good", "passed, awaiting sign-off"];
  if (state === "converged" && closed) return ["calm", "closed"];
  if (state === "converged" && !promotable) return ["calm", "built, with no gate"];
  if (state === "converged") return ["good", card.signed_off_by.length ? "passed and signed off" : "passed its gate"];
  if (state === "drifted") return ["wary", power ? "needs an apply" : "has no machine"];
  return {failed: ["bad", "failed"], blocked: ["wary", "needs a person"], suspended: ["calm", "suspended"]}[state];
}

/** How a work stands, as a tone and some sentences. */
export function standing(report) {
  const {state, gate, problems, closed, signed_off_by: signers, actions} = report;
  const reasons = [...new Set([...problems, ...(gate.pending ? [] : gate.reasons)])];
  const because = lead => [lead, ...reasons.map(sentence)].join("\n");
  if (report.controls_taken) return ["calm", HELD];
  if (gate.awaits_sign_off) return ["good", "The work has passed its gate, and is waiting for your sign-off."];
  if (gate.undecided) return ["wary", because("The work could not be judged.")];
  if (state === "failed") return ["bad", because("The work does not run as it should.")];
  if (state === "blocked") return ["wary", because("It is waiting for you.")];
  if (state === "suspended") return ["calm", problems.map(sentence).join("\n")];
  if (state === "drifted") {
    const lead = report.power
      ? `The machine needs an apply, since ${actions[0]?.reason}.`
      : "It has no machine that is on. Apply starts one.";
    return ["wary", because(lead)];
  }
  if (!gate.promotable) return ["calm", because("The machine is as its manifest says.")];
  const signed = signers.length ? `, and was signed off by ${signers.join(" and ")}` : "";
  return ["good", `The work has passed its gate${signed}.${closed ? ` It is ${closed}.` : ""}`];
}
