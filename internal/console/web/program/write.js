// From a graph to its text. Only the server goes the other way.

import {declares, nameIn, nodeOf, readersOf, sourcesOf} from './graph.js';
import {conditionsOf, kinds} from './kinds.js';

/** @import {Box, Graph} from './graph.js' */

/**
 * Returns what a node lacks to be written, or nothing.
 * @param {Box} node
 */
export function lack(node) {
  if (node.kind === 'stream') return node.outputs[0].name ? '' : 'Choose a stream';
  if (node.inputs.includes(null)) return node.inputs.length > 1 ? 'Needs two inputs' : 'Needs an input';
  if (!node.fresh) return '';
  const required = [...kinds[node.kind].fields.filter(field => field.required).map(field => field.key), ...conditionsOf(node.fields)];
  if (node.kind === 'aggregate' && !node.fields.condition) required.push('size');
  return required.some(key => node.fields[key]?.trim() === '') ? 'Fill in its form' : '';
}

/**
 * Returns the nodes that lack nothing, and neither does anything before them.
 * @param {Graph} graph
 */
function finished(graph) {
  /** @type {Map<Box, boolean>} */
  const known = new Map();
  /**
   * @param {Box} node
   * @returns {boolean}
   */
  const isFinished = node => {
    if (!known.has(node)) known.set(node, true).set(node, !lack(node) && sourcesOf(graph, node).every(isFinished));
    return Boolean(known.get(node));
  };
  return graph.nodes.filter(isFinished);
}

/**
 * Returns, for each box, the one that follows it with |>.
 * @param {Graph} graph
 * @param {Box[]} nodes
 */
function chains(graph, nodes) {
  /** @type {Map<Box, Box>} */
  const next = new Map();
  let declarations = 0;
  const scopes = new Map(graph.nodes.map(node => [node, (declarations += Number(declares(node)))]));
  for (const node of nodes) {
    const [before] = sourcesOf(graph, node);
    const follows = before && !kinds[node.kind].source && node.kind !== 'query_window' && !node.begins && !declares(node) && scopes.get(node) === scopes.get(before);
    if (follows && !['stream', 'query', 'split'].includes(before.kind) && !next.has(before)) next.set(before, node);
  }
  return next;
}

/**
 * Names the outputs that the text has to refer to, and takes back such names that are no longer needed.
 * @param {Graph} graph
 * @param {Box[]} nodes
 * @param {Map<Box, Box>} next
 */
function inventNames(graph, nodes, next) {
  const taken = new Set(graph.nodes.flatMap(node => node.outputs.map(output => output.name.replace(/^[:<]|>$/g, ''))));
  for (const node of nodes.filter(other => other.kind !== 'stream' && other.kind !== 'query_window')) {
    const uses = nodes.flatMap(reader => reader.inputs).filter(port => port?.node === node.id).length;
    const needed = ['split', 'into'].includes(node.kind) || Boolean(node.fields.operator) || uses > (next.has(node) ? 1 : 0);
    for (const output of node.outputs) {
      if (output.invented && !needed) Object.assign(output, {name: '', stream: '', invented: false});
      if (output.name || !needed) continue;
      const word = kinds[node.kind].title.toLowerCase();
      let n = 1;
      while (taken.has(word + n)) n++;
      taken.add(word + n);
      Object.assign(output, {name: nameIn(graph, word + n), invented: true});
    }
  }
}

/**
 * Ends a field with a line break if it may end in a comment, which would swallow what follows.
 * @param {string} value
 */
const closed = value => (/#[^\n]*$/.test(value.replace(/"[^"\n\\]*"|'[^'\n\\]*'|<[^\s<>]*>/g, '')) ? `${value}\n` : value);

/**
 * Returns a node as its fields have it.
 * @param {Graph} graph
 * @param {Box} node
 * @returns {string}
 */
export function plain(graph, node) {
  const values = Object.fromEntries(Object.entries(node.fields).map(([key, value = '']) => [key, closed(value.trim())]));
  const inputs = node.inputs.map(port => {
    const from = nodeOf(graph, port?.node);
    return from?.kind === 'query_window' ? plain(graph, from) : from?.outputs[port?.output ?? 0].name ?? '';
  });
  return kinds[node.kind].write(values, inputs, node.outputs.map(output => output.name));
}

/**
 * Returns the text, and the nodes in it, in the order in which the server lists them, with where each is.
 * @param {Graph} graph
 */
export function write(graph) {
  const nodes = finished(graph).filter((node, _, all) => node.kind !== 'query_window' || readersOf(graph, node).some(query => all.includes(query)));
  const next = chains(graph, nodes);
  const followers = new Set(next.values());
  inventNames(graph, nodes, next);
  let text = graph.prologue;
  /** @type {{node: Box, start: number, end: number}[]} */
  const placed = [];
  let trailing = '';
  /** @param {string} last What the line ends with, before any comment. */
  const endLine = last => {
    text += `${last}${trailing && ` ${trailing}`}\n`;
    trailing = '';
  };
  /**
   * @param {Box} node
   * @param {string} lead What comes between its comments and itself.
   */
  const put = (node, lead) => {
    const own = plain(graph, node);
    const typed = own === node.written?.plain ? node.written.text : null;
    text += [node.before, typed === null && node.within].filter(Boolean).map(lines => `${lines}\n`).join('') + lead;
    const start = text.length;
    text += typed ?? own;
    for (const part of [...(node.kind === 'query' ? sourcesOf(graph, node) : []), node]) placed.push({node: part, start, end: text.length});
    [trailing, node.fresh] = [node.after, false];
    if (!node.outputs[0].name || ['query', 'split'].includes(node.kind)) return;
    if (node.kind !== 'into') endLine('');
    text += `${node.kind === 'into' ? '' : '|> '}INTO ${node.outputs[0].name}`;
  };
  let owed = ''; // the declarations of statements that are left out
  for (const first of graph.nodes.filter(node => !followers.has(node) && !['stream', 'query_window'].includes(node.kind))) {
    if (!nodes.includes(first)) {
      owed += declares(first) ? `${first.before}\n` : '';
      continue;
    }
    if (placed.length > 0) endLine(' ;');
    [text, owed] = [text + (placed.length > 0 ? '\n' : '') + owed, ''];
    const [port] = first.inputs;
    put(first, port && !kinds[first.kind].source ? `FROM ${nodeOf(graph, port.node)?.outputs[port.output].name}\n|> ` : '');
    for (let node = next.get(first); node; node = next.get(node)) {
      endLine('');
      put(node, '|> ');
    }
  }
  if (placed.length > 0) endLine('');
  return {text: text + (placed.length > 0 && graph.epilogue ? `${graph.epilogue}\n` : ''), placed};
}
