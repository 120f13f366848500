import {messageOf, toast} from '../lib/dialog.js';
import {button, fill, h, patch} from '../lib/dom.js';
import {count, counted, lastSegment, rate} from '../lib/format.js';
import {panel} from '../lib/parts.js';
import {Rate} from '../lib/rate.js';
import {waitInWords} from '../streams/waits.js';
import {Chart} from './chart.js';
import {saveAll, saveTable} from './download.js';
import {Feed} from './feed.js';
import {isNumber, Rows} from './rows.js';
import {Series} from './series.js';
import {columnsOf, RowTable} from './table.js';

/** @import {Program} from '../program/program.js' */
/** @import {Monitor} from '../workspace/monitor.js' */
/** @import {Row} from './rows.js' */

const keptRows = 10_000;

/** A list to choose from, whose options may come and go. Until the user chooses, it has the one that is offered first. */
class Choice {
  #select = h('select');
  #chosen = false;

  /**
   * @param {string} label
   * @param {() => void} changed
   */
  constructor(label, changed) {
    this.element = h('label', {class: 'choice'}, label, this.#select);
    this.#select.addEventListener('change', () => {
      this.#chosen = true;
      changed();
    });
  }

  get value() {
    return this.#select.value;
  }

  /** @param {[value: string, label: string][]} options */
  offer(options) {
    const {value} = this;
    patch(this.#select, ...options.map(([key, label]) => h('option', {value: key}, label)));
    const wanted = this.#chosen && options.some(([key]) => key === value) ? value : options[0]?.[0] ?? '';
    if (this.value !== wanted) this.#select.value = wanted;
  }
}

/**
 * Returns the columns that have numbers, and those that could be keys, with the likeliest first.
 * @param {Row[]} rows
 */
function chartable(rows) {
  const columns = columnsOf(rows);
  const numbers = columns.filter(name => rows.some(row => isNumber(row.cells[name])));
  const variety = new Map(columns.map(name => [name, new Set(rows.map(row => row.cells[name]?.value)).size]));
  const likely = columns.filter(name => !numbers.includes(name) && rows.some(({cells}) => cells[name]?.type !== 'bnode' && !cells[name]?.datatype?.endsWith('#dateTime')));
  const repeats = likely.filter(name => (variety.get(name) ?? 0) > 1 && ((variety.get(name) ?? 0) < rows.length || rows.length < 13));
  return {numbers, keys: [...new Set([...repeats, '', ...columns])]};
}

/**
 * @param {Monitor} monitor
 * @param {Program} program
 * @param {AbortSignal} signal
 */
export function resultsView(monitor, program, signal) {
  const rows = new Rows(keptRows);
  const feed = new Feed(monitor, rows, signal);
  const chart = new Chart(() => program.prefixes, signal);
  const table = new RowTable(rows, () => program.prefixes, signal, {});
  const [output, value, key, span] = ['Output', 'Value', 'By', 'Last'].map(label => new Choice(label, refresh));
  const filter = h('input', {type: 'search', placeholder: 'Filter rows', 'aria-label': 'Filter rows', oninput: refresh});
  const [tally, pause, speed] = [h('span', {class: 'note tally'}), h('span'), new Rate()];
  const chartPanel = panel('Chart', [value.element, key.element, span.element], chart.element);
  /** @type {Map<string, number>} The rows so far of each output. */
  const outputs = new Map();
  let drawn = '';

  table.wanted = row => {
    const sought = filter.value.toLowerCase();
    return row.stream === output.value && (!sought || Object.values(row.cells).some(term => term.value.toLowerCase().includes(sought)));
  };
  feed.onrows = added => {
    for (const {stream} of added) outputs.set(stream, (outputs.get(stream) ?? 0) + 1);
    chart.series?.add(added.filter(table.wanted));
  };
  feed.onrestart = () => {
    outputs.clear();
    drawn = '';
  };
  span.offer([['Infinity', 'all'], ['60000', 'minute'], ['300000', '5 minutes'], ['3600000', 'hour'], ['86400000', 'day']]);

  function draw() {
    const before = output.value;
    output.offer([...outputs].sort((a, b) => (a[0] === before ? -1 : b[0] === before ? 1 : b[1] - a[1])).map(([name]) => [name, lastSegment(name) || 'unnamed']));
    output.element.hidden = outputs.size < 2;
    if (before !== output.value) table.refresh();
    const {numbers, keys} = chartable(table.shown.slice(0, 300));
    if (numbers.length > 0 && !(drawn && numbers.includes(value.value) && keys.length > 1 && table.shown.length > 300)) {
      value.offer(numbers.map(name => [name, name]));
      key.offer(keys.map(name => [name, name || 'nothing']));
    }
    chartPanel.hidden = !value.value || (numbers.length === 0 && table.shown.length > 0);
    const wanted = JSON.stringify([output.value, value.value, key.value, span.value, filter.value]);
    if (wanted !== drawn || rows.total === 0) {
      [drawn, chart.series] = [value.value && wanted, new Series(value.value, key.value, Number(span.value))];
      chart.series.add(rows.all().filter(table.wanted));
    }
    span.element.hidden = Boolean(chart.series?.plain); // whose unit is not known
    chart.draw();
    describe();
  }

  function describe() {
    const {status} = monitor;
    const shown = table.shown.length < rows.total ? `showing ${count(table.shown.length)}` : '';
    fill(tally, [counted(rows.total, 'row'), feed.paused ? 'paused' : rate(speed.perSecond), shown, feed.skipped > 0 && `${counted(feed.skipped, 'result')} passed over to keep up`].filter(Boolean).join(' · '));
    patch(pause, button(feed.paused ? 'Resume' : 'Pause', togglePause, {icon: feed.paused ? 'play' : 'pause'}));
    if (rows.total > 0) patch(table.advice, 'No row has that text.');
    else patch(table.advice, 'No results yet. ', ...(status?.waits_for.slice(0, 1).flatMap(wait => ['The query ', ...waitInWords(wait, status)]) ?? []));
  }

  function refresh() {
    table.refresh();
    draw();
  }

  function togglePause() {
    if (feed.paused) feed.resume();
    else feed.pause();
    describe();
  }

  rows.addEventListener('change', draw, {signal});
  monitor.addEventListener('change', () => {
    if (rows.total > 0) speed.add(rows.total);
    describe();
  }, {signal});
  draw();
  return h('div', {class: 'results'},
    h('div', {class: 'toolbar'}, pause, output.element, filter, tally,
      button('Table as CSV', () => saveTable(monitor.name, rows.all().filter(table.wanted)), {icon: 'download'}),
      button('All as JSON lines', () => saveAll(monitor.name).catch(error => toast(messageOf(error), 'bad')), {icon: 'download'})),
    chartPanel, h('section', {class: 'panel', 'aria-label': 'Table'}, table.element));
}
