import {json, Problem, queryPath, repeat} from '../lib/api.js';
import {Rate} from '../lib/rate.js';
import {nodeOf} from '../program/graph.js';

/** @import {Place, QueryDetail} from '../lib/types.js' */
/** @import {Box} from '../program/graph.js' */
/** @import {Program} from '../program/program.js' */

/**
 * @template {Place} T
 * @param {T[] | undefined} items
 * @param {Box} node
 */
const about = (items, {running}) => items?.find(({line, column}) => line === running?.line && column === running.column);

/** What the server says of a running query, once a second, and what that means for each node and arrow. It sends "change". */
export class Monitor extends EventTarget {
  /** @type {?QueryDetail} */
  status = null;
  missing = false;
  /** @type {Map<string, {total: number, rate: Rate}>} By a stream's name, or by "line:column:output". */
  #counts = new Map();
  #program;

  /**
   * @param {string} name
   * @param {Program} program
   * @param {AbortSignal} signal
   */
  constructor(name, program, signal) {
    super();
    this.name = name;
    this.#program = program;
    if (!name) return;
    repeat(signal, 1000, async round => this.#take(await json(queryPath(name), {signal: round})), error => {
      if (error instanceof Problem && error.status === 404) this.#take(null);
    });
  }

  /** @param {?QueryDetail} status */
  #take(status) {
    const before = status?.text === this.status?.text ? this.#counts : new Map();
    [this.status, this.missing, this.#counts] = [status, !status, new Map()];
    /**
     * @param {string} key
     * @param {number} total
     */
    const note = (key, total) => this.#counts.set(key, {total, rate: (before.get(key)?.rate ?? new Rate()).add(total)});
    status?.arrows.forEach(({line, column, output, rows}) => note(`${line}:${column}:${output}`, rows));
    if (status?.arrows.length) status.inputs.forEach(({stream, read}) => note(stream, read));
    if (status) this.#program.register(status.text);
    this.dispatchEvent(new Event('change'));
  }

  /** Set unless the status is still that of an earlier text. */
  get #current() {
    return this.status?.text === this.#program.registered ? this.status : null;
  }

  /** @param {Box} node */
  box(node) {
    return about(this.#current?.boxes, node);
  }

  /** @param {Box} node */
  window(node) {
    return about(this.#current?.windows, node);
  }

  /** @param {Box} node */
  input(node) {
    return node.kind === 'stream' ? this.#current?.inputs.find(input => input.stream === node.outputs[0].stream) : undefined;
  }

  /**
   * Returns how much has left by an output, and how fast.
   * @param {Box} node
   * @param {number} output
   */
  leaving(node, output) {
    const key = node.kind === 'stream' ? node.outputs[0].stream : `${node.running?.line}:${node.running?.column}:${output}`;
    const found = this.#current && this.#counts.get(key);
    return found ? {total: found.total, perSecond: found.rate.perSecond} : undefined;
  }

  /**
   * Returns that for the arrow into a node, with its depth: what has entered it, and has not yet been taken.
   * @param {Box} to
   * @param {number} input
   */
  arrow(to, input) {
    const port = to.inputs[input];
    const from = nodeOf(this.#program.graph, port?.node);
    if (!port || !from || !to.running) return undefined;
    const feeder = from.kind === 'query_window' ? from.inputs[0] : port;
    const origin = nodeOf(this.#program.graph, feeder?.node);
    const flow = origin && this.leaving(origin, feeder?.output ?? 0);
    return flow && {...flow, depth: (this.input(from)?.held ?? 0) + (this.window(from)?.waiting ?? 0) + (this.box(to)?.queued[input] ?? 0)};
  }
}
