// The query editor and its results.

import { address, api, byId, counted, fill, identifier, make, post, tell, termLink } from "./common.js";

const MOST_ROWS = 500;
const MOST_SHOWN_CHARACTERS = 100_000;
const NUMBERS = /#(double|float|decimal|integer)$/;
const TOKENS = new RegExp(
  [
    /(?<iri><[^<>"\s]*>)/,
    /(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\b\d[\d.]*\b)/,
    /(?<comment>#.*)/,
    /(?<variable>[?$]\w+)/,
    /(?<ours>\bsemsim:\w*)/,
    /(?<name>[\w-]*:[\w-]*)/,
    /(?<keyword>\w+)/,
    /[^]/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

export function startQuery({ examples }) {
  const [editor, results, message] = [byId("editor"), byId("results"), byId("message")];
  let running, lastRun;

  function paint() {
    const text = `${editor.value}\n`;
    const tokens = text.length > MOST_SHOWN_CHARACTERS / 10 ? [[text]] : [...text.matchAll(TOKENS)];
    const painted = tokens.map(({ 0: token, groups = {} }) => {
      const kind = Object.keys(groups).find((name) => groups[name]);
      return kind ? make(`span.sparql-${kind}`, {}, token) : token;
    });
    fill(byId("painted"), painted);
    buttons.forEach((button, at) => (button.ariaPressed = examples[at].query === editor.value));
  }

  function submit(query) {
    lastRun = null;
    const next = address({ query });
    if (next === location.hash) run(query);
    else location.hash = next;
  }

  async function run(query) {
    running?.abort();
    const { signal } = (running = new AbortController());
    editor.value = lastRun = query;
    paint();
    byId("status").textContent = "Running…";
    byId("stop").hidden = false;
    byId("download").hidden = message.hidden = true;
    results.ariaBusy = true;
    const started = performance.now();
    try {
      const response = await post("sparql", { query }, { signal });
      const body = await response.blob();
      const milliseconds = Math.round(performance.now() - started);
      const isGraph = body.type.startsWith("text/turtle");
      const [view, size] = isGraph ? await graph(body) : await table(JSON.parse(await body.text()));
      signal.throwIfAborted();
      fill(results, view).hidden = false;
      byId("status").textContent = `${size} in ${milliseconds.toLocaleString("en")} ms`;
      message.classList.remove("error");
      tell(message, decodeURIComponent(response.headers.get("Semsim-Warning") ?? ""));
      offer(body, isGraph ? "results.ttl" : "results.json");
    } catch (error) {
      if (signal !== running.signal) return;
      results.hidden = true;
      byId("status").textContent = signal.aborted ? "Stopped" : "";
      message.classList.add("error");
      tell(message, !signal.aborted && error.message);
    }
    byId("stop").hidden = true;
    results.ariaBusy = false;
  }

  const buttons = examples.map(({ title, query }) => make("button", { onclick: () => submit(query) }, title));
  fill(byId("examples"), buttons.map((button) => make("li", {}, button)));
  editor.oninput = paint;
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit(editor.value);
  };
  byId("run").onclick = () => submit(editor.value);
  byId("stop").onclick = () => running.abort();

  return async ({ query = examples[0].query }) => {
    document.title = "SPARQL · semsim-rdf";
    if (query !== lastRun) await run(query);
  };
}

function offer(body, name) {
  const link = byId("download");
  URL.revokeObjectURL(link.href);
  Object.assign(link, { href: URL.createObjectURL(body), download: name, hidden: false });
}

async function graph(body) {
  const text = await body.slice(0, MOST_SHOWN_CHARACTERS).text();
  const rest = body.size > MOST_SHOWN_CHARACTERS && make("p.empty", {}, "Download the graph to see the rest.");
  return [[make("pre", {}, text || "# No triples"), rest], "A graph"];
}

async function table({ head, results, boolean }) {
  if (!results) return [make("pre", {}, String(boolean)), "An answer"];
  const rows = results.bindings.slice(0, MOST_ROWS);
  const iris = new Set(rows.flatMap(Object.values).flatMap(({ type, value }) => (type === "uri" ? value : [])));
  const terms = await api("terms", { iris: [...iris].join("\n") });
  const numeric = (name) => (rows.some((row) => NUMBERS.test(row[name]?.datatype)) ? ".number" : "");
  const columns = head.vars.map((name) => [name, numeric(name)]);
  const view = make(
    "table",
    {},
    make("thead", {}, make("tr", {}, columns.map(([name, kind]) => make(`th${kind}`, { scope: "col" }, name)))),
    make(
      "tbody",
      {},
      rows.map((row) => make("tr", {}, columns.map(([name, kind]) => make(`td${kind}`, {}, cell(row[name], terms))))),
    ),
  );
  const count = results.bindings.length;
  const rest = count > MOST_ROWS && make("p.empty", {}, `These are the first ${MOST_ROWS} rows. Download them all.`);
  return [[view, rest], counted(count, "row")];
}

function cell(term, terms) {
  if (!term?.type) return null;
  const { type, value, datatype, "xml:lang": language } = term;
  if (type === "uri" && terms[value]) return [termLink("term", terms[value]), " ", identifier(terms[value])];
  if (type === "bnode") return make("code", {}, `_:${value}`);
  if (type === "triple") return Object.values(value).map((part) => [cell(part, {}), " "]);
  if (/#double$/.test(datatype) && Math.abs(value) >= 0.001) return make("span", { title: value }, Number(value).toFixed(4));
  return [make("span", { title: datatype }, value), language && [" ", make("code", {}, `@${language}`)]];
}
