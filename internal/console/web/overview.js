import {queryPath} from './lib/api.js';
import {button, h, icon, patch} from './lib/dom.js';
import {bytes, count, counted, explain, moment, rate} from './lib/format.js';
import {empty, listed, panel, pill, queryLink, sparkline, streamLink, table, tile} from './lib/parts.js';
import {follow, server} from './lib/server.js';
import {streamTable} from './streams/list.js';
import {chooseFiles} from './streams/upload.js';

/** @param {number[]} numbers */
const sum = numbers => numbers.reduce((a, b) => a + b, 0);

/** @param {{rate: import('./lib/rate.js').Rate}[]} items */
function together(items) {
  const histories = items.map(item => item.rate.history);
  const length = Math.max(0, ...histories.map(history => history.length));
  return sparkline(Array.from({length}, (_, i) => sum(histories.map(history => history[history.length - length + i] ?? 0))));
}

function tiles() {
  const {streams, queries} = server;
  const paused = queries.filter(query => query.state === 'paused').length;
  const rejected = sum(streams.map(stream => stream.rejected));
  return h('div', {class: 'tiles'},
    tile('Coming in', rate(sum(streams.map(stream => stream.rate.perSecond))), together(streams)),
    tile('Results', rate(sum(queries.map(query => query.rate.perSecond))), together(queries)),
    tile('Queries', count(queries.length), paused ? `${paused} paused` : 'none paused', paused ? 'bad' : ''),
    tile('Rejected', count(rejected), `of ${count(rejected + sum(streams.map(stream => stream.accepted)))} posted`, rejected ? 'warn' : ''),
    tile('State', bytes(sum(queries.map(query => query.state_bytes))), `${bytes(sum(streams.map(stream => stream.bytes)))} in logs`));
}

const newQuery = () => h('a', {class: 'button primary', href: '#/new'}, icon('plus'), 'New query');

function queryTable() {
  if (server.queries.length === 0) return empty('No query is running', 'Draw one from boxes, or type it. It starts at the oldest data that its streams have.', newQuery());
  return table(['Name', 'State', 'Reads', '', '>Rate', '>Results', 'Latest result (UTC)', '>Unread', '>State size'], server.queries.map(query => [
    queryLink(query.name),
    h('span', {title: query.reason && explain(query.reason)}, pill(query.state)),
    h('span', {}, ...listed(query.reads.map(streamLink))),
    sparkline(query.rate.history),
    rate(query.rate.perSecond),
    h('a', {href: `#/${queryPath(query.name)}/results`, 'aria-label': `${counted(query.results, 'result')} of ${query.name}`}, count(query.results)),
    moment(query.latest), count(query.lag), bytes(query.state_bytes),
  ]));
}

function welcome() {
  /**
   * @param {string} title
   * @param {string} text
   * @param {Node} action
   */
  const step = (title, text, action) => h('li', {class: 'panel'}, h('h2', {}, title), h('p', {}, text), action);
  return h('div', {class: 'welcome', 'data-key': 'welcome'},
    h('h1', {}, 'Nothing is flowing yet'),
    h('p', {}, 'This server has no streams and no queries.'),
    h('ol', {},
      step('Post a stream', 'Drop a TriG, JSON-LD, CSV or JSON Lines file anywhere on this page.', button('Choose a file', chooseFiles, {icon: 'upload'})),
      step('Ask it something', 'Connect boxes on the canvas, or type a continuous query, and press Run.', newQuery()),
      step('Or look around first', 'Start a server with a city’s sensors and two programs already running.', h('code', {}, 'rsp serve --demo'))));
}

/** @param {AbortSignal} signal */
export function overviewPage(signal) {
  const page = h('div', {class: 'page'});
  follow(signal, () => {
    if (server.streams.length + server.queries.length === 0) patch(page, welcome());
    else patch(page, tiles(), panel('Queries', [], queryTable()), panel('Streams', [], streamTable()));
  });
  return page;
}
