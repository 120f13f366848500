// A program as nodes and arrows, and the changes that the canvas makes to it.

import {conditionsOf, kinds} from './kinds.js';

/** @import {Output, Place, Port} from '../lib/types.js' */

/**
 * @typedef {object} Box A node: a stream, a box, a query or a window. The node of a port is its id.
 * @property {number} id
 * @property {string} kind
 * @property {import('./kinds.js').Values} fields
 * @property {boolean} [fresh] It has not been in the text yet, and stays out while a required field is empty.
 * @property {(Port | null)[]} inputs
 * @property {(Output & {invented?: boolean})[]} outputs
 * @property {string} before The comments and declarations in front of it.
 * @property {string} after The comment on its last line.
 * @property {string} within The comments between its clauses.
 * @property {boolean} begins It starts a statement, even if it could follow its input with |>.
 * @property {{text: string, plain: string}} [written] How it was typed, which stands for as long as its fields come to plain.
 * @property {Place & {start: number, end: number}} [place] In the text as it is.
 * @property {Place & {plain: string}} [running] In the text that the server runs, if it is still as it is there.
 * @property {{x: number, y: number}} [at] Where it has been put by hand.
 */

/**
 * @typedef {{prologue: string, epilogue: string, nodes: Box[]}} Graph
 * @typedef {{node: number, input?: number}} Selection A node or, with input, the arrow into it.
 */

let lastId = 0;

export const newId = () => ++lastId;

/** @param {Graph} graph One that was made before the page was loaded. */
export function reserveIds(graph) {
  lastId = Math.max(lastId, ...graph.nodes.map(node => node.id));
}

/** @returns {Output} */
const unnamed = () => ({name: '', stream: '', variables: []});

/**
 * @param {Graph} graph
 * @param {number | undefined} id
 */
export const nodeOf = (graph, id) => graph.nodes.find(node => node.id === id);

/**
 * @param {Graph} graph
 * @param {Box} node
 */
export const sourcesOf = (graph, node) => node.inputs.flatMap(port => nodeOf(graph, port?.node) ?? []);

/**
 * @param {Graph} graph
 * @param {Box} node
 */
export const readersOf = (graph, node) => graph.nodes.filter(other => other.inputs.some(port => port?.node === node.id));

/**
 * Reports whether a window on a node is written within a query's pattern, where the canvas cannot change it.
 * @param {Graph} graph
 * @param {Box} node
 */
export const readInline = (graph, node) => readersOf(graph, node).some(reader => reader.fields.inline);

/**
 * @param {Graph} graph
 * @param {string} kind
 */
export function add(graph, kind) {
  const {fields, inputs} = kinds[kind];
  /** @type {Box} */
  const node = {
    id: newId(), kind, before: '', after: '', within: '', begins: false, fresh: true, outputs: [unnamed()],
    fields: Object.fromEntries(fields.map(field => [field.key, field.initial ?? ''])), inputs: Array(inputs).fill(null),
  };
  graph.nodes.push(node);
  fitOutputs(graph, node);
  return node;
}

/**
 * Gives a split an output for each condition and for the rest, which keeps its arrows.
 * @param {Graph} graph
 * @param {Box} node
 * @param {number} [changed] The output that has come or gone, if it is not the last.
 */
export function fitOutputs(graph, node, changed) {
  const wanted = node.kind === 'split' ? conditionsOf(node.fields).length + (node.fields.else ? 1 : 0) : 1;
  const more = wanted - node.outputs.length;
  const at = changed ?? Math.min(wanted, node.outputs.length);
  if (more === 0) return;
  node.outputs.splice(at, more < 0 ? 1 : 0, ...(more > 0 ? [unnamed()] : []));
  for (const reader of readersOf(graph, node)) {
    reader.inputs = reader.inputs.map(port => {
      if (port?.node !== node.id || port.output < at) return port;
      return more < 0 && port.output === at ? null : {node: node.id, output: port.output + more};
    });
  }
}

/**
 * @param {Graph} graph
 * @param {Box} from
 * @param {Box} to
 */
