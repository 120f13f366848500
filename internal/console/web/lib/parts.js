// The small parts that pages have in common.

import {queryPath, streamPath} from './api.js';
import {h, svg} from './dom.js';
import {lastSegment} from './format.js';

/** @import {Child} from './dom.js' */

/** @param {string} state */
export const pill = state => h('span', {class: `pill ${state}`}, state);

/** @param {string} name */
export const queryLink = name => h('a', {href: `#/${queryPath(name)}`}, name);

/** @param {string} name */
export const streamLink = name => h('a', {href: `#/${streamPath(name)}`, title: name}, lastSegment(name));

/** @param {Child[]} items */
export const listed = items => (items.length > 0 ? items.flatMap((item, i) => [i > 0 && ', ', item]) : ['–']);

/** @param {number[]} values */
export function sparkline(values) {
  const most = Math.max(...values, 1e-9);
  const points = values.map((value, i) => `${(100 * i) / Math.max(values.length - 1, 1)},${(22 - (18 * value) / most).toFixed(1)}`).join(' ');
  return svg('svg', {class: 'sparkline', viewBox: '0 0 100 24', preserveAspectRatio: 'none', 'aria-hidden': 'true'},
    values.length > 1 && svg('polygon', {points: `0,24 ${points} 100,24`}), svg('polyline', {points}));
}

/**
 * @param {string} label
 * @param {string} value
 * @param {Child} note
 * @param {string} tone
 */
export function tile(label, value, note, tone = '') {
  return h('div', {class: `tile ${tone}`}, h('span', {class: 'label'}, label), h('strong', {}, value), h('span', {class: 'note'}, note));
}

/**
 * @param {string} title
 * @param {Child[]} tools
 * @param {Child[]} content
 */
export function panel(title, tools, ...content) {
  return h('section', {class: 'panel', 'aria-label': title}, h('header', {}, h('h2', {}, title), ...tools), ...content);
}

/**
 * @param {string} title
 * @param {Child[]} advice What to do next.
 */
export const empty = (title, ...advice) => h('div', {class: 'empty'}, h('h3', {}, title), ...advice.map(part => (typeof part === 'string' ? h('p', {}, part) : part)));

/**
 * @param {string[]} headings One that starts with > is over numbers.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const looks = headings.map(heading => ({class: heading.startsWith('>') && 'number'}));
  return h('div', {class: 'scroller'}, h('table', {class: 'list'},
    h('thead', {}, h('tr', {}, ...headings.map((heading, i) => h('th', looks[i], heading.replace('>', ''))))),
    h('tbody', {}, ...rows.map(cells => h('tr', {}, ...cells.map((cell, i) => h('td', looks[i], cell)))))));
}

/** @param {[string, Child][]} pairs */
export const facts = pairs => h('dl', {class: 'facts'}, ...pairs.flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));
