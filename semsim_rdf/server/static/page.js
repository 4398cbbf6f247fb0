import { address, api, byId, counted, state, tell } from "./common.js";
import { startExplorer } from "./explorer.js";
import { startQuery } from "./query.js";
import { startSearch } from "./search.js";

function startTheme() {
  const root = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  root.dataset.theme = localStorage.theme ?? "";
  byId("theme").onclick = () => {
    const usual = dark.matches ? "dark" : "light";
    const next = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
    localStorage.theme = root.dataset.theme = next === usual ? "" : next;
  };
}

function describe({ files, counts }, problem) {
  const amounts = Object.entries(counts).map(([noun, count]) => counted(count, noun));
  byId("about").textContent = problem ?? [...files.slice(0, 3), ...amounts].join(" · ");
}

/** If the server watches its sources, draw the view again after each reload. */
async function follow(about) {
  const now = await api("state");
  if (!now) return;
  if (now.version !== about.version) {
    Object.assign(about, await api("about"), { version: now.version });
    if (state().view !== "query") onhashchange();
  }
  describe(about, now.problem);
  setTimeout(() => follow(about).catch(complain), 2000);
}

async function start() {
  const about = await api("about");
  describe(about);
  byId("endpoint").textContent = new URL("sparql", location);
  startSearch(about);
  const views = { explore: startExplorer(about), query: startQuery(about) };

  onhashchange = () => {
    const current = state().view === "query" || !(about.samples.length || state().term) ? "query" : "explore";
    for (const name of Object.keys(views)) {
      byId(name).hidden = name !== current;
      byId(`to-${name}`).ariaCurrent = name === current ? "page" : null;
      byId(`to-${name}`).href = address({ view: name === "query" && name });
    }
    tell(byId("problem"), null);
    views[current](state()).catch(complain);
  };
  onhashchange();
  await follow(about);
}

const complain = (error) => tell(byId("problem"), error.message);

start().catch(complain);
startTheme();
