// One work, and nothing else. Its key opens only this screen, and only to be looked at.

import {credentials} from "./api.js";
import {Screen} from "./screen.js";

const link = new URLSearchParams(location.hash.slice(1));
credentials.key = link.get("key") ?? "";
document.title = link.get("name") ?? document.title;

const excuse = error =>
  error?.status === 401
    ? "This link is not valid. Open the gallery view from the workbench."
    : "The work will be back in a moment.";
const screen = new Screen(link.get("name"), new AbortController().signal, excuse);
document.querySelector("main").append(screen.element);

const fillTheDisplay = () => document.documentElement.requestFullscreen().catch(() => {});
addEventListener("click", fillTheDisplay, {capture: true});
addEventListener("keydown", event => event.key === "Enter" && fillTheDisplay());
addEventListener("hashchange", () => location.reload());
