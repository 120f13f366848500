import {button, drag, h, onResize, patch, svg} from '../lib/dom.js';
import {empty} from '../lib/parts.js';
import {nodeOf} from '../program/graph.js';
import {addNode, arrange, deleteSelection, join} from './actions.js';
import {boxHeight, boxWidth, layOut} from './layout.js';
import {arrowShape, curve, nodeShape, placeLabels, portY} from './shapes.js';
import {Viewport} from './viewport.js';

/** @import {Box} from '../program/graph.js' */
/** @import {Program} from '../program/program.js' */
/** @import {Point} from './layout.js' */
/** @import {Monitor} from './monitor.js' */

/**
 * Returns the number in a data attribute of an element, or of one around it.
 * @param {?EventTarget} target
 * @param {string} name
 */
function numberAt(target, name) {
  const value = target instanceof Element ? target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) : null;
  return value ? Number(value) : undefined;
}

/** @type {Record<string, Point>} */
const directions = {ArrowLeft: {x: -1, y: 0}, ArrowRight: {x: 1, y: 0}, ArrowUp: {x: 0, y: -1}, ArrowDown: {x: 0, y: 1}};

/** Shows a program's graph, and lets the mouse and the keyboard change it. */
export class Canvas {
  #lines = svg('g');
  #loose = svg('path', {class: 'loose'});
  #labels = h('div');
  #nodes = h('div');
  #notice = h('div', {class: 'notice'});
  #sheet = h('div', {class: 'sheet'}, svg('svg', {'aria-hidden': 'true'}, this.#lines, this.#loose), this.#nodes, this.#labels);
  #frame = h('div', {class: 'frame', tabindex: -1}, this.#sheet);
  #view = new Viewport(this.#frame, this.#sheet);
  #layout = layOut({prologue: '', epilogue: '', nodes: []});
  #shape = '';
  #program;
  #monitor;

