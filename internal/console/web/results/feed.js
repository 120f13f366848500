import {lines, Problem, queryPath, repeat} from '../lib/api.js';
import {rowsOf} from './rows.js';

/** @import {Result} from '../lib/types.js' */
/** @import {Monitor} from '../workspace/monitor.js' */
/** @import {Row, Rows} from './rows.js' */

/** The most results by which a feed may lag before it passes over some. */
const mostBehind = 50_000;

/** Follows a query's results from a little before the newest, and goes on by ID after any break. */
export class Feed {
  /** The results that it has passed over to keep up. */
  skipped = 0;
  /** @type {(rows: Row[]) => void} */
  onrows = () => {};
  onrestart = () => {};
  /** @type {?number} The last ID, or 0 for the oldest that is kept. */
  #after = null;
  #reading = new AbortController();
  #monitor;
  #rows;

  /**
   * @param {Monitor} monitor
   * @param {Rows} rows
   * @param {AbortSignal} signal
   */
  constructor(monitor, rows, signal) {
    this.#monitor = monitor;
    this.#rows = rows;
    signal.addEventListener('abort', () => this.pause());
    let id = monitor.status?.id;
    monitor.addEventListener('change', () => {
      const [old, now] = [id, monitor.status?.id];
      id = now ?? old;
      if (old && now && old !== now) this.#restart();
    }, {signal});
    this.resume();
  }

  get paused() {
    return this.#reading.signal.aborted;
  }

  pause() {
    this.#reading.abort();
  }

  resume() {
    this.#reading = new AbortController();
    repeat(this.#reading.signal, 250, round => this.#read(round), error => {
      if (error instanceof Problem && error.status === 410) this.#after = 0;
    });
  }

  /** The query has been deleted and made anew. */
  #restart() {
    const {paused} = this;
    this.pause();
    [this.#after, this.skipped] = [null, 0];
    this.#rows.replace([]);
    this.onrestart();
    if (!paused) this.resume();
  }

  /**
   * @param {number} after
   * @param {AbortSignal} signal
   * @returns {AsyncGenerator<Result[]>}
   */
  #results(after, signal) {
    return lines(`${queryPath(this.#monitor.name)}/results${after > 0 ? `?after=${after}` : ''}`, signal);
  }

  /**
   * Returns the ID after which there are about as many rows as can be kept.
   * @param {number} newest
   * @param {AbortSignal} signal
   */
  async #start(newest, signal) {
    if (newest === 0) return 0;
    for await (const [last] of this.#results(newest - 1, signal)) {
      if (last) return Math.max(0, newest - Math.ceil(this.#rows.capacity / Math.max(1, rowsOf(last).length)));
    }
    return newest;
  }

  get #behind() {
    return (this.#monitor.status?.results ?? 0) - (this.#after || Infinity);
  }

  /** @param {AbortSignal} signal */
  async #read(signal) {
    const {status} = this.#monitor;
    if (!status) return;
    if (this.#after === null || this.#behind > mostBehind) {
      const start = await this.#start(status.results, signal);
      this.skipped += Math.max(0, start - (this.#after ?? start));
      this.#after = Math.max(start, this.#after ?? 0);
    }
    for await (const results of this.#results(this.#after, signal)) {
      this.onrows(this.#rows.add(results));
      this.#after = results.at(-1)?.id ?? this.#after;
      if (this.#behind > mostBehind) return;
    }
  }
}
