import {clock, duration, instant} from '../lib/format.js';
import {streamLink} from '../lib/parts.js';

/** @import {QueryDetail, Wait} from '../lib/types.js' */

/**
 * Says why a query has no further result, in words that follow its name.
 * @param {Wait} wait
 * @param {QueryDetail} query
 */
export function waitInWords({stream, frontier, until}, query) {
  const link = streamLink(stream);
  if (!query.inputs.find(input => input.stream === stream)?.exists) return ['waits for the stream ', link, ', to which nothing has been posted. Drop a file on the page to post it.'];
  if (!frontier) return ['waits for the first element or heartbeat of ', link, '.'];
  if (!until) return ['waits for the frontier of ', link, ` to move on from ${clock(frontier)}.`];
  const gap = instant(until) - instant(frontier);
  return ['waits for the frontier of ', link, ` to ${gap > 0 ? 'reach' : 'pass'} ${clock(until)}. That is at ${clock(frontier)}${gap > 0 ? `, ${duration(gap)} short` : ''}.`];
}
