// Lays a graph out from left to right, in columns. An arrow that crosses a column has a gap of its own there.

/** @import {Box, Graph} from '../program/graph.js' */

export const [boxWidth, boxHeight] = [172, 74];
const [columnGap, rowGap, laneHeight] = [100, 22, 16];

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{column: number, y: number, height: number, before: {cell: Cell, output: number}[], after: Cell[]}} Cell
 */

/**
 * Puts each node after all that it reads, and then as near as may be to its first reader.
 * @param {Graph} graph
 */
function columnsOf(graph) {
  const byId = new Map(graph.nodes.map(node => [node.id, node]));
  /** @type {Map<Box, number>} */
  const columns = new Map();
  /** @param {Box} node */
  const sources = node => node.inputs.flatMap(port => byId.get(port?.node ?? 0) ?? []);
  /**
   * @param {Box} node
   * @returns {number}
   */
  const columnOf = node => {
    if (!columns.has(node)) columns.set(node, 0).set(node, Math.max(-1, ...sources(node).map(columnOf)) + 1);
    return columns.get(node) ?? 0;
  };
  for (const node of graph.nodes.toSorted((a, b) => columnOf(b) - columnOf(a))) {
    const readers = graph.nodes.filter(other => sources(other).includes(node)).map(columnOf);
    if (readers.length > 0) columns.set(node, Math.max(columnOf(node), Math.min(...readers) - 1));
  }
  return columnOf;
}

/**
 * Moves a column's cells as near to where they want to be as their order allows: a run that collides moves as one.
 * @param {Cell[]} cells
 * @param {(cell: Cell) => number[]} wishes
 */
function settle(cells, wishes) {
  const wanted = new Map(cells.map(cell => {
    const ys = wishes(cell);
    return [cell, ys.length > 0 ? ys.reduce((a, b) => a + b) / ys.length : cell.y];
  }));
  cells.sort((a, b) => (wanted.get(a) ?? 0) - (wanted.get(b) ?? 0));
  /** @type {{top: number, height: number, cells: Cell[]}[]} */
  const runs = [];
  for (const cell of cells) {
    let run = {top: (wanted.get(cell) ?? 0) - cell.height / 2, height: cell.height + rowGap, cells: [cell]};
    for (let last = runs.at(-1); last && last.top + last.height > run.top; last = runs.at(-1)) {
      runs.pop();
      const top = (last.top * last.cells.length + (run.top - last.height) * run.cells.length) / (last.cells.length + run.cells.length);
      run = {top, height: last.height + run.height, cells: [...last.cells, ...run.cells]};
    }
    runs.push(run);
  }
  for (let {top, cells: run} of runs) {
    for (const cell of run) [cell.y, top] = [top + cell.height / 2, top + cell.height + rowGap];
  }
}

/**
 * Returns each node's top left corner, and the gaps through which each arrow goes, by "node:input".
 * @param {Graph} graph
 */
export function layOut(graph) {
  const columnOf = columnsOf(graph);
  /** @type {Cell[][]} */
  const columns = [];
  /**
   * @param {number} column
   * @param {number} height
   */
  const newCell = (column, height) => {
    /** @type {Cell} */
    const cell = {column, height, y: 0, before: [], after: []};
    cell.y = ((columns[column] ??= []).push(cell) - 1) * (boxHeight + rowGap);
    return cell;
  };
  const cells = new Map(graph.nodes.map(node => [node.id, newCell(columnOf(node), boxHeight)]));
  /** @type {Map<string, Cell[]>} */
  const lanes = new Map();
  for (const {id, inputs} of graph.nodes) {
    inputs.forEach((port, input) => {
      const [from, to] = [cells.get(port?.node ?? 0), cells.get(id)];
      if (!port || !from || !to) return;
      const lane = Array.from({length: to.column - from.column - 1}, (_, i) => newCell(from.column + 1 + i, laneHeight));
      lanes.set(`${id}:${input}`, lane);
      [...lane, to].reduce((left, right) => {
        left.after.push(right);
        right.before.push({cell: left, output: left === from ? port.output : 0});
        return right;
      }, from);
    });
  }
  for (let sweep = 0; sweep < 4; sweep++) {
    columns.forEach(column => settle(column, cell => cell.before.map(({cell: left, output}) => left.y + output / 100)));
    columns.toReversed().forEach(column => column && settle(column, cell => cell.after.map(right => right.y - right.before.length / 200 + right.before.findIndex(b => b.cell === cell) / 100)));
  }
  columns.forEach(column => settle(column, cell => cell.before.map(({cell: left, output}) => left.y + output / 100)));
  /** @param {Cell} cell */
  const xOf = cell => cell.column * (boxWidth + columnGap);
  return {
    corners: new Map([...cells].map(([id, cell]) => [id, {x: xOf(cell), y: Math.round(cell.y - boxHeight / 2)}])),
    gaps: new Map([...lanes].map(([key, lane]) => [key, lane.map(cell => ({x: xOf(cell), y: Math.round(cell.y)}))])),
  };
}
