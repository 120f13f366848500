import {json, repeat} from './api.js';
import {Rate} from './rate.js';

/** @import {Query, Stream} from './types.js' */

/** The server's streams and queries, as of a second ago. It sends "change" after each look. */
export const server = Object.assign(new EventTarget(), {
  known: false,
  streams: /** @type {(Stream & {rate: Rate})[]} */ ([]),
  queries: /** @type {(Query & {rate: Rate})[]} */ ([]),
});

/**
 * @template {{name: string}} T
 * @param {T[]} items
 * @param {{name: string, rate: Rate}[]} before
 * @param {(item: T) => number} counter
 */
function withRates(items, before, counter) {
  const rates = new Map(before.map(item => [item.name, item.rate]));
  return items.map(item => ({...item, rate: (rates.get(item.name) ?? new Rate()).add(counter(item))}));
}

/** @param {AbortSignal} [signal] */
export async function look(signal) {
  /** @type {[Stream[], Query[]]} */
  const [streams, queries] = await Promise.all([json('streams', {signal}), json('queries', {signal})]);
  server.streams = withRates(streams, server.streams, stream => stream.accepted);
  server.queries = withRates(queries, server.queries, query => query.results);
  server.known = true;
  server.dispatchEvent(new Event('change'));
}

export function keepLooking() {
  repeat(new AbortController().signal, 1000, look);
}

/**
 * Calls draw once the server is known, and after each change until the signal.
 * @param {AbortSignal} signal
 * @param {() => void} draw
 */
export function follow(signal, draw) {
  server.addEventListener('change', draw, {signal});
  if (server.known) draw();
}

/** @param {string} name */
export const streamNamed = name => server.streams.find(stream => stream.name === name);

/** @param {string} name */
export const queryNamed = name => server.queries.find(query => query.name === name);
