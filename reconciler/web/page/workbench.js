// Choosing the view by the address: `#/` is the wall, and `#/NAME/TAB` an artwork.

import {credentials, read} from "./api.js";
import {Artwork} from "./artwork.js";
import {fill, form, h, input, notice, quiet} from "./dom.js";
import {wall} from "./wall.js";

const main = document.querySelector("main");
let view = {ending: new AbortController()};

async function route() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    localStorage.token = token;
    history.replaceState(null, "", "#/");
  }
  const [, name, tab] = location.hash.split("/");
  if (name && view.artwork?.name === name) return view.artwork.open(tab);
  view.ending.abort();
  const {signal} = (view = {ending: new AbortController()}).ending;
  credentials.key = localStorage.token ?? "";
  try {
    const collection = await read("collection", {wait: 0});
    if (signal.aborted) return;
    const card = collection.artworks.find(each => each.name === name);
    view.artwork = card && new Artwork(card, signal);
    view.artwork?.open(tab);
    document.title = `${card ? (card.title ?? name) : "Collection"} · reconcile`;
    const missing = name && !card && notice("bad", `There is no artwork "${name}" here.`);
    fill(main, missing, card ? view.artwork.elements : wall(collection, signal));
  } catch (error) {
    fill(main, error.status === 401 ? welcome() : notice("bad", error.message));
  }
  main.querySelector("h1")?.focus();
}

function welcome() {
  const enter = ({token}) => (location.hash = new URLSearchParams({token: token.trim().split("token=").pop()}));
  return h(
    "div.card.stack.welcome",
    h("h1", {tabIndex: -1}, "The workbench"),
    quiet("Open the link that ", h("code", "reconcile serve"), " printed, or paste it here."),
    localStorage.token && notice("bad", "That token is not this workbench's."),
    form(input("token", "Link or token", {type: "password", required: true}), "Enter", enter),
  );
}

addEventListener("hashchange", route);
addEventListener("reachable", event => (document.getElementById("offline").hidden = event.detail));
route();
