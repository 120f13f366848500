// The panel that looks into what is selected: an arrow, a window or a stream. With nothing selected it has the results.

import {allLines, lines, queryPath, repeat, sleep, streamPath} from '../lib/api.js';
import {messageOf} from '../lib/dialog.js';
import {button, fill, h} from '../lib/dom.js';
import {counted} from '../lib/format.js';
import {nodeOf} from '../program/graph.js';
import {kinds} from '../program/kinds.js';
import {Feed} from '../results/feed.js';
import {Rows} from '../results/rows.js';
import {RowTable} from '../results/table.js';

/** @import {Result} from '../lib/types.js' */
/** @import {Program} from '../program/program.js' */
/** @import {Monitor} from './monitor.js' */

/**
 * @typedef {object} Sight
 * @property {string} key It changes with what is to be looked at.
 * @property {string} title
 * @property {string} [advice] For when there are no rows.
 * @property {(rows: Rows, signal: AbortSignal, say: (note: string) => void) => void} [watch]
 */

/** A query that has read more than this is run again only when the user asks. */
const smallHistory = 200_000;
const recalled = 500;

/**
 * Shows the answer to a request again and again, and leaves the server idle for most of the time.
 * @param {string} path
 * @param {number} limit
 * @param {() => unknown} version It changes when the answer may have.
 * @returns {NonNullable<Sight['watch']>}
 */
const polling = (path, limit, version) => (rows, signal, say) => {
  /** @type {unknown} */
  let shown = {};
  repeat(signal, 500, async round => {
    const [began, now] = [performance.now(), version()];
    if (now === shown) return;
    /** @type {Result[]} */
    const newest = await allLines(`${path}limit=${limit}`, round);
    rows.replace(newest);
    shown = now;
    say(newest.length === limit ? `only the newest ${limit}` : '');
    await sleep(5 * (performance.now() - began));
  }, error => say(messageOf(error)));
};

/**
 * Shows rows as they pass. Until one does, it shows the last that did.
 * @param {string} path
 * @param {Monitor} monitor
 * @param {HTMLElement} tools
 * @returns {NonNullable<Sight['watch']>}
 */
const tapping = (path, monitor, tools) => (rows, signal, say) => {
  let live = false;
  const recall = async () => {
    fill(tools);
    /** @type {Result[]} */
    const earlier = await allLines(`${path}&follow=false&limit=${recalled}`, signal).catch(error => (signal.aborted || say(messageOf(error)), []));
    if (live || earlier.length === 0) return;
    rows.replace(earlier);
    say(earlier.length === 1 && rows.length >= recalled ? 'the first of the last result' : 'the last that passed');
  };
  repeat(signal, 500, async round => {
    for await (const passed of /** @type {AsyncGenerator<Result[]>} */ (lines(path, round))) {
      if (passed.length === 0) continue;
      live = true;
      fill(tools);
      rows.add(passed);
      say('live; a sample above 800 a second');
    }
  }, error => say(messageOf(error)));
  sleep(400).then(() => {
    if (live || signal.aborted) return;
    if (monitor.status?.inputs.every(input => input.read + input.lag < smallHistory)) recall();
    else fill(tools, button('Show earlier rows', recall, {look: 'quiet'}));
  });
};

/**
 * @param {Program} program
 * @param {Monitor} monitor
 * @param {HTMLElement} tools
 * @returns {Sight}
 */
function sightOf({graph, selected, selection}, monitor, tools) {
  const {status, name} = monitor;
  const port = selection?.input === undefined ? null : selected?.inputs[selection.input];
  const node = port ? nodeOf(graph, port.node) : selected;
  if (node?.kind === 'stream') {
    const [{stream}] = node.outputs;
    const watch = stream ? polling(`${streamPath(stream)}/latest?`, 200, () => Math.floor(performance.now() / 1000)) : undefined;
    return {key: stream, title: 'Newest in the stream', advice: 'Drop a file on the page to post it.', watch};
  }
  if (!status) return {key: '', title: 'Rows', advice: 'Once the query runs, its results appear here. Click an arrow to see the rows that pass along it, or a window to see what it holds.'};
  if (!node) return {key: 'results', title: 'Results', advice: 'There are none yet. Click an arrow to see how far rows get.', watch: (rows, signal) => new Feed(monitor, rows, signal)};
  const {title} = kinds[node.kind];
  if (!node.running) return {key: 'new', title: 'Rows', advice: 'Run the changes to look into this.'};
  const at = `at=${node.running.line}:${node.running.column}`;
  if (node.kind === 'query_window') {
    const version = () => JSON.stringify({...monitor.window(node), waiting: 0});
    return {key: `${status.generation} ${at}`, title: 'Elements in the window', advice: 'It was empty when it was last evaluated.', watch: polling(`${queryPath(name)}/window?${at}&`, 500, version)};
  }
  const path = `${queryPath(name)}/rows?${at}&output=${port?.output ?? 0}`;
  return {key: `${status.generation} ${path}`, title: `Out of ${title}`, advice: 'Nothing has passed yet.', watch: tapping(path, monitor, tools)};
}

/**
 * @param {Program} program
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
export function peek(program, monitor, signal) {
  const [title, note, tools, body] = [h('h2'), h('span', {class: 'note'}), h('span'), h('div', {class: 'fill'})];
  let [looking, key] = [new AbortController(), '?'];

  function draw() {
    const sight = sightOf(program, monitor, tools);
    if (sight.key + sight.title === key) return;
    looking.abort();
    [looking, key] = [new AbortController(), sight.key + sight.title];
    const [rows, own] = [new Rows(2000), looking.signal];
    let said = '';
    const tell = () => own.aborted || fill(note, [rows.length > 0 && counted(rows.length, 'row'), said].filter(Boolean).join(', '));
    rows.addEventListener('change', tell);
    fill(title, sight.title);
    fill(tools);
    fill(body, new RowTable(rows, () => program.prefixes, own, {advice: sight.advice, brief: true}).element);
    tell();
    sight.watch?.(rows, own, text => {
      said = text;
      tell();
    });
  }
  for (const source of [program, monitor]) source.addEventListener('change', draw, {signal});
  signal.addEventListener('abort', () => looking.abort());
  draw();
  return h('section', {class: 'panel peek', 'aria-label': 'Rows'}, h('header', {}, title, note, tools), body);
}
