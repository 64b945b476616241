// Talking to the server. Addresses are relative, so each carries the token in the page's own.

const STOPPED = "tagwright has stopped. Your decisions are stored; run “tagwright review” again to carry on.";

/** The server refused or is gone. The message is for the user, and the page is not at fault. */
export class ServerError extends Error {}

const YIELD_MS = 100;
const URGENT = ["view", "decisions", "suggestions"];
let urgent;

/** The server does one thing at a time, so what the user waits for goes first, and the rest yields a moment. */
export async function api(path, body) {
  if (!URGENT.includes(path)) {
    await null; // an urgent request of the same event may follow
    await urgent;
    return send(path, body);
  }
  const answer = send(path, body);
  urgent = Promise.race([answer.catch(() => {}), new Promise((resolve) => setTimeout(resolve, YIELD_MS))]);
  return answer;
}

async function send(path, body) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => null);
  if (!response || response.status === 403) throw new ServerError(STOPPED);
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new ServerError(detail ?? "That did not work. The terminal in which tagwright runs says why.");
}

/** Makes a refresh that never overlaps itself: calls made while it runs become one more run. */
export function coalesced(refresh) {
  let running = null;
  let again = false;
  const run = async () => {
    try {
      do {
        again = false;
        await refresh(() => again);
      } while (again);
    } finally {
      running = null;
    }
  };
  return () => {
    again = true;
    return (running ??= run());
  };
}
