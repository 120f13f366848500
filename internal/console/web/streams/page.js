import {allLines, json, queryPath, repeat, request, streamPath} from '../lib/api.js';
import {ask} from '../lib/dialog.js';
import {button, h, onResize, patch} from '../lib/dom.js';
import {bytes, clock, count, counted, explain, instant, isInteger, lastSegment, moment, rate} from '../lib/format.js';
import {empty, panel, queryLink, sparkline, tile} from '../lib/parts.js';
import {follow, look, streamNamed} from '../lib/server.js';
import {Rows} from '../results/rows.js';
import {RowTable} from '../results/table.js';
import {lagOf, unitOf} from './list.js';
import {timeline} from './timeline.js';
import {chooseFiles} from './upload.js';
import {waitInWords} from './waits.js';

/** @import {QueryDetail, Reason, Result, Stream} from '../lib/types.js' */

/** @typedef {Reason & {arrival: string, text: string}} Reject */

const mostReaders = 8;

/**
 * @param {NonNullable<ReturnType<typeof streamNamed>>} stream
 * @param {QueryDetail[]} readers
 */
function tiles(stream, readers) {
  const unread = Math.max(0, ...readers.flatMap(query => query.inputs.filter(input => input.stream === stream.name).map(input => input.lag)));
  const posted = !stream.made_by;
  return [
    posted ? tile('Rate', rate(stream.rate.perSecond), sparkline(stream.rate.history)) : tile('Made by', stream.made_by ?? '', queryLink(stream.made_by ?? '')),
    tile('Frontier (UTC)', clock(stream.frontier), `newest ${moment(stream.newest)}`),
    tile('Lag behind your clock', lagOf(stream), `${counted(unread, 'post')} unread by queries`),
    posted && tile('Accepted', count(stream.accepted), `${bytes(stream.bytes)} in the log`),
    posted && tile('Rejected', count(stream.rejected), `lateness ${stream.settings.lateness ?? 'none'}`, stream.rejected > 0 ? 'warn' : ''),
  ];
}

/**
 * @param {Stream} stream
 * @param {string} until
 */
function heartbeat(stream, until) {
  const time = isInteger(stream.frontier ?? '') ? String(Math.ceil(instant(until) / unitOf(stream))) : until;
  const submit = () => request(`${streamPath(stream.name)}/heartbeat?time=${encodeURIComponent(time)}`, {method: 'POST'});
  const content = [h('p', {}, `This promises that nothing before ${moment(until)} UTC will come. Whatever does will be late, and the promise cannot be taken back.`)];
  return ask('Send a heartbeat?', content, {action: 'Send', submit});
}

/**
 * @param {Stream} stream
 * @param {QueryDetail[]} readers
 * @param {boolean} quiet
 */
function reasons(stream, readers, quiet) {
  if (stream.read_by.length === 0) return [h('li', {}, 'No query reads this stream. ', h('a', {href: '#/new'}, 'Make one.'))];
  return readers.flatMap(query => {
    if (query.reason) return [h('li', {}, h('span', {}, queryLink(query.name), ` is ${query.state}: ${explain(query.reason)}`))];
    return [...new Map(query.waits_for.toReversed().map(wait => [wait.stream, wait])).values()].map(wait => {
      const {until} = wait;
      const closable = until && quiet && wait.stream === stream.name && !stream.made_by && instant(until) > instant(wait.frontier ?? until);
      return h('li', {'data-key': until ?? ''}, h('span', {}, queryLink(query.name), ' ', ...waitInWords(wait, query)),
        closable && button('Send a heartbeat', () => heartbeat(stream, until), {look: 'quiet'}));
    });
  });
}

/** @param {Reject[]} rejects */
function rejectList(rejects) {
  if (rejects.length === 0) return [h('p', {class: 'empty'}, 'There are none. Unless the stream has "on_late": "drop" or "on_error": "skip", a post with a mistake is refused whole, and its sender is told why.')];
  return rejects.toReversed().map(reject => h('details', {'data-key': reject.arrival + reject.detail},
    h('summary', {}, h('time', {}, clock(reject.arrival).slice(0, 8)), reject.cause), reject.remedy && h('p', {}, reject.remedy), h('pre', {}, reject.text.slice(0, 4000))));
}

/** @param {string} name */
async function remove(name) {
  const content = [h('p', {}, 'All its data goes, and the queries that have read it are paused.')];
  const submit = () => request(streamPath(name), {method: 'DELETE'}).then(() => look());
  if (await ask(`Delete ${lastSegment(name)}?`, content, {action: 'Delete', danger: true, submit})) location.hash = '#/streams';
}

/**
 * @param {string} name
 * @param {AbortSignal} signal
 */
export function streamPage(name, signal) {
  const path = streamPath(name);
  const [figures, picture, waiting, refused] = [h('div', {class: 'tiles'}), h('div', {class: 'picture'}), h('ul', {class: 'waits'}), h('div', {class: 'rejects'})];
  const rows = new Rows(2000);
  const newest = new RowTable(rows, () => ({'': name.slice(0, name.lastIndexOf(lastSegment(name))) || 'http://example.org/'}), signal, {advice: 'Drop a file on the page to post it.', brief: true});
  const deleter = button('Delete the stream', () => remove(name), {icon: 'trash', bare: true});
  const absent = empty('Nothing has been posted to this stream', 'Drop a file on the page to post it here.', button('Choose a file', chooseFiles, {icon: 'upload', look: 'primary'}));
  const body = h('div', {class: 'page stream'}, figures, panel('Timeline', [], picture, waiting),
    h('div', {class: 'pair'}, panel('Newest', [], newest.element), panel('Rejects', [], refused)));
  const seen = {times: /** @type {number[]} */ ([]), readers: /** @type {QueryDetail[]} */ ([]), stream: streamNamed(name), content: '', rejected: -1};

  function draw() {
    const stream = streamNamed(name);
    [absent.hidden, body.hidden, deleter.hidden] = [Boolean(stream), !stream, !stream || Boolean(stream.made_by)];
    if (!stream) return;
    patch(figures, ...tiles(stream, seen.readers));
    patch(picture, seen.stream?.frontier && timeline(seen.stream, seen.times, seen.readers, picture.clientWidth));
    patch(waiting, ...reasons(stream, seen.readers, stream.rate.perSecond === 0));
  }

  repeat(signal, 1000, async round => {
    if (!streamNamed(name)) return;
    /** @type {Stream} */
    const stream = await json(`${path}/status`, {signal: round});
    /** @type {QueryDetail[]} */
    const readers = await Promise.all(stream.read_by.slice(0, mostReaders).map(query => json(queryPath(query), {signal: round})));
    const content = `${stream.accepted} ${stream.newest}`;
    if (content !== seen.content) {
      /** @type {Result[]} */
      const latest = await allLines(`${path}/latest?limit=3000&content=false`, round);
      seen.times = latest.map(({time}) => instant(time, unitOf(stream)));
      rows.replace(await allLines(`${path}/latest`, round));
    }
    if (stream.rejected !== seen.rejected) patch(refused, ...rejectList(await allLines(`${path}/rejects?limit=100`, round)));
    Object.assign(seen, {stream, readers, content, rejected: stream.rejected});
    draw();
  });
  [absent.hidden, body.hidden] = [true, true];
  follow(signal, draw);
  onResize(picture, signal, draw);
  return h('div', {class: 'query'},
    h('header', {class: 'heading'}, h('h1', {}, lastSegment(name)), name !== lastSegment(name) && h('span', {class: 'note'}, name), h('span', {class: 'actions'}, deleter)),
    absent, body);
}
