/** A counter's readings over the last minute. */
export class Rate {
  /** @type {{at: number, value: number}[]} */
  #readings = [];

  /** @param {number} value */
  add(value) {
    const at = performance.now();
    const last = this.#readings.at(-1);
    if (last && (value < last.value || at - last.at > 30_000)) this.#readings = [];
    this.#readings = [...this.#readings.slice(-60), {at, value}];
    return this;
  }

  /** The mean over ten readings, which evens out the steps of most windows. */
  get perSecond() {
    return this.#until(this.#readings.length - 1, 10);
  }

  get history() {
    return this.#readings.slice(1).map((_, i) => this.#until(i + 1, 5));
  }

  /**
   * @param {number} end
   * @param {number} length
   */
  #until(end, length) {
    const [first, last] = [this.#readings[Math.max(0, end - length)], this.#readings[end]];
    return end > 0 ? (1000 * (last.value - first.value)) / (last.at - first.at) : 0;
  }
}
