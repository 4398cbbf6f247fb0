// Elements, requests, and the state, which lives in the URL's fragment.

export const byId = (id) => document.getElementById(id);

/** An element, from "tag.class". Strings become text nodes: nothing on this page is parsed as HTML. */
export function make(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element[key] = value;
    else if (key === "style") Object.assign(element.style, value);
    else if (value != null) element.setAttribute(key, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

export function tell(element, message) {
  element.textContent = message ?? "";
  element.hidden = !message;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const rounded = (score) => (score > 0 && score < 0.0005 ? score.toExponential(0) : score.toFixed(3));
export const percent = (share) => `${100 * share}%`;

const encoded = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));

export async function post(path, values, options = {}) {
  let response;
  try {
    response = await fetch(path, { method: "POST", body: encoded(values), ...options });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is it still running?");
  }
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

export const api = async (name, values = {}) => (await post(`api/${name}`, values)).json();

/** Like `api`, but a call that a later one has overtaken never returns. */
export function newest(name) {
  let last;
  return (values) => {
    const call = (last = api(name, values));
    return new Promise((resolve, reject) =>
      call.then(
        (answer) => call === last && resolve(answer),
        (error) => call === last && reject(error),
      ),
    );
  };
}

export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const address = (changes) => `#${encoded({ ...state(), ...changes })}`;
export const addressOf = (term) => address({ view: null, query: null, term, hit: null, k: null });

/** Change the state without a step in the history. */
export function amend(changes) {
  location.replace(address(changes));
}

/** A CURIE, or the end of an IRI that has none. */
export const identifier = ({ iri, id }) => make("code", { title: iri }, id.replace(/^\w+:\/\/.*([/#].)/, "…$1"));

/** A link that makes the term the subject, if it can be one. */
export function termLink(name, { iri, label, kind }) {
  // The address is made anew on use, as the measure may have changed since.
  const refresh = ({ currentTarget }) => (currentTarget.href = addressOf(iri));
  return kind
    ? make(`a.${name}`, { href: addressOf(iri), title: iri, onfocus: refresh, onpointerdown: refresh }, label)
    : make(`span.${name}`, { title: iri }, label);
}

const FIRST_CHIPS = 12;

/** The first few of the elements, and a button for the rest. */
export function chips(all) {
  if (all.length <= FIRST_CHIPS + 1) return make("div.chips", {}, all);
  const showAll = () => {
    fill(list, all);
    all[FIRST_CHIPS].focus();
  };
  const more = make("button.chip", { onclick: showAll }, `+${all.length - FIRST_CHIPS} more`);
  const list = make("div.chips", {}, all.slice(0, FIRST_CHIPS), more);
  return list;
}
