// From what the server has found in a text to a graph.

import {newId, nodeOf} from './graph.js';
import {plain} from './write.js';

/** @import {Network, ParsedNode} from '../lib/types.js' */
/** @import {Box, Graph} from './graph.js' */

/**
 * @param {Box} node
 * @param {ParsedNode} parsed
 */
function learn(node, {line, column, start, end, outputs}) {
  node.place = {line, column, start, end};
  outputs.forEach(({stream, variables}, i) => {
    const own = node.outputs[i];
    if (own) Object.assign(own, {stream, variables: variables.length > 0 ? variables : own.variables});
  });
}

/**
 * Returns the graph of a text. Its nodes take the ids of the old ones that they seem to be, so that a selection lasts.
 * @param {Network} network
 * @param {string} text
 * @param {Box[]} old
 * @returns {Graph}
 */
export function adopt(network, text, old) {
  const spare = [...old];
  const ids = network.nodes.map(({kind}) => {
    const at = spare.findIndex(node => node.kind === kind);
    return at < 0 ? newId() : spare.splice(at, 1)[0].id;
  });
  /** @type {Box[]} */
  const nodes = network.nodes.map(({kind, before, after, within, begins, fields, inputs, outputs}, i) => ({
    id: ids[i], kind, before, after, within, begins, outputs,
    fields: Object.fromEntries(Object.entries(fields).filter(([, value]) => value)),
    inputs: inputs.map(({node, output}) => ({node: ids[node], output})),
  }));
  const prologue = nodes.length === 0 && /[^\n]$/.test(network.prologue) ? `${network.prologue}\n` : network.prologue;
  const graph = {prologue, epilogue: network.epilogue, nodes};
  nodes.forEach((node, i) => {
    const parsed = network.nodes[i];
    learn(node, parsed);
    if (node.kind !== 'into') node.written = {text: text.slice(parsed.start, parsed.end), plain: plain(graph, node)};
  });
  return graph;
}

/**
 * Tells the nodes that a text was written from what the server has found there. It reports false if that is another network.
 * @param {Graph} graph
 * @param {Box[]} written
 * @param {Network} network
 */
export function confirm(graph, written, network) {
  const found = network.nodes.filter(node => node.kind !== 'stream');
  if (found.length !== written.length || found.some((parsed, i) => parsed.kind !== written[i].kind)) return false;
  return found.every((parsed, i) => {
    learn(written[i], parsed);
    return parsed.inputs.every((port, input) => {
      const [source, read] = [nodeOf(graph, written[i].inputs[input]?.node), network.nodes[port.node]];
      if (source?.kind === 'stream' && read.kind === 'stream') learn(source, read);
      return source?.kind === read.kind;
    });
  });
}
