// Building elements. Text is only ever appended as text, so none from an artwork or a guest can become markup.

import {forgetting} from "./memory.js";
import {sentence, worded} from "./words.js";

const present = children => children.flat(Infinity).filter(child => child || child === 0);

/** `h("a.button", {href}, "text")`. Properties are optional, and those with a dash are attributes. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

export const badge = (tone, words) => h("span.badge", {"data-tone": tone}, words);
export const notice = (tone, ...content) =>
  h(
    "div.notice",
    {"data-tone": tone},
    content.map(each => (typeof each === "string" ? withCode(worded(each)) : each)),
  );
const withCode = text => text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
export const printed = (...content) => h("pre", {tabIndex: 0}, content);
export const quiet = (...content) => h("p.quiet", content);
export const row = (...content) => h("div.row", content);
export const bullets = lines =>
  lines.length > 0 &&
  h(
    "ul",
    lines.map(line => h("li", line)),
  );
export const folded = (title, content, open = false) => h("details", {open}, h("summary", title), content);
export const section = (title, ...content) =>
  present(content).length > 0 && h("section.stack", h("h2.small", title), content);
export const facts = pairs =>
  h(
    "dl",
    Object.entries(pairs).map(([term, value]) => value && [h("dt", term), h("dd", value)]),
  );

export function table(heading, rows, empty) {
  if (!rows.length) return empty && quiet(empty);
  const cells = (tag, values) =>
    h(
      "tr",
      values.map(value => h(tag, [value])),
    );
  return h(
    "table",
    h(
      "thead",
      cells(
        "th",
        heading.map(each => each || h("span.unseen", "Actions")),
      ),
    ),
    h(
      "tbody",
      rows.map(values => cells("td", values)),
    ),
  );
}

export function when(moment) {
  const date = new Date(moment),
    isToday = date.toDateString() === new Date().toDateString();
  const style = isToday ? {timeStyle: "medium"} : {dateStyle: "medium", timeStyle: "short"};
  return h("time", {dateTime: moment, title: date.toLocaleString()}, date.toLocaleString([], style));
}

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${+(bytes / 1024 ** power).toFixed(1)}\u00a0${["B", "KiB", "MiB", "GiB"][power]}`;
}

export function diff(text) {
  const kinds = {"+": "span.added", "-": "span.removed", "@": "span.quiet"};
  return h(
    "pre",
    {tabIndex: 0},
    text.split("\n").map(line => h(kinds[line[0]] ?? "span", `${line}\n`)),
  );
}

/** A failure or a warning stays until it is dismissed. */
export function toast(tone, text) {
  const dismiss = h("button", {onclick: () => element.remove()}, "Dismiss");
  const element = h("div.notice.row", {"data-tone": tone}, h("span.grow", withCode(worded(text))), dismiss);
  const toasts = document.getElementById("toasts");
  [...toasts.children].find(each => each.textContent === element.textContent)?.remove();
  toasts.append(element);
  element.scrollIntoView({block: "nearest"});
  if (!["bad", "wary"].includes(tone)) setTimeout(dismiss.onclick, 5000);
}

/** A handler that runs once at a time, and whose failure is shown. It keeps the focus where it is. */
function guarded(control, action) {
  return async event => {
    event.preventDefault();
    if (control.ariaBusy) return;
    control.ariaBusy = true;
    try {
      await action();
    } catch (error) {
      if (!error.isShown) toast("bad", sentence(error.message));
    }
    control.ariaBusy = null;
  };
}

export function button(label, action, kind) {
  const element = h(kind ? `button.${kind}` : "button", {type: "button"}, label);
  element.onclick = guarded(element, action);
  return element;
}

export const input = (name, label, properties) =>
  h("input.grow", {name, placeholder: label, "aria-label": label, autocomplete: "off", ...properties});
export const select = (name, label, options) =>
  h(
    "select",
    {name, "aria-label": label},
    Object.entries(options).map(([value, text]) => h("option", {value}, text)),
  );

export const labelled = fields =>
  Object.entries(fields).map(([caption, field]) => field && h("label.field", caption, field));
export const checkbox = (name, label, properties) =>
  h("label.row", h("input", {type: "checkbox", name, ...properties}), label);

/** One line of fields. `action` gets their values by name. They are emptied only if it works. */
export function form(fields, label, action) {
  const submit = h("button", label),
    element = h("form.row", {"data-label": label}, fields, submit);
  element.onsubmit = guarded(submit, async () => {
    const forget = forgetting(element);
    await action(Object.fromEntries(new FormData(element)));
    forget();
  });
  return element;
}

function modal(title, ...content) {
  const dialog = document.body.appendChild(h("dialog", {"aria-label": title}, content));
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
  return dialog;
}

/** Resolves to the fields' values, or to null. It stays open, with what was typed, for as long as `action` fails. */
export function ask(title, text, label, {fields = {}, kind = "primary", action} = {}) {
  const refusal = h("div", {role: "alert"});
  const yes = h(`button.${kind}`, label);
  const cancel = h("button", {type: "button", onclick: () => dialog.close()}, "Cancel");
  const body = h("form.stack", h("h2", title), quiet(text), labelled(fields), refusal, h("div.row.end", cancel, yes));
  const dialog = modal(title, body);
  return new Promise(resolve => {
    dialog.addEventListener("close", () => yes.ariaBusy || resolve(null));
    body.onsubmit = guarded(yes, async () => {
      const given = Object.fromEntries(new FormData(body));
      fill(cancel, "Hide"); // closing the dialog ends no job; the card behind it can
      try {
        await action?.(given);
      } catch (error) {
        fill(cancel, "Cancel");
        if (dialog.open) return fill(refusal, notice("bad", sentence(error.message)));
        resolve(null);
        throw error;
      }
      resolve(given);
      dialog.close();
    });
  });
}

/** Something long, over the page. */
export function showOver(title, content) {
  const dialog = modal(
    title,
    h(
      "div.stack",
      row(
        h("h2.grow", title),
        button("Close", () => dialog.close()),
      ),
      content,
    ),
  );
  dialog.classList.add("wide");
}
