// Results as the rows of a table. An element has a row for each triple.

import {wellKnown} from '../lib/format.js';

/** @import {Result, Term} from '../lib/types.js' */

/**
 * @typedef {{time: string, stream: string, columns: string[], cells: Record<string, Term>}} Row
 * @typedef {Record<string, unknown>} JSONNode
 */

const tripleColumns = ['subject', 'predicate', 'object'];
const ownMembers = ['id', 'stream', 'time', '@context', '@id', '@graph', '@included'];

/**
 * @param {string} id
 * @returns {Term}
 */
const resource = id => (id.startsWith('_:') ? {type: 'bnode', value: id.slice(2)} : {type: 'uri', value: id});

/**
 * @param {string | Record<string, string>} value
 * @returns {Term}
 */
function object(value) {
  if (typeof value === 'string') return {type: 'literal', value};
  return '@id' in value ? resource(value['@id']) : {type: 'literal', value: value['@value'], datatype: value['@type'], 'xml:lang': value['@language']};
}

/**
 * Reads a node of the flat JSON-LD that the server writes.
 * @param {JSONNode} node
 */
function triples(node) {
  const subject = resource(String(node['@id']));
  return Object.entries(node).filter(([key]) => !ownMembers.includes(key)).flatMap(([key, values]) => {
    const predicate = resource(key === '@type' ? `${wellKnown.rdf}type` : key);
    return /** @type {(string | Record<string, string>)[]} */ ([values].flat()).map(value => ({subject, predicate, object: key === '@type' ? resource(String(value)) : object(value)}));
  });
}

/**
 * @param {Result} result
 * @returns {Row[]}
 */
export function rowsOf(result) {
  const {time, stream = '', head, results, boolean, error} = result;
  if (results) return results.bindings.map(cells => ({time, stream, columns: head?.vars ?? [], cells}));
  if (head || error) return [{time, stream, columns: [error ? 'error' : 'answer'], cells: {[error ? 'error' : 'answer']: {type: 'literal', value: error ?? String(boolean)}}}];
  const nodes = /** @type {JSONNode[]} */ ([result['@graph'] ?? [], result['@included'] ?? []].flat());
  const about = triples(result).filter(({predicate}) => predicate.value !== `${wellKnown.prov}generatedAtTime` || nodes.length === 0);
  return [...nodes.flatMap(triples), ...about].map(cells => ({time, stream, columns: tripleColumns, cells}));
}

const numeric = /#(integer|decimal|double|float|int|long|short|byte|(non)?(Positive|Negative|positive|negative)Integer|unsigned\w+)$/;

/** @param {Term | undefined} term */
export const isNumber = term => term?.datatype !== undefined && numeric.test(term.datatype);

/** The newest rows, up to a number. It sends "change" at most five times a second. */
export class Rows extends EventTarget {
  /** @type {Row[]} */
  #ring = [];
  #due = false;
  /** How many there have been. */
  total = 0;

  /** @param {number} capacity */
  constructor(capacity) {
    super();
    this.capacity = capacity;
  }

  get length() {
    return this.#ring.length;
  }

  /** @returns {Row[]} The oldest comes first. */
  all() {
    const next = this.total % this.capacity;
    return this.total > this.capacity ? [...this.#ring.slice(next), ...this.#ring.slice(0, next)] : [...this.#ring];
  }

  /** @param {Result[]} results */
  add(results) {
    const rows = results.flatMap(rowsOf);
    for (const row of rows) this.#ring[this.total++ % this.capacity] = row;
    if (!this.#due) setTimeout(() => this.#tell(), this.total === rows.length ? 0 : 200);
    this.#due = true;
    return rows;
  }

  /** @param {Result[]} results */
  replace(results) {
    [this.#ring, this.total] = [[], 0];
    this.add(results);
  }

  #tell() {
    this.#due = false;
    this.dispatchEvent(new Event('change'));
  }
}
