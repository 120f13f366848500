import {queryPath, request} from '../lib/api.js';
import {h} from '../lib/dom.js';
import {isNumber} from './rows.js';
import {columnsOf, termAt} from './table.js';

/** @import {Term} from '../lib/types.js' */
/** @import {Row} from './rows.js' */

/**
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} text */
const quoted = text => (/[",\r\n;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe, as it does from rsp run.
 * @param {Term | undefined} term
 */
function field(term) {
  if (!term) return '';
  const harmless = isNumber(term) && Number.isFinite(Number(term.value));
  return quoted((term.type === 'bnode' ? '_:' : !harmless && /^(\s*[=+\-@]|[\t\r])/.test(term.value) ? '\'' : '') + term.value);
}

/**
 * @param {string} query
 * @param {Row[]} rows
 */
export function saveTable(query, rows) {
  const columns = columnsOf(rows);
  const lines = [[columns.includes('time') ? 'event time' : 'time', ...columns], ...rows.map(row => [row.time, ...columns.map(name => field(termAt(row, name)))])];
  save(new Blob(lines.map(cells => `${cells.join(',')}\r\n`), {type: 'text/csv'}), `${query}.csv`);
}

/** @param {string} query */
export async function saveAll(query) {
  save(await (await request(`${queryPath(query)}/results?follow=false`)).blob(), `${query}.jsonl`);
}