function feeds(graph, from, to) {
  const reached = new Set([from]);
  for (const node of reached) readersOf(graph, node).forEach(reader => reached.add(reader));
  return reached.has(to);
}

/**
 * Returns why there can be no arrow between two nodes, or nothing.
 * @param {Graph} graph
 * @param {Box} from
 * @param {Box} to
 */
export function objection(graph, from, to) {
  const {gives} = kinds[from.kind];
  const {takes, inputs, title} = kinds[to.kind];
  if (inputs === 0) return `A ${title.toLowerCase()} takes no input.`;
  if (to.fields.inline) return 'This window is written inside its query’s pattern. Change it there.';
  if (gives === 'window') return readersOf(graph, from).length > 0 || takes !== 'window' ? 'A window belongs to one query.' : '';
  if (gives === 'rows' && takes !== 'rows' && takes !== 'any') return `${title} needs RDF elements. Put a Construct before it.`;
  if (gives === 'elements' && takes === 'rows') return `${title} needs rows. Put a Match before it.`;
  return feeds(graph, to, from) ? 'That would make a cycle.' : '';
}

/**
 * Draws an arrow to which there is no objection. One into a query gets a window.
 * @param {Graph} graph
 * @param {Port} from
 * @param {Box} to
 * @param {number} [input] By default the first that is free.
 */
export function connect(graph, from, to, input) {
  if (to.kind === 'query' && nodeOf(graph, from.node)?.kind !== 'query_window') {
    const window = add(graph, 'query_window');
    const taken = sourcesOf(graph, to).map(other => other.fields.window);
    let n = 1;
    while (taken.includes(nameIn(graph, `w${n}`))) n++;
    window.fields.window = nameIn(graph, `w${n}`);
    window.inputs = [from];
    [from, input] = [{node: window.id, output: 0}, undefined];
  }
  const free = to.inputs.indexOf(null);
  input ??= free >= 0 ? free : to.inputs.length - (kinds[to.kind].open ? 0 : 1);
  to.inputs[input] = from;
  if (input === 0) to.begins = false;
}

/**
 * Returns a name of the program's own, with the empty prefix if that means one thing throughout.
 * @param {Graph} graph
 * @param {string} word
 */
export const nameIn = (graph, word) => (/^\s*PREFIX\s+:/im.test(graph.prologue) && !graph.nodes.some(declares) ? `:${word}` : word);

/**
 * @param {Box} node
 * @param {number} input
 */
export function disconnect(node, input) {
  if (node.inputs.length > kinds[node.kind].inputs) node.inputs.splice(input, 1);
  else node.inputs[input] = null;
}

/** @param {Box} node */
export const declares = node => /^\s*[^#\s]/m.test(node.before);

/**
 * Removes a node. What it fed takes its first input instead, if that is of the same sort.
 * @param {Graph} graph
 * @param {Box} node
 */
export function remove(graph, node) {
  const {takes, gives} = kinds[node.kind];
  const bypass = takes === gives ? node.inputs[0] : null;
  for (const reader of readersOf(graph, node)) {
    for (let i = reader.inputs.length - 1; i >= 0; i--) {
      if (reader.inputs[i]?.node !== node.id) continue;
      if (bypass) reader.inputs[i] = bypass;
      else disconnect(reader, i);
    }
  }
  const heir = graph.nodes.slice(graph.nodes.indexOf(node) + 1).find(other => !['stream', 'query_window'].includes(other.kind));
  if (heir && declares(node)) heir.before = `${node.before}\n${heir.before}`.trim();
  const [[own], kept] = [node.outputs, bypass && nodeOf(graph, bypass.node)?.outputs[bypass.output]];
  if (kept && (!kept.name || kept.invented) && own.name && !own.invented && node.outputs.length === 1) Object.assign(kept, {name: own.name, invented: false});
  const gone = [node, ...(node.kind === 'query' ? sourcesOf(graph, node) : [])];
  graph.nodes = graph.nodes.filter(other => !gone.includes(other));
}
