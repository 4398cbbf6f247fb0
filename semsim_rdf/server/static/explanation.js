// Why two terms have their score.

import { chips, make, percent, rounded, termLink } from "./common.js";

// `avg` on two large sets has tens of thousands.
const MOST_PAIRS = 200;

export function explanation({ x_label, y_label, score, parts, ancestor, ways }, hit) {
  const same = parts.filter(({ x, y }) => x && x === y);
  const related = parts.filter(({ x, y }) => x && y && x !== y);
  const segment = (name, shared) => make(name, { style: { width: percent(total(shared) / Math.max(1, score)) } });
  return [
    make("header", {}, make("h2", {}, "Why it matches"), termLink("onward", { ...hit, label: "Explore this one" })),
    make(
      "div.verdict",
      {},
      make("strong.x", {}, x_label),
      make("output", { title: score }, rounded(score)),
      make("strong.y", {}, y_label),
    ),
    make("div.shares", {}, segment("span", same), segment("span.related", related)),
    ways
      ? tree(ancestor, ways)
      : [
          group("div.group", "In both", same, chips(same.map((part) => chip(part, "x")))),
          group("div.group.related", "Related, by a common ancestor", related, pairs(related)),
          same.length + related.length < parts.length &&
            make("div.rest", {}, unmatched(parts, "x", "y"), unmatched(parts, "y", "x")),
        ],
  ];
}

const total = (parts) => parts.reduce((sum, { share }) => sum + share, 0);
const shareOf = (parts, title) => make("span.share", { title }, `+${rounded(total(parts))}`);
const named = (part, side) => [part.property && make("small", {}, part.property), part[`${side}_label`]];
const chip = (part, side) => make("span.chip", { title: part[side] }, named(part, side));

function group(name, heading, parts, content) {
  return parts.length > 0 && make(name, {}, make("h3.eyebrow", {}, heading, shareOf(parts, "Share of the score")), content);
}

function pairs(related) {
  const row = (part) =>
    make(
      "li",
      {},
      make("span.x", { title: part.x }, named(part, "x")),
      make("span.link", {}, make("span.ancestor", { title: part.ancestor }, part.ancestor_label)),
      make("span.y", { title: part.y }, part.y_label),
      shareOf([part], `Share of the score. The pair's similarity is ${rounded(part.similarity)}.`),
    );
  return [
    make("ul.pairs", {}, related.slice(0, MOST_PAIRS).map(row)),
    related.length > MOST_PAIRS && make("p.empty", {}, `And ${related.length - MOST_PAIRS} with smaller shares.`),
  ];
}

function unmatched(parts, side, other) {
  const alone = parts.filter((part) => !part[other]).map((part) => chip(part, side));
  return make(`div.${side}`, {}, alone.length > 0 && [make("h3.eyebrow", {}, "Unmatched"), chips(alone)]);
}

/** Two concepts, each at the end of its way down from their common ancestor. */
function tree(ancestor, [toX, toY]) {
  const way = (name, terms) => make(name, {}, terms.map((term) => make("li", {}, termLink("node", term))));
  return make(
    "div.tree",
    {},
    make("p.eyebrow", {}, "Common ancestor"),
    make("p", {}, termLink("node", ancestor)),
    way("ol.x", toX),
    way("ol.y", toY),
  );
}
