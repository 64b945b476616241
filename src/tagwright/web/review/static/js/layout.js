// Where each tile goes. A shoot starts a new row, unless all of it fits in what is left of the last one.

const MARGIN = 14;
const GAP = 8;
const HEADING = 34;
const CAPTION = 28;

export class Layout {
  constructor(shoots, width, wanted) {
    const inner = width - 2 * MARGIN + GAP;
    const columns = Math.max(1, Math.round(inner / (wanted + GAP)));
    this.pitch = inner / columns;
    this.tileHeight = Math.round((this.pitch - GAP) * 0.72) + CAPTION;
    this.rows = []; // { top, start, count, shoots: those that begin in it }
    let bottom = -GAP;
    for (const shoot of shoots) {
      const last = this.rows.at(-1);
      if (last?.shoots.length && last.count + shoot.count <= columns) {
        last.count += shoot.count;
        last.shoots.push(shoot);
        continue;
      }
      for (let done = 0; done < shoot.count; done += columns) {
        const top = bottom + GAP + (done ? 0 : HEADING);
        const count = Math.min(columns, shoot.count - done);
        this.rows.push({ top, start: shoot.start + done, count, shoots: done ? [] : [shoot] });
        bottom = top + this.tileHeight;
      }
    }
    this.columns = columns;
    this.height = bottom + MARGIN;
  }

  /** The index of the last row whose `field` is at most `value`. */
  rowBy(field, value) {
    let [low, high] = [0, this.rows.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.rows[middle][field] <= value) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  rowsBetween(top, bottom) {
    return this.rows.slice(this.rowBy("top", top), this.rowBy("top", bottom) + 1);
  }

  tileBox(row, position) {
    const left = MARGIN + (position - row.start) * this.pitch;
    return { left, top: row.top, width: this.pitch - GAP, height: this.tileHeight };
  }

  headingBox(row, shoot) {
    const columns = shoot === row.shoots.at(-1) ? this.columns - (shoot.start - row.start) : shoot.count;
    return { ...this.tileBox(row, shoot.start), top: row.top - HEADING, width: columns * this.pitch - GAP, height: HEADING };
  }

  /** The top and bottom of what must be in sight to see this position. */
  span(position) {
    const row = this.rows[this.rowBy("start", position)];
    return [row.top - (row.shoots.length ? HEADING : GAP), row.top + this.tileHeight + GAP];
  }

  /** The position `step` rows below this one. */
  below(position, step) {
    const at = this.rowBy("start", position);
    const row = this.rows[at + step];
    return row ? row.start + Math.min(position - this.rows[at].start, row.count - 1) : position;
  }
}
