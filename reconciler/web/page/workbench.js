// Choosing the view by the address: `#/` is the wall, `#/+` adds a work, and `#/NAME/TAB` is an artwork.

import {adding, drop} from "./add.js";
import {credentials, pause, read} from "./api.js";
import {Artwork} from "./artwork.js";
import {fill, form, h, input, notice, quiet} from "./dom.js";
import {wall} from "./wall.js";

const main = document.querySelector("main");
const person = document.getElementById("person");
let view = {ending: new AbortController()};

async function route() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    localStorage.token = token;
    history.replaceState(null, "", "#/");
  }
  const [, name, tab] = location.hash.split("/");
  if (name && view.artwork?.name === name) return view.artwork.open(tab ?? "overview");
  view.ending.abort();
  const {signal} = (view = {ending: new AbortController()}).ending;
  credentials.key = (localStorage.token ?? "").replace(/[^\w-]/g, ""); // no header can hold other characters
  while (!signal.aborted) {
    try {
      const collection = await read("collection", {wait: 0});
      if (!signal.aborted) show(collection, name, tab, signal);
      return;
    } catch (error) {
      if (error.status === 401) return fill(main, welcome()).querySelector("input").focus();
      fill(main, h("h1", "The workbench"), notice("bad", error.message));
      await pause(2);
    }
  }
}

function show(collection, name, tab, signal) {
  const isKnown = collection.artworks.some(each => each.name === name);
  document.title = `${name === "+" ? "Add a work" : "Collection"} · reconcile`;
  if (isKnown) {
    view.artwork = new Artwork(name, signal);
    view.artwork.open(tab);
    fill(main, view.artwork.elements);
  } else if (name === "+") {
    fill(main, adding());
  } else {
    fill(main, name && notice("bad", `There is no artwork "${name}" here.`), wall(collection, signal));
  }
  main.querySelector("h1").focus();
}

function welcome() {
  const enter = ({token}) => (location.hash = new URLSearchParams({token: token.trim().split("token=").pop()}));
  return h(
    "div.card.stack.welcome",
    h("h1", "The workbench"),
    quiet("Open the link that ", h("code", "reconcile serve"), " printed, or paste it here."),
    localStorage.token && notice("bad", "That token is not this workbench's. Copy the whole link, and paste it again."),
    form(input("token", "Link or token", {type: "password", required: true}), "Enter", enter),
  );
}

person.value = localStorage.person ?? "";
person.oninput = () => (credentials.by = localStorage.person = person.value);
credentials.by = person.value;
addEventListener("hashchange", route);
addEventListener("reachable", event => (document.getElementById("offline").hidden = event.detail));
// A browser would leave the page for a file that is dropped on it.
addEventListener("dragover", event => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", event => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop(event.dataTransfer);
});
route();
