// The owner's keyword tree, for completion.

import { api, coalesced } from "./api.js";
import { leaf } from "./dom.js";
import { afterTheGrid, emit, on, state } from "./state.js";

const MATCHES = 8;
let entries = new Map(); // by keyword, the most used first

const fold = (text) => text.normalize("NFC").toLowerCase();
const loose = (text) => fold(text).normalize("NFD").replace(/\p{M}/gu, "");
const entry = (keyword, photos) => ({ keyword, photos, path: loose(keyword), name: loose(leaf(keyword)) });

/** What was typed as a keyword: levels may be divided by "|", ">" or "›". */
export const parse = (text) => text.split(/[|>›]/).map((level) => level.trim()).filter(Boolean).join("|");

/** The owner's keyword of that path or that leaf, whatever its case. */
export function known(keyword) {
  const [keywords, wanted] = [[...entries.keys()], fold(keyword)];
  return keywords.find((other) => fold(other) === wanted) ?? keywords.find((other) => fold(other).endsWith(`|${wanted}`));
}

/** The best completions: the leaf itself, leaves that start so, words and levels that start so, then the rest. */
export function complete(text) {
  const typed = loose(parse(text));
  const ranks = [[], [], [], []];
  for (const candidate of entries.values()) {
    const { name, path } = candidate;
    const at = path.indexOf(typed);
    if (at < 0) continue;
    ranks[name === typed || path === typed ? 0 : name.startsWith(typed) ? 1 : !at || /[ |-]/.test(path[at - 1]) ? 2 : 3].push(candidate);
  }
  return ranks.flatMap((found, rank) => found.slice(0, MATCHES).map((match) => ({ ...match, inside: rank === 3 }))).slice(0, MATCHES);
}

export const mostUsed = (limit) => [...entries.values()].filter(({ photos }) => photos).slice(0, limit);

export const loadVocabulary = coalesced(async () => {
  entries = new Map((await api("keywords")).map(([keyword, photos]) => [keyword, entry(keyword, photos)]));
  emit("vocabulary");
});

on("status", (before) => before.catalog === state.status.catalog || !state.status.catalog || afterTheGrid(loadVocabulary));
on("decided", (changes = []) => {
  for (const { keyword, verdict, photos } of changes) {
    if (verdict === "accepted" && !entries.has(keyword)) entries.set(keyword, entry(keyword, photos.length));
    else if (verdict === null && entries.get(keyword)?.photos <= photos.length) loadVocabulary();
  }
});
