// Small helpers for building the page. Text only ever enters it as text nodes.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const leaf = (keyword) => keyword.split("|").at(-1);

export const spelled = (keyword) => keyword.replaceAll("|", " › ");

export function keywordLabel(keyword) {
  const branch = spelled(keyword.slice(0, keyword.lastIndexOf("|") + 1));
  return el(
    "span",
    { className: "keyword", title: spelled(keyword) },
    branch && el("span", { className: "branch" }, branch),
    el("bdi", {}, leaf(keyword)),
  );
}

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
export const day = (time) => DAY.format(new Date(time));
export const moment = (time) => MOMENT.format(new Date(time));
