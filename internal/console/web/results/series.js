import {instant, isInteger} from '../lib/format.js';
import {isNumber} from './rows.js';

/** @import {Term} from '../lib/types.js' */
/** @import {Row} from './rows.js' */

/** @typedef {{time: number, sum: number, count: number, least: number, most: number}} Bucket */

export const mostSeries = 12;
const mostBuckets = 1000;

/**
 * @param {Map<number, Bucket>} buckets
 * @param {number} grain
 * @param {Bucket} more
 */
function pour(buckets, grain, more) {
  const at = Math.floor(more.time / grain);
  const bucket = buckets.get(at);
  if (!bucket) buckets.set(at, more);
  else Object.assign(bucket, {sum: bucket.sum + more.sum, count: bucket.count + more.count, least: Math.min(bucket.least, more.least), most: Math.max(bucket.most, more.most)});
}

/** One column's numbers over event time, for each key. Its size is bounded: as time goes on, neighbouring points merge. */
export class Series {
  /** @type {Map<string, {key: Term | undefined, buckets: Map<number, Bucket>}>} */
  lines = new Map();
  /** Set if there are more keys than lines. */
  overflows = false;
  /** Set if the times are integers, and not dates. */
  plain = false;
  newest = -Infinity;
  #grain = 1;

  /**
   * @param {string} column
   * @param {string} key Empty for one line.
   * @param {number} span How far back from the newest time it goes.
   */
  constructor(column, key, span) {
    this.column = column;
    this.key = key;
    this.span = span;
  }

  /** @param {Row[]} rows */
  add(rows) {
    for (const {time: written, cells} of rows) {
      const [value, time] = [isNumber(cells[this.column]) ? Number(cells[this.column].value) : NaN, instant(written)];
      if (!Number.isFinite(value + time)) continue;
      const key = this.key ? cells[this.key] : undefined;
      const name = key?.value ?? '';
      if (!this.lines.has(name) && this.lines.size < mostSeries) this.lines.set(name, {key, buckets: new Map()});
      const line = this.lines.get(name);
      [this.overflows, this.plain, this.newest] = [this.overflows || !line, isInteger(written), Math.max(this.newest, time)];
      if (line) pour(line.buckets, this.#grain, {time, sum: value, count: 1, least: value, most: value});
    }
    this.#shrink();
  }

  #shrink() {
    const lines = [...this.lines.values()];
    for (const [name, {buckets}] of this.lines) {
      for (const [at, bucket] of buckets) {
        if (bucket.time >= this.newest - this.span) break;
        buckets.delete(at);
      }
      if (buckets.size === 0) this.lines.delete(name);
    }
    while (lines.some(line => line.buckets.size > mostBuckets)) {
      this.#grain *= 2;
      for (const line of lines) {
        const old = line.buckets;
        line.buckets = new Map();
        for (const bucket of old.values()) pour(line.buckets, this.#grain, bucket);
      }
    }
  }
}
