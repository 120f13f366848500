// What the palette, the canvas and the forms do to a program.

import {toast} from '../lib/dialog.js';
import {streamNamed} from '../lib/server.js';
import {add, connect, disconnect, nodeOf, objection, readInline, remove} from '../program/graph.js';
import {kinds} from '../program/kinds.js';

/** @import {Port} from '../lib/types.js' */
/** @import {Box, Graph} from '../program/graph.js' */
/** @import {Program} from '../program/program.js' */

/** @param {Graph} graph */
export function arrange(graph) {
  for (const node of graph.nodes) node.at = undefined;
}

/**
 * Is objection, which also knows what the server's streams hold.
 * @param {Graph} graph
 * @param {Box} from
 * @param {Box} to
 */
export function refusal(graph, from, to) {
  const {takes, title} = kinds[to.kind];
  const holds = from.kind === 'stream' && streamNamed(from.outputs[0].stream)?.kind;
  if (holds === 'elements' && takes === 'rows') return `${title} needs rows, and this stream has RDF. Put a Match between them.`;
  if (holds === 'records' && (takes === 'elements' || takes === 'window')) return `${title} needs RDF, and this stream has records.`;
  return objection(graph, from, to);
}

/**
 * Adds a node where it has been dropped or, without that, after what is selected or within the selected arrow.
 * @param {Program} program
 * @param {string} kind
 * @param {import('./layout.js').Point} [at]
 */
export function addNode(program, kind, at) {
  const {selected, selection} = program;
  program.edit(graph => {
    const node = Object.assign(add(graph, kind), {at});
    const input = selection?.input;
    const port = input === undefined ? {node: selected?.id ?? 0, output: 0} : selected?.inputs[input];
    const from = nodeOf(graph, port?.node);
    program.selection = {node: node.id};
    if (at || !selected || !port || !from || refusal(graph, from, node)) return;
    connect(graph, port, node);
    if (input !== undefined && !refusal(graph, node, selected)) connect(graph, {node: node.id, output: 0}, selected, input);
    arrange(graph);
  });
}

/**
 * @param {Program} program
 * @param {Port} port
 * @param {Box} to
 * @param {number} [input]
 */
export function join(program, port, to, input) {
  const from = nodeOf(program.graph, port.node);
  const reason = from && refusal(program.graph, from, to);
  if (reason) return toast(reason, 'bad');
  program.edit(graph => {
    connect(graph, port, to, input);
    arrange(graph);
    program.selection = {node: to.id};
  });
}

/** @param {Program} program */
export function deleteSelection(program) {
  const {selected, selection} = program;
  if (!selected) return;
  const input = selection?.input;
  const touched = input === undefined ? [selected] : [selected, nodeOf(program.graph, selected.inputs[input]?.node)];
  if (touched.some(node => node?.fields.inline) || (input === undefined && readInline(program.graph, selected))) return toast('This window is written inside its query’s pattern. Delete it there.', 'bad');
  program.edit(graph => {
    if (input === undefined) remove(graph, selected);
    else disconnect(selected, input);
    program.selection = null;
  });
}
