import {every, request} from "../api.js";
import {facts, fill, h, quiet, section} from "../dom.js";

export async function plugins(artwork, signal) {
  const ids = Object.keys(await artwork.read("plugin_state")),
    states = new Map(ids.map(id => [id, h("div")]));
  if (!ids.length) return quiet("This artwork has no plugins.");
  every(2, signal, async () => {
    for (const [id, state] of Object.entries(await artwork.read("plugin_state"))) {
      fill(states.get(id), Object.keys(state).length ? inWords(state) : quiet("It reports no state."));
    }
  });
  return Promise.all(
    ids.map(async id =>
      h(
        "article.stack",
        h("h2", id),
        section("Live state", states.get(id)),
        section("Its own page", await page(artwork, id)),
      ),
    ),
  );
}

const inWords = value =>
  value?.constructor === Object
    ? facts(Object.fromEntries(Object.entries(value).map(([key, each]) => [key, inWords(each)])))
    : h("span", typeof value === "string" ? value : JSON.stringify(value));

async function page(artwork, plugin) {
  const src = await artwork.read("link", {plugin});
  const frame = () => h("iframe.plugin", {sandbox: "allow-scripts", title: `The page of ${plugin}`, src});
  return request(src).then(frame, () => quiet("It has none."));
}
