import {numberTicks, roundStep, timeTicks} from '../lib/axis.js';
import {h, onResize, patch, svg} from '../lib/dom.js';
import {moment, withWellKnown} from '../lib/format.js';
import {mostSeries} from './series.js';
import {rounded, spell} from './table.js';

/** @import {Bucket, Series} from './series.js' */

/** @typedef {{label: string, colour: string, points: Bucket[]}} Line */

/** @param {Bucket} bucket */
const mean = bucket => bucket.sum / bucket.count;

/** Draws a line for each key. Where points have merged, that is their mean, in a band from the least to the most. */
export class Chart {
  /** @type {?Series} */
  series = null;
  /** @type {Set<string>} */
  #hidden = new Set();
  /** @type {?number} */
  #pointer = null;
  #picture = svg('svg', {role: 'img', 'aria-label': 'Chart of the results over event time'});
  #tip = h('div', {class: 'tip', hidden: true});
  #plot = h('div', {class: 'plot'}, this.#picture, this.#tip);
  #legend = h('div', {class: 'legend'});
  element = h('div', {class: 'chart'}, this.#plot, this.#legend);

  /**
   * @param {() => Record<string, string>} prefixes
   * @param {AbortSignal} signal
   */
  constructor(prefixes, signal) {
    this.prefixes = prefixes;
    onResize(this.#plot, signal, () => this.draw());
    for (const type of /** @type {const} */ (['pointermove', 'pointerleave'])) {
      this.#plot.addEventListener(type, event => {
        this.#pointer = type === 'pointermove' ? event.clientX - this.#plot.getBoundingClientRect().left : null;
        this.draw();
      });
    }
  }

  draw() {
    const {series} = this;
    const prefixes = withWellKnown(this.prefixes());
    const all = [...series?.lines.values() ?? []].map(({key, buckets}, i) => ({
      label: key ? spell(key, prefixes) : series?.column ?? '', colour: `series${i}`, points: [...buckets.values()].sort((a, b) => a.time - b.time),
    }));
    patch(this.#legend, ...all.map(line => this.#entry(line)), series?.overflows && h('span', {class: 'note'}, `Only the first ${mostSeries} keys are drawn. Filter to see others.`));
    const lines = all.filter(line => !this.#hidden.has(line.label));
    if (lines.length > 0) this.#plotLines(lines);
    else patch(this.#picture);
  }

  /** @param {Line} line */
  #entry({label, colour, points}) {
    const onclick = () => {
      if (!this.#hidden.delete(label)) this.#hidden.add(label);
      this.draw();
    };
    return h('button', {type: 'button', class: colour, 'data-key': label, 'aria-pressed': String(!this.#hidden.has(label)), onclick}, label, h('b', {}, rounded(mean(points[points.length - 1]))));
  }

  /** @param {Line[]} lines */
  #plotLines(lines) {
    const {clientWidth: width, clientHeight: height} = this.#plot;
    const points = lines.flatMap(line => line.points);
    let [first, last] = [Math.min(...points.map(p => p.time)), Math.max(...points.map(p => p.time))];
    if (first === last) [first, last] = [first - 1000, last + 1000];
    const [least, most] = [Math.min(...points.map(p => p.least)), Math.max(...points.map(p => p.most))];
    const step = roundStep((most - least || Math.abs(most) || 1) / Math.max(2, Math.floor(height / 40)));
    const [low, high] = [Math.floor(least / step) * step, (Math.floor(most / step) + 1) * step];
    const up = numberTicks(low - step / 2, high + step / 2, step);
    const margin = {left: 24 + 7 * Math.max(4, ...up.map(tick => tick.label.length)), right: 16, top: 12, bottom: 24};
    const [right, bottom] = [width - margin.right, height - margin.bottom];
    /** @param {number} time */
    const x = time => Number((margin.left + ((time - first) / (last - first)) * (right - margin.left)).toFixed(1));
    /** @param {number} value */
    const y = value => Number((bottom - ((value - low) / (high - low)) * (bottom - margin.top)).toFixed(1));
    const across = this.series?.plain ? numberTicks(first, last, roundStep(Math.max(1, ((last - first) * 130) / width))) : timeTicks(first, last, width / 110);
    const pointed = this.#pointer === null ? null : first + ((this.#pointer - margin.left) / (right - margin.left)) * (last - first);
    const near = pointed === null ? [] : lines.map(line => ({...line, point: line.points.reduce((a, b) => (Math.abs(b.time - pointed) < Math.abs(a.time - pointed) ? b : a))}));
    patch(this.#picture,
      svg('g', {class: 'axis'},
        ...up.flatMap(({at, label}) => [svg('path', {d: `M${margin.left},${y(at)}H${right}`}), svg('text', {x: margin.left - 8, y: y(at) + 4, 'text-anchor': 'end'}, label)]),
        ...across.flatMap(({at, label}) => [svg('path', {d: `M${x(at)},${margin.top}V${bottom}`}), x(at) < width - 28 && svg('text', {x: x(at), y: height - 6, 'text-anchor': 'middle'}, label)])),
      ...lines.map(({colour, points: own}) => svg('g', {class: colour},
        svg('polygon', {points: own.some(p => p.count > 1) && [...own.map(p => `${x(p.time)},${y(p.most)}`), ...own.toReversed().map(p => `${x(p.time)},${y(p.least)}`)].join(' ')}),
        svg('polyline', {points: own.map(p => `${x(p.time)},${y(mean(p))}`).join(' ')}),
        ...(own.length <= 40 ? own : []).map(p => svg('circle', {cx: x(p.time), cy: y(mean(p)), r: 2.5})))),
      ...near.map(({colour, point}) => svg('g', {class: colour}, svg('circle', {cx: x(point.time), cy: y(mean(point)), r: 4}))));
    this.#showTip(near, pointed ?? 0, width);
  }

  /**
   * @param {(Line & {point: Bucket})[]} near
   * @param {number} pointed
   * @param {number} width
   */
  #showTip(near, pointed, width) {
    this.#tip.hidden = this.#pointer === null;
    if (this.#pointer === null) return;
    const [time] = near.map(({point}) => point.time).sort((a, b) => Math.abs(a - pointed) - Math.abs(b - pointed));
    patch(this.#tip, h('strong', {}, this.series?.plain ? time : moment(new Date(time).toISOString())),
      ...near.toSorted((a, b) => mean(b.point) - mean(a.point)).map(({label, colour, point}) => h('div', {class: colour}, label, h('b', {}, rounded(mean(point))))));
    this.#tip.style.left = `${this.#pointer + (this.#pointer > width / 2 ? -16 - this.#tip.offsetWidth : 16)}px`;
  }
}
