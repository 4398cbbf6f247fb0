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

async function start() {
  const about = await api("about");
  const counts = Object.entries(about.counts).map(([noun, count]) => counted(count, noun));
  byId("about").textContent = [...about.files.slice(0, 3), ...counts].join(" · ");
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
}

const complain = (error) => tell(byId("problem"), error.message);

start().catch(complain);
startTheme();
