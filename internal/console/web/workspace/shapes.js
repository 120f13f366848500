// How nodes and arrows look on the canvas.

import {h, svg} from '../lib/dom.js';
import {count, counted, rate} from '../lib/format.js';
import {readersOf} from '../program/graph.js';
import {kinds} from '../program/kinds.js';
import {lack, plain} from '../program/write.js';
import {boxHeight, boxWidth} from './layout.js';

/** @import {Box} from '../program/graph.js' */
/** @import {Program} from '../program/program.js' */
/** @import {Point} from './layout.js' */
/** @import {Monitor} from './monitor.js' */

/**
 * Returns how far below a node's top one of its ports is.
 * @param {number} index
 * @param {number} ports
 */
export const portY = (index, ports) => (boxHeight * (index + 1)) / (ports + 1);

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Point} at
 */
function place(element, {x, y}) {
  Object.assign(element.style, {left: `${x}px`, top: `${y}px`});
  return element;
}

/**
 * @param {Program} program
 * @param {Box} node
 */
export function summary(program, node) {
  const {fields} = node;
  if (node.kind === 'stream') return node.outputs[0].name;
  if (node.kind === 'split') return Object.values(fields).filter(value => value && value !== fields.else).join(' | ');
  const own = fields.select ?? fields.pattern ?? fields.template ?? (node.kind === 'filter' ? fields.condition : node.kind === 'query_window' ? fields.extent : fields.timestamp);
  return (own ?? (lack(node) ? fields.columns ?? '' : plain(program.graph, node).replace(/^(FROM )?\S+/, ''))).replace(/\s+/g, ' ').trim();
}

/**
 * @param {Monitor} monitor
 * @param {Box} node
 * @returns {[string, string] | []} Its state, and what it has lost.
 */
function figures(monitor, node) {
  const [box, window, input, out] = [monitor.box(node), monitor.window(node), monitor.input(node), monitor.leaving(node, 0)];
  if (box) {
    const [held, lost] = [box.most_held > 0 && `holds ${count(box.held)}`, box.discarded || box.unmatched];
    if (lost) return [held || `gave ${count(box.out)}`, `${count(lost)} ${box.discarded ? 'discarded' : 'unmatched'}`];
    return [[held, `gave ${count(box.out)}`].filter(Boolean).join(' · '), ''];
  }
  if (window) return [`holds ${counted(window.elements, 'element')}`, ''];
  if (input && !input.exists) return ['', 'no data yet'];
  if (input) return [input.lag ? `${count(input.lag)} unread` : `read ${count(input.read)}`, input.skipped ? `${count(input.skipped)} skipped` : ''];
  return out ? [`gave ${count(out.total)}`, ''] : [];
}

/**
 * @param {Program} program
 * @param {Monitor} monitor
 * @param {Box} node
 * @param {Point} corner
 */
export function nodeShape(program, monitor, node, corner) {
  const {title, family} = kinds[node.kind];
  const {error, selection} = program;
  const unfinished = program.leftOut.has(node.id);
  const wrong = error && node.place && node.place.start <= error.start && error.start < node.place.end;
  const [state, loss] = unfinished ? ['', lack(node) || (node.kind === 'stream' ? 'Nothing reads it yet' : 'Not in the text yet')] : wrong ? ['', error.cause] : monitor.status && !node.running && program.edited && !program.stale ? ['', 'not running yet'] : figures(monitor, node);
  const text = summary(program, node);
  const last = node.kind !== 'stream' && node.outputs.length === 1 && readersOf(program.graph, node).length === 0;
  const selected = selection?.node === node.id && selection.input === undefined;
  /**
   * @param {'input' | 'output'} side
   * @param {unknown[]} ports
   */
  const portsOf = (side, ports) => ports.map((_, i) =>
    place(h('span', {class: 'port', [`data-${side}`]: i, title: side === 'output' && 'Drag to another box'}), {x: side === 'input' ? 0 : boxWidth, y: portY(i, ports.length)}));
  return place(h('div', {
    class: `node ${family} ${unfinished ? 'unfinished' : ''} ${wrong ? 'wrong' : ''}`, role: 'button', tabindex: 0, 'aria-pressed': String(selected),
    'data-key': node.id, 'data-node': node.id, 'data-kind': node.kind,
  },
  h('header', {}, h('strong', {}, title), last && h('em', {}, node.outputs[0].name)), h('code', {title: text}, text),
  h('small', {}, h('span', {}, state), h('span', {class: 'loss', title: loss}, loss)),
  ...portsOf('input', node.inputs), ...portsOf('output', node.outputs)), corner);
}

