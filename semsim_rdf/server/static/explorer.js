// One term, what is most similar to it, and the choice of measure.

import { address, amend, byId, chips, fill, identifier, make, newest, percent, rounded, state, termLink } from "./common.js";
import { explanation } from "./explanation.js";

const WEIGHTINGS = {
  af: "Annotation frequency",
  cf: "Concept frequency",
  td: "Top-down",
  iic: "Intrinsic (IIC)",
};
const NORMS = { gav: "Geometric mean", ave: "Mean size", max: "Larger set", min: "Smaller set" };
const GROUPS = { concepts: "By place in the taxonomy", sets: "Resources, by their concepts", instances: "By features" };
const FIRST_HITS = 10;
const narrow = matchMedia("(max-width: 900px)");

export function startExplorer(about) {
  const [similar, explain] = [newest("similar"), newest("explain")];
  const [hits, why] = [byId("hits"), byId("why")];
  let shown = {};

  fill(byId("weighting"), about.weightings.map((value) => make("option", { value }, WEIGHTINGS[value] ?? value)));
  fill(byId("norm"), about.norms.map((value) => make("option", { value }, NORMS[value] ?? value)));
  for (const name of ["measure", "weighting", "norm"]) {
    byId(name).onchange = ({ target }) => (location.hash = address({ [name]: target.value }));
  }
  byId("more").onclick = () => amend({ k: shown.hits.length + 2 * FIRST_HITS });
  narrow.onchange = placeExplanation;
  addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.target.matches(".hit")) return;
    event.preventDefault();
    const buttons = [...hits.querySelectorAll(".hit")];
    const next = buttons[buttons.indexOf(event.target) + step];
    next?.focus();
    next?.click();
  });

  /** Beside the list, or on a narrow screen under the chosen hit. */
  function placeExplanation() {
    const parent = (narrow.matches && hits.querySelector("[aria-pressed=true]")?.parentNode) || byId("aside");
    if (why.parentNode !== parent) parent.append(why);
  }

  function showControls({ measure, measures, query }, { weighting, norm }) {
    const groups = Object.groupBy(measures, (name) => about.measures[name].compares);
    fill(
      byId("measure"),
      Object.entries(groups).map(([compares, names]) =>
        make("optgroup", { label: GROUPS[compares] }, names.map((name) => make("option", {}, name))),
      ),
    );
    byId("measure").value = measure;
    byId("weighting").value = weighting ?? about.weighting;
    byId("norm").value = norm ?? "gav";
    byId("weighting").parentNode.hidden = !about.measures[measure].weighted;
    byId("norm").parentNode.hidden = !about.measures[measure].normed;
    byId("summary").textContent = `${about.measures[measure].summary}.`;
    byId("as-query").onclick = (event) => {
      event.preventDefault();
      location.hash = address({ view: "query", query });
    };
  }

  function showHits(found) {
    // Some measures go beyond 1.
    const full = Math.max(1, found.hits[0]?.score);
    const row = ({ iri, label, id, score }) =>
      make(
        "button.hit",
        { onclick: () => amend({ hit: iri }) },
        make("span.name", {}, make("span.label", {}, label), identifier({ iri, id })),
        make("span.bar", {}, make("span", { style: { width: percent(score / full) } })),
        make("span.score", { title: score }, rounded(score)),
      );
    fill(hits, found.hits.map((hit) => make("li", {}, row(hit))));
    byId("no-hits").hidden = found.hits.length > 0;
    byId("more").hidden = !found.more;
  }

  return async ({ term = about.samples[0].iri, measure, weighting, norm, k = FIRST_HITS, hit }) => {
    const request = { term, measure, weighting, norm, k };
    const key = JSON.stringify([request, about.version]);
    if (key !== shown.key) {
      const before = shown.term?.iri;
      shown.key = null;
      byId("explore").ariaBusy = true;
      try {
        shown = { ...(await similar(request)), key };
      } catch (error) {
        byId("explore").hidden = true;
        throw error;
      } finally {
        byId("explore").ariaBusy = false;
      }
      fill(byId("subject"), subject(shown.term));
      if (shown.term.iri !== before) scrollTo(0, 0);
      showControls(shown, state());
      showHits(shown);
      if (before && shown.term.iri !== before) hits.querySelector(".hit")?.focus({ preventScroll: true });
    }
    document.title = `${shown.term.label} · semsim-rdf`;
    const chosen = shown.hits.find(({ iri }) => iri === hit) ?? shown.hits[0];
    hits.querySelectorAll(".hit").forEach((button, at) => (button.ariaPressed = shown.hits[at] === chosen));
    why.hidden = !chosen;
    placeExplanation();
    if (chosen) fill(why, explanation(await explain({ ...request, measure: shown.measure, hit: chosen.iri }), chosen));
  };
}

function subject({ iri, id, label, kind, definition, links }) {
  const linked = (terms) => chips(terms.map((term) => termLink("chip", term)));
  return [
    make("p.identity", {}, make("span.kind", { "data-kind": kind }, kind), make("code", { title: iri }, id)),
    make("h1", {}, label),
    definition && make("p.definition", {}, definition),
    make("dl", {}, links.map(([heading, terms]) => make("div", {}, make("dt", {}, heading), make("dd", {}, linked(terms))))),
  ];
}
