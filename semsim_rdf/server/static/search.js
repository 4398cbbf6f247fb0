// The search box: a combobox that suggests as one types.

import { addressOf, byId, fill, identifier, make, newest } from "./common.js";

export function startSearch(about) {
  const [input, list] = [byId("search"), byId("suggestions")];
  const search = newest("search");
  let entries = [];
  let active = 0;
  let pending;

  function activate(place) {
    active = (place + entries.length) % entries.length;
    list.querySelectorAll("[role=option]").forEach((option, at) => (option.ariaSelected = at === active));
    input.setAttribute("aria-activedescendant", `option-${active}`);
    byId(`option-${active}`)?.scrollIntoView({ block: "nearest" });
  }

  function open(shown) {
    list.hidden = !shown;
    input.ariaExpanded = shown;
  }

  function choose(entry) {
    if (!entry) return;
    location.hash = addressOf(entry.iri);
    input.value = "";
    input.blur();
  }

  function option(entry, place, text) {
    return make(
      "li",
      { id: `option-${place}`, role: "option", onclick: () => choose(entry), onpointermove: () => activate(place) },
      make(
        "span.name",
        {},
        marked(entry.label, text),
        entry.synonym && make("small", {}, "also ", marked(entry.synonym, text)),
      ),
      identifier(entry),
      make("span.kind", { "data-kind": entry.kind }, entry.kind),
    );
  }

  async function suggest() {
    const text = input.value.trim();
    let note = "Nothing has such a name.";
    try {
      const found = await search({ text });
      entries = text ? found : about.samples;
    } catch (error) {
      [entries, note] = [[], error.message];
    }
    fill(list, entries.length ? entries.map((it, at) => option(it, at, text)) : make("li.empty", {}, note));
    open(document.activeElement === input);
    activate(0);
  }

  input.oninput = input.onfocus = () => (pending = suggest());
  input.onblur = () => open(false);
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      activate(active + step);
    } else if (event.key === "Escape") {
      input.blur();
    } else if (event.key === "Enter") {
      await pending;
      choose(entries[active]);
    }
  };
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.matches("input, textarea")) {
      event.preventDefault();
      input.focus();
    }
  });
}

/** The label, with what was typed marked in it. */
function marked(label, typed) {
  const words = typed.match(/[\p{L}\p{N}]+/gu)?.sort((a, b) => b.length - a.length);
  if (!words) return label;
  return label.split(new RegExp(`(${words.join("|")})`, "iu")).map((it, at) => (at % 2 ? make("mark", {}, it) : it));
}
