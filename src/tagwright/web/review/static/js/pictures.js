// Loads pictures a few at a time. A browser opens six connections to a server, and a key press must find one free.

import { el } from "./dom.js";

const AT_ONCE = 3;
const waiting = new Map(); // image → address, in the order asked
let loading = 0;

export const pictureUrl = (photo, size = "small") => `pictures/${size}/${photo}`;

/** Gives the image its picture in turn, unless it has left the page by then. */
export function loadPicture(image, photo) {
  waiting.set(image, pictureUrl(photo));
  queueMicrotask(next);
}

function next() {
  for (const [image, address] of waiting) {
    if (loading >= AT_ONCE) return;
    waiting.delete(image);
    if (!image.isConnected) continue;
    loading++;
    image.onload = image.onerror = ({ type }) => {
      image.dataset.state = type;
      loading--;
      next();
    };
    image.src = address;
  }
}

export function thumbnail({ photo, id = "" }) {
  const image = el("img", { alt: id, title: id });
  loadPicture(image, photo);
  return image;
}
