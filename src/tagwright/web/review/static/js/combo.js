// A text field that completes from the owner's keywords.

import { count, el, keywordLabel } from "./dom.js";
import { complete, known, parse } from "./vocabulary.js";

/**
 * `pick` gets the chosen keywords, or none if the field is empty. With `coins` a new keyword can be made;
 * with `several`, commas divide keywords.
 */
export function combo(input, { pick, coins = false, several = false }) {
  const list = el("ul", { id: `${input.id}-options`, role: "listbox", ariaLabel: "Completions", hidden: true });
  let options = []; // { keyword, note, before: the keywords typed ahead of it }
  let active = 0;
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", ariaExpanded: false, autocomplete: "off", spellcheck: false, autocapitalize: "off" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);

  function suggest() {
    // A keyword of the owner's that holds a comma is completed whole.
    const divides = several && !complete(input.value).length;
    const typed = (divides ? input.value.split(",") : [input.value]).map(parse).filter(Boolean);
    const last = typed.pop();
    const before = typed.map((keyword) => known(keyword) ?? keyword);
    const matches = last ? complete(last) : [];
    options = matches.map(({ keyword, photos }) => ({ keyword, before, note: photos ? count(photos, "photo") : "" }));
    const own = last && known(last);
    if (last && coins && !own) options.push({ keyword: last, before, note: "new keyword" });
    // "art" is more likely a new keyword than the middle of "party".
    const likely = own ? options.findIndex(({ keyword }) => keyword === own) : coins && matches[0]?.inside ? options.length - 1 : 0;
    active = Math.max(0, likely);
    draw();
  }

  function draw() {
    list.replaceChildren(
      ...options.map(({ keyword, note }, index) => {
        const properties = { id: `${list.id}-${index}`, role: "option", ariaSelected: index === active, onclick: () => take(index) };
        return el("li", properties, keywordLabel(keyword), el("small", {}, note));
      }),
    );
    list.hidden = !options.length;
    input.ariaExpanded = !list.hidden;
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function close() {
    options = [];
    draw();
  }

  function take(index) {
    const option = options[index];
    close();
    pick(option ? [...option.before, option.keyword] : [parse(input.value)].filter(Boolean));
  }

  input.addEventListener("input", suggest);
  input.addEventListener("blur", close);
  list.onmousedown = (event) => event.preventDefault(); // the field keeps the focus
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Enter") take(active);
    else if (step && options.length) {
      active = (active + step + options.length) % options.length;
      draw();
    } else if (event.key === "Tab" && !event.shiftKey && options.length && input.value !== fullText(options[active])) {
      input.value = fullText(options[active]);
      suggest();
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
}

const fullText = ({ before, keyword }) => [...before, keyword].join(", ");
