// Calling the server. It announces `reachable` on the window, so that a page can say when it is out of date.

export const credentials = {key: "", by: ""};

/** The ids of the jobs that this page has followed. */
export const followed = new Set();

export class Refused extends Error {
  constructor(status, problems) {
    super(problems.join("\n"));
    this.status = status;
  }
}

export async function request(path, query = {}, options = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const headers = {Authorization: `Bearer ${credentials.key}`, ...options.headers};
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, {...options, headers}).catch(() => null);
  dispatchEvent(new CustomEvent("reachable", {detail: response !== null}));
  if (!response) throw new Refused(0, ["The server does not answer. Is `reconcile serve` still running?"]);
  if (response.ok) return response;
  const said = await response.json().catch(() => ({}));
  throw new Refused(response.status, said.problems ?? [`The server answered ${response.status}; see its log.`]);
}

/** A WebSocket to one of a machine's screen, controls, sound or visitors' input. */
export function connect(name, what) {
  const url = `ws://${location.host}/screens/${encodeURIComponent(name)}/${what}`;
  return Object.assign(new WebSocket(url, ["binary", `key.${credentials.key}`]), {binaryType: "arraybuffer"});
}

export const read = async (operation, query) => (await request(`/api/${operation}`, query)).json();
export const fetchFile = async (operation, query) => (await request(`/api/${operation}`, query)).blob();

/** Resolves to the job as it starts. */
export async function start(operation, body) {
  const options = {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(body)};
  return (await request(`/api/${operation}`, {wait: 0, by: credentials.by}, options)).json();
}

/** Send a file as the body. Unlike `fetch`, this tells how many bytes have gone. */
export const upload = (operation, query, file, signal, tell) =>
  new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const call = Object.assign(new XMLHttpRequest(), {responseType: "json"});
    call.open("POST", `/api/${operation}?${new URLSearchParams(query)}`);
    call.setRequestHeader("Authorization", `Bearer ${credentials.key}`);
    call.upload.onprogress = event => tell(event.loaded);
    call.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (call.status && call.status < 300) return resolve(call.response);
      const why = signal.aborted
        ? "It was cancelled."
        : `${file.name} could not be read, or the server does not answer.`;
      reject(new Refused(call.status, call.response?.problems ?? [why]));
    };
    const abort = () => call.abort();
    signal.addEventListener("abort", abort);
    call.send(file);
  });

/** Resolves to the job's result. `hear` gets each event once. */
export async function follow(job, hear = () => {}) {
  let after = 0;
  followed.add(job.id);
  for (;;) {
    for (const event of job.events) {
      hear(event);
      after = event.number;
    }
    if (job.state === "done") return job.result;
    if (job.state !== "running") throw new Refused(409, job.problems.length ? job.problems : ["It was cancelled."]);
    job = await read("job_show", {id: job.id, after}).catch(error => {
      followed.delete(job.id); // it goes on, and is found again when the server answers
      throw error;
    });
  }
}

export const change = async (operation, body) => follow(await start(operation, body));
export const pause = seconds => new Promise(resolve => setTimeout(resolve, 1000 * seconds));

export const download = (name, path) => save("drive_read", {name, path}, path.split("/").pop());

/** Have the browser save what an operation gives, as a file. */
export async function save(operation, query, file) {
  const href = URL.createObjectURL(await fetchFile(operation, query));
  Object.assign(document.createElement("a"), {href, download: file}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function show(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
  await image.decode?.().catch(() => {});
}

/** Again and again until `signal` ends it, but not while the page is hidden. `work` may return its own pause. */
export async function every(seconds, signal, work) {
  while (!signal.aborted) {
    await pause((document.hidden ? 0.5 : await work().catch(() => seconds)) ?? seconds);
  }
}