/**
 * Returns a curve that leaves and reaches each point level.
 * @param {Point[]} points
 */
export function curve([first, ...rest]) {
  let from = first;
  return rest.reduce((path, to) => {
    const bend = to.x > from.x ? (to.x - from.x) / 2 : 60;
    path += ` C${from.x + bend},${from.y} ${to.x - bend},${to.y} ${to.x},${to.y}`;
    from = to;
    return path;
  }, `M${first.x},${first.y}`);
}

/**
 * Returns an arrow's line, and its label, which is what the keyboard reaches.
 * @param {Program} program
 * @param {Monitor} monitor
 * @param {{from: Box, to: Box, input: number, points: Point[]}} arrow
 */
export function arrowShape(program, monitor, {from, to, input, points}) {
  const flow = monitor.arrow(to, input);
  const {name} = from.kind === 'stream' ? {name: ''} : from.outputs[to.inputs[input]?.output ?? 0];
  const selected = program.selection?.node === to.id && program.selection.input === input;
  const data = {'data-key': `${to.id}:${input}`, 'data-node': to.id, 'data-arrow': input};
  const [start, end] = points.slice(-2);
  const d = curve([...points.slice(0, -1), {x: end.x - 10, y: end.y}]);
  const line = svg('g', {...data, class: `arrow ${selected ? 'selected' : ''} ${flow?.perSecond ? 'flowing' : ''}`},
    svg('path', {class: 'reach', d}), svg('path', {class: 'line', d}), svg('path', {class: 'head', d: `M${end.x - 12},${end.y - 4.5}l8,4.5 -8,4.500z`}));
  const words = flow ? `, ${rate(flow.perSecond)}, ${count(flow.depth)} queued` : '';
  const label = h('button', {
    ...data, type: 'button', class: `gauge ${flow ? '' : 'blank'}`, 'aria-pressed': String(selected), 'aria-label': `Arrow from ${kinds[from.kind].title} to ${kinds[to.kind].title}${words}`,
    title: flow && `${count(flow.total)} have passed, and ${count(flow.depth)} are queued`,
  }, name && h('em', {}, name), flow && h('b', {}, rate(flow.perSecond)), flow && h('span', {class: flow.depth > 0 && 'deep'}, `depth ${count(flow.depth)}`));
  return {line, label, at: {x: (start.x + end.x) / 2 - 3, y: (start.y + end.y) / 2}, height: 4 + 14 * label.childElementCount};
}

/**
 * Places the labels of arrows, and moves apart those that would overlap.
 * @param {ReturnType<typeof arrowShape>[]} arrows
 */
export function placeLabels(arrows) {
  for (const column of Map.groupBy(arrows, arrow => Math.round(arrow.at.x / 50)).values()) {
    column.sort((a, b) => a.at.y - b.at.y);
    for (let round = 0; round < column.length * 2; round++) {
      column.slice(1).forEach((lower, i) => {
        const overlap = Math.max(0, (lower.height + column[i].height) / 2 + 2 - (lower.at.y - column[i].at.y));
        [column[i].at.y, lower.at.y] = [column[i].at.y - overlap / 2, lower.at.y + overlap / 2];
      });
    }
  }
  return arrows.map(arrow => place(arrow.label, arrow.at));
}
