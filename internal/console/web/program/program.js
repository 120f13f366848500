import {json, Problem, sleep} from '../lib/api.js';
import {adopt, confirm} from './adopt.js';
import {nodeOf, sourcesOf} from './graph.js';
import {plain, write} from './write.js';

/** @import {Mark, Parsed, Token} from '../lib/types.js' */
/** @import {Box, Graph, Selection} from './graph.js' */

/**
 * Moves tokens along with a change of their text, so that its colours stay until the server has seen it.
 * @param {Token[]} tokens
 * @param {string} old
 * @param {string} text
 * @returns {Token[]}
 */
function shift(tokens, old, text) {
  const shorter = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === text[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  const grown = text.length - old.length;
  return tokens.flatMap(([start, end, kind]) => {
    if (end <= head) return [[start, end, kind]];
    if (start >= old.length - tail) return [[start + grown, end + grown, kind]];
    return start <= head && end >= old.length - tail ? [[start, end + grown, kind]] : [];
  });
}

/** A text and its graph, kept in step. It sends "change" whenever anything of it does. */
export class Program extends EventTarget {
  text = '';
  /** @type {?string} The text that the server runs. */
  registered = null;
  /** @type {Graph} */
  graph = {prologue: '', epilogue: '', nodes: []};
  /** @type {?Selection} */
  selection = null;
  /** @type {Token[]} */
  tokens = [];
  /** @type {?Mark} */
  error = null;
  /** @type {Mark[]} */
  warnings = [];
  /** @type {Record<string, string>} */
  prefixes = {};
  /** Set while the graph is that of an earlier text, and so must not be changed. */
  stale = false;
  /** Set once the server has seen this text. */
  checked = false;
  /** @type {Set<number>} The nodes that are not in the text, since they are unfinished. */
  leftOut = new Set();
  /** @type {?Box[]} The nodes in the text, if that was written from them. */
  #written = null;
  /** @type {{text: string, graph: Graph, stale: boolean, leftOut: Set<number>, registered: ?string}[]} */
  #past = [];
  #lastChange = {why: '', at: 0};
  #checking = false;

  get edited() {
    return this.text !== this.registered;
  }

  get empty() {
    return !this.stale && this.graph.nodes.length === this.leftOut.size;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get selected() {
    return nodeOf(this.graph, this.selection?.node);
  }

  /** @param {?Selection} selection */
  select(selection) {
    this.selection = selection;
    this.#tell();
  }

  /**
   * Takes a text that has been typed or loaded. The graph follows.
   * @param {string} text
   * @param {string} why As for edit.
   */
  type(text, why = '') {
    if (this.text) this.#remember(why);
    [this.stale, this.#written] = [true, null];
    this.#setText(text);
  }

  /**
   * Changes the graph. The text follows.
   * @param {(graph: Graph) => void} change
   * @param {string} why Changes that follow each other closely for one reason are undone together.
   */
  edit(change, why = '') {
    if (this.stale) return;
    if (this.text) this.#remember(why);
    change(this.graph);
    const {text, placed} = write(this.graph);
    const used = new Set(placed.flatMap(({node}) => [node, ...sourcesOf(this.graph, node)]));
    this.leftOut = new Set(this.graph.nodes.filter(node => !used.has(node)).map(node => node.id));
    for (const node of this.graph.nodes) [node.place, node.running] = [undefined, node.running?.plain === plain(this.graph, node) ? node.running : undefined];
    for (const {node, start, end} of placed) node.place = {line: 0, column: 0, start, end};
    this.#written = placed.map(({node}) => node);
    this.#setText(text);
  }

  undo() {
    const before = this.#past.pop();
    if (!before) return;
    ({graph: this.graph, leftOut: this.leftOut, stale: this.stale} = before);
    if (before.registered !== this.registered) for (const node of this.graph.nodes) node.running = undefined;
    this.#lastChange.why = '';
    this.#written = this.stale ? null : write(structuredClone(this.graph)).placed.flatMap(({node}) => nodeOf(this.graph, node.id) ?? []);
    this.#setText(before.text);
  }

  /**
   * Takes the text that the server runs, and shows it unless there are changes.
   * @param {string} text
   */
  register(text) {
    const [known, following] = [text === this.registered, !this.edited || !this.text];
    if (known) return;
    this.registered = text;
    for (const node of this.graph.nodes) node.running = undefined;
    if (following && text !== this.text) this.type(text);
    else this.#tell();
  }

  /**
   * Takes a text in place of all that there is, unfinished boxes too.
   * @param {string} text
   */
  load(text) {
    this.type(text);
    [this.graph.nodes, this.leftOut] = [this.graph.nodes.filter(node => !this.leftOut.has(node.id)), new Set()];
  }

  /** @param {string} why */
  #remember(why) {
    const continues = why && why === this.#lastChange.why && performance.now() - this.#lastChange.at < 1500;
    this.#lastChange = {why, at: performance.now()};
    if (!continues) this.#past = [...this.#past.slice(-99), {text: this.text, graph: structuredClone(this.graph), stale: this.stale, leftOut: this.leftOut, registered: this.registered}];
  }

  /** @param {string} text */
  #setText(text) {
    if (text !== this.text) [this.tokens, this.error, this.warnings] = [shift(this.tokens, this.text, text), null, []];
    [this.text, this.checked] = [text, false];
    this.#tell();
    if (!this.#checking) this.#check();
  }

  /** Asks the server about the latest text, one request at a time. */
  async #check() {
    this.#checking = true;
    for (let pause = 0; !this.checked; pause = 100) {
      await sleep(pause);
      const {text} = this;
      try {
        /** @type {Parsed} */
        const parsed = await json('parse', {method: 'POST', body: text, headers: {'Content-Type': 'application/sparql-query'}});
        if (text === this.text) this.#take(parsed);
      } catch (error) {
        if (error instanceof Problem && error.status === 413 && text === this.text) this.#take({tokens: [], error: {...error.reason, start: 0, end: 0}, warnings: [], network: null});
        else await sleep(1000);
      }
    }
    this.#checking = false;
  }

  /** @param {Parsed} parsed */
  #take({tokens, error, warnings, network}) {
    [this.tokens, this.error, this.warnings, this.checked] = [tokens, network?.nodes.length === 0 ? null : error, warnings, true];
    if (network && !(this.#written && confirm(this.graph, this.#written, network))) {
      const unfinished = this.graph.nodes.filter(node => this.leftOut.has(node.id));
      this.graph = adopt(network, this.text, this.graph.nodes.filter(node => !unfinished.includes(node)));
      this.graph.nodes.push(...unfinished);
      for (const node of unfinished) node.inputs = node.inputs.map(port => (port && nodeOf(this.graph, port.node)?.outputs[port.output] ? port : null));
      this.leftOut = new Set(unfinished.map(node => node.id));
    }
    if (network) [this.stale, this.prefixes] = [false, network.prefixes];
    this.#tell();
  }

  #tell() {
    const input = this.selection?.input;
    if (!this.selected || (input !== undefined && !this.selected.inputs[input])) this.selection = null;
    if (this.checked && !this.stale && !this.edited) {
      for (const node of this.graph.nodes) node.running = node.place && {...node.place, plain: plain(this.graph, node)};
    }
    this.dispatchEvent(new Event('change'));
  }
}
