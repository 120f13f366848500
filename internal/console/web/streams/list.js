import {streamPath} from '../lib/api.js';
import {button, h, patch} from '../lib/dom.js';
import {bytes, count, duration, instant, lastSegment, moment, rate} from '../lib/format.js';
import {empty, listed, panel, queryLink, sparkline, table} from '../lib/parts.js';
import {follow, server} from '../lib/server.js';
import {chooseFiles} from './upload.js';

/** @import {Stream} from '../lib/types.js' */

/**
 * Returns the milliseconds that a stream's integer times count.
 * @param {Stream} stream
 */
export const unitOf = stream => ({s: 1000, us: 1e-3, µs: 1e-3, ns: 1e-6})[String(stream.settings.time_unit).toLowerCase()] ?? 1;

/**
 * Returns how far its frontier is behind the browser's clock.
 * @param {Stream} stream
 */
export const lagOf = stream => (stream.frontier ? duration(Math.max(0, Date.now() - instant(stream.frontier, unitOf(stream)))) : '–');

export function streamTable() {
  if (server.streams.length === 0) {
    return empty('No stream has been posted', 'Drop a TriG, JSON-LD, CSV or JSON Lines file on the page, or send one from a program:',
      h('code', {}, `curl --data-binary @readings.trig ${new URL('streams/readings', location.href)}`), button('Choose a file', chooseFiles, {icon: 'upload', look: 'primary'}));
  }
  const streams = server.streams.toSorted((a, b) => Number(Boolean(a.made_by)) - Number(Boolean(b.made_by)));
  return table(['Name', 'Holds', '', '>Rate', '>Accepted', '>Rejected', 'Frontier (UTC)', '>Lag', '>Log', 'Read by'], streams.map(stream => {
    const posted = !stream.made_by;
    return [
      h('a', {href: `#/${streamPath(stream.name)}`, title: stream.name}, h('span', {class: 'namespace'}, stream.name.slice(0, stream.name.lastIndexOf(lastSegment(stream.name)))), lastSegment(stream.name)),
      h('span', {}, stream.kind ?? 'nothing yet', stream.made_by && ' from ', stream.made_by && queryLink(stream.made_by)),
      posted && sparkline(stream.rate.history), posted && rate(stream.rate.perSecond), posted && count(stream.accepted),
      posted && h('span', {class: stream.rejected > 0 && 'warn'}, count(stream.rejected)),
      moment(stream.frontier), lagOf(stream), posted && bytes(stream.bytes), h('span', {}, ...listed(stream.read_by.map(queryLink))),
    ];
  }));
}

/** @param {AbortSignal} signal */
export function streamsPage(signal) {
  const page = h('div', {class: 'page'});
  follow(signal, () => patch(page, panel('Streams', [h('span', {class: 'note'}, 'Nothing can still arrive before a frontier. Lag is how far that is behind your clock.')], streamTable())));
  return page;
}
