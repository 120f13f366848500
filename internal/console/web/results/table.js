import {h, onResize, patch} from '../lib/dom.js';
import {clock, lastSegment, moment, shorten, wellKnown, withWellKnown} from '../lib/format.js';
import {isNumber} from './rows.js';

/** @import {Term} from '../lib/types.js' */
/** @import {Row, Rows} from './rows.js' */

const rowHeight = 25;
const [mostColumns, mostCharacters] = [40, 300];

/**
 * @param {Term} term
 * @param {Record<string, string>} prefixes
 */
export function spell(term, prefixes) {
  if (term.type === 'uri') return shorten(term.value, prefixes);
  if (term.type === 'bnode') return `_:${term.value}`;
  if (isNumber(term) && /[.e]/i.test(term.value) && Number.isFinite(Number(term.value))) return rounded(Number(term.value));
  return term.value.slice(0, mostCharacters) + (term.value.length > mostCharacters ? '…' : '') + (term['xml:lang'] ? ` @${term['xml:lang']}` : '');
}

/** @param {number} value */
export const rounded = value => String(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(3)));

/**
 * @param {Row} row
 * @param {string} column
 */
export const termAt = ({cells}, column) => (Object.hasOwn(cells, column) ? cells[column] : undefined);

/**
 * @param {Term | undefined} term
 * @param {Record<string, string>} prefixes
 * @param {?number} places Those after the point, if the column has only numbers.
 * @param {string} date One that goes without saying.
 */
function cell(term, prefixes, places, date) {
  if (!term) return h('td');
  const title = term.value.slice(0, 2000) + (term.datatype ? `\n${shorten(term.datatype, wellKnown)}` : '');
  const sameDay = date && term.datatype?.endsWith('#dateTime') && term.value.startsWith(date);
  const text = sameDay ? clock(term.value) : spell(term, prefixes);
  return h('td', {class: places === null ? term.type : 'number', title}, places && /^-?[\d.]+$/.test(text) ? padded(text, places) : text);
}

/** @param {string[]} texts */
const placesOf = texts => Math.max(0, ...texts.map(text => /\.(\d+)Z?$/.exec(text)?.[1].length ?? 0));

/**
 * Fills a fraction up with zeros, so that a column is even.
 * @param {string} text
 * @param {number} places
 */
const padded = (text, places) => (places > 0 ? text.replace(/(?:\.(\d+))?$/, (_, digits = '') => `.${digits.padEnd(places, '0')}`) : text);

/**
 * Returns the columns that some rows have between them.
 * @param {Row[]} rows
 */
export const columnsOf = rows => [...new Set([...new Set(rows.map(row => row.columns.join(' ')))].flatMap(names => names.split(' ')))].filter(Boolean);

/**
 * Puts the newest rows first, and keeps those of one result in their order.
 * @param {Row[]} rows
 */
function newestFirst(rows) {
  /** @type {Row[]} */
  const ordered = [];
  for (let end = rows.length, start = end - 1; end > 0; end = start, start--) {
    while (start > 0 && rows[start - 1].time === rows[start].time) start--;
    for (let i = start; i < end; i++) ordered.push(rows[i]);
  }
  return ordered;
}

/** Shows rows, the newest first. It has elements only for those in view. */
export class RowTable {
  /** @type {(row: Row) => boolean} */
  wanted = () => true;
  /** @type {Row[]} */
  shown = [];
  #table = h('table', {class: 'rows'});
  #space = h('div', {}, this.#table);

  /**
   * @param {Rows} rows
   * @param {() => Record<string, string>} prefixes
   * @param {AbortSignal} signal
   * @param {{advice?: string, brief?: boolean}} options A brief table leaves out the dates.
   */
  constructor(rows, prefixes, signal, options) {
    this.rows = rows;
    this.prefixes = prefixes;
    this.options = options;
    this.advice = h('p', {class: 'empty'}, options.advice);
    this.element = h('div', {class: 'rowtable', tabindex: 0, role: 'region', 'aria-label': 'Table of rows', onscroll: () => this.#draw()}, this.#space, this.advice);
    rows.addEventListener('change', () => this.refresh(), {signal});
    onResize(this.element, signal, () => this.refresh());
  }

  refresh() {
    const top = this.element.scrollTop > 0 ? this.shown[0] : undefined;
    this.shown = newestFirst(this.rows.all().filter(this.wanted));
    this.#space.style.height = `${this.shown.length && (this.shown.length + 1) * rowHeight + 2}px`;
    if (top) this.element.scrollTop += Math.max(0, this.shown.indexOf(top)) * rowHeight; // what the user has scrolled to stays in view
    this.advice.hidden = this.shown.length > 0;
    this.#draw();
  }

  #draw() {
    const first = Math.floor(this.element.scrollTop / rowHeight);
    const rows = this.shown.slice(first, first + Math.ceil(this.element.clientHeight / rowHeight));
    const sample = [...this.shown.slice(0, 200), ...rows];
    const columns = columnsOf(sample).slice(0, mostColumns);
    const several = sample.some(row => row.stream !== sample[0].stream);
    const prefixes = withWellKnown(this.prefixes());
    const {brief} = this.options;
    const numbers = columns.map(name => sample.every(row => !termAt(row, name) || isNumber(termAt(row, name))));
    const places = columns.map((name, i) => (numbers[i] ? Math.min(3, placesOf(rows.flatMap(row => termAt(row, name) ?? []).map(term => spell(term, prefixes)))) : null));
    const timePlaces = placesOf(rows.map(row => row.time));
    this.#table.style.top = `${first * rowHeight}px`;
    this.#table.hidden = rows.length === 0;
    patch(this.#table,
      h('thead', {}, h('tr', {}, h('th', {}, 'time (UTC)'), several && h('th', {}, 'output'),
        ...columns.map((name, i) => h('th', {class: numbers[i] && 'number'}, name)), h('th', {class: 'rest'}))),
      h('tbody', {}, ...rows.map((row, i) => h('tr', {class: row.time !== this.shown[first + i + 1]?.time && 'last'},
        h('td', {class: 'time', title: row.time}, padded((brief ? clock : moment)(row.time), timePlaces)), several && h('td', {}, lastSegment(row.stream)),
        ...columns.map((name, at) => cell(termAt(row, name), prefixes, places[at], brief ? row.time.slice(0, 11) : '')), h('td')))));
  }
}