  /**
   * @param {Program} program
   * @param {Monitor} monitor
   * @param {AbortSignal} signal
   * @param {() => void} open Takes the keyboard to what is selected.
   */
  constructor(program, monitor, signal, open) {
    this.#program = program;
    this.#monitor = monitor;
    this.open = open;
    const tidy = () => {
      arrange(program.graph);
      this.#view.release();
      this.#draw();
    };
    this.undo = button('Undo (Ctrl+Z)', () => program.undo(), {icon: 'undo', bare: true});
    this.element = h('section', {class: 'canvas', 'aria-label': 'Canvas'}, this.#frame, this.#notice, h('div', {class: 'tools'}, this.undo,
      button('Zoom out', () => this.#view.zoom(0.8), {icon: 'minus', bare: true}), button('Zoom in', () => this.#view.zoom(1.25), {icon: 'plus', bare: true}),
      button('Arrange and fit', tidy, {icon: 'fit', bare: true})));
    this.#frame.addEventListener('pointerdown', event => this.#press(event));
    this.#frame.addEventListener('click', event => this.#select(event.target));
    this.#frame.addEventListener('keydown', event => this.#key(event));
    for (const source of [program, monitor]) source.addEventListener('change', () => this.#draw(), {signal});
    onResize(this.#frame, signal, () => this.#draw());
  }

  /**
   * Adds a node where the pointer is, if that is over the canvas.
   * @param {string} kind
   * @param {PointerEvent} event
   */
  drop(kind, event) {
    const target = document.elementFromPoint(event.clientX, event.clientY);
    if (!this.element.contains(target)) return;
    const {x, y} = this.#view.onSheet(event);
    this.#select(target);
    addNode(this.#program, kind, this.#program.selection ? undefined : {x: x - boxWidth / 2, y: y - boxHeight / 2});
  }

  focus() {
    const chosen = this.#frame.querySelector('[aria-pressed=true]');
    (chosen instanceof HTMLElement ? chosen : this.#frame).focus();
  }

  /** @param {Box} node */
  #corner(node) {
    return node.at ?? this.#layout.corners.get(node.id) ?? {x: 0, y: 0};
  }

  /**
   * @param {Box} node
   * @param {number} output
   */
  #outlet(node, output) {
    const {x, y} = this.#corner(node);
    return {x: x + boxWidth, y: y + portY(output, node.outputs.length)};
  }

  #draw() {
    const program = this.#program;
    const {graph} = program;
    const placed = {...graph, nodes: graph.nodes.filter(node => !node.at || node.inputs.some(Boolean) || graph.nodes.some(other => other.inputs.some(port => port?.node === node.id)))};
    const shape = JSON.stringify(placed.nodes.map(node => [node.id, node.inputs]));
    if (shape !== this.#shape) {
      [this.#shape, this.#layout] = [shape, layOut(placed)];
      if (!graph.nodes.some(node => node.at)) this.#view.release();
    }
    const arrows = graph.nodes.flatMap(to => to.inputs.flatMap((port, input) => {
      const from = nodeOf(graph, port?.node);
      if (!from || !port) return [];
      const gaps = from.at || to.at ? [] : this.#layout.gaps.get(`${to.id}:${input}`) ?? [];
      const {x, y} = this.#corner(to);
      const points = [this.#outlet(from, port.output), ...gaps.flatMap(gap => [gap, {x: gap.x + boxWidth, y: gap.y}]), {x, y: y + portY(input, to.inputs.length)}];
      return arrowShape(program, this.#monitor, {from, to, input, points});
    }));
    const inOrder = graph.nodes.toSorted((a, b) => (this.#layout.corners.get(a.id)?.x ?? 1e9) - (this.#layout.corners.get(b.id)?.x ?? 1e9));
    patch(this.#lines, ...arrows.map(arrow => arrow.line));
    patch(this.#labels, ...placeLabels(arrows));
    patch(this.#nodes, ...inOrder.map(node => nodeShape(program, this.#monitor, node, this.#corner(node))));
    const [xs, ys] = /** @type {const} */ (['x', 'y']).map(axis => graph.nodes.map(node => this.#corner(node)[axis]));
    if (xs.length > 0) this.#view.contain({left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs) + boxWidth, bottom: Math.max(...ys) + boxHeight});
    this.#explain();
  }

  #explain() {
    const {stale, error, graph, canUndo} = this.#program;
    this.undo.disabled = !canUndo;
    this.element.classList.toggle('stale', stale && Boolean(error));
    if (stale && error) patch(this.#notice, h('p', {class: 'pill paused'}, 'The canvas waits until the text can be read'));
    else patch(this.#notice, !stale && graph.nodes.length === 0 && empty('Start with a stream', 'Click Stream above, then the boxes that are to follow it. Or type a query below.'));
  }

  /** @param {?EventTarget} target */
  #select(target) {
    const node = numberAt(target, 'node');
    this.#program.select(node ? {node, input: numberAt(target, 'arrow')} : null);
  }

  /** @param {PointerEvent} start */
  #press(start) {
    const node = nodeOf(this.#program.graph, numberAt(start.target, 'node'));
    const output = numberAt(start.target, 'output');
    if (!node || numberAt(start.target, 'arrow') !== undefined || this.#program.stale) return this.#view.pan(start);
    if (output !== undefined) return this.#pull(start, node, output);
    const [grip, corner] = [this.#view.onSheet(start), this.#corner(node)];
    drag(start, event => {
      const {x, y} = this.#view.onSheet(event);
      node.at = {x: corner.x + x - grip.x, y: corner.y + y - grip.y};
      this.#view.hold();
      this.#draw();
    });
  }

  /**
   * Drags a new arrow out of a node.
   * @param {PointerEvent} start
   * @param {Box} from
   * @param {number} output
   */
  #pull(start, from, output) {
    drag(start, event => this.#loose.setAttribute('d', curve([this.#outlet(from, output), this.#view.onSheet(event)])), event => {
      const target = document.elementFromPoint(event.clientX, event.clientY);
      const to = nodeOf(this.#program.graph, numberAt(target, 'node'));
      this.#loose.removeAttribute('d');
      if (to && to !== from) join(this.#program, {node: from.id, output}, to, numberAt(target, 'input') ?? numberAt(target, 'arrow'));
    });
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const {key, target} = event;
    if (key === 'z' && (event.ctrlKey || event.metaKey)) this.#program.undo();
    else if (event.ctrlKey || event.metaKey || event.altKey) return;
    else if (key === 'Escape') this.#program.select(null);
    else if (key in directions) this.#step(target, directions[key]);
    else if (['Enter', ' ', 'Delete', 'Backspace'].includes(key)) {
      if (target !== this.#frame) this.#select(target);
      if (key === 'Enter') this.open();
      else if (key !== ' ') deleteSelection(this.#program);
      if (key !== 'Enter') this.focus();
    } else return;
    event.preventDefault();
  }

  /**
   * Moves the focus to the nearest node or arrow in a direction.
   * @param {?EventTarget} from
   * @param {Point} direction
   */
  #step(from, direction) {
    /** @param {Element} element */
    const middle = element => {
      const {x, y, width, height} = element.getBoundingClientRect();
      return {x: x + width / 2, y: y + height / 2};
    };
    const here = middle(from instanceof Element ? from : this.#frame);
    const [nearest] = [...this.#nodes.children, ...this.#labels.children].flatMap(element => {
      const [dx, dy] = [middle(element).x - here.x, middle(element).y - here.y];
      const [along, across] = [dx * direction.x + dy * direction.y, Math.abs(dx * direction.y + dy * direction.x)];
      return along > 4 && element instanceof HTMLElement ? {element, distance: along + 2 * across} : [];
    }).sort((a, b) => a.distance - b.distance);
    nearest?.element.focus();
    if (nearest) this.#select(nearest.element);
  }
}
