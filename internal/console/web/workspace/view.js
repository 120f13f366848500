import {sleep} from '../lib/api.js';
import {drag, h} from '../lib/dom.js';
import {addNode} from './actions.js';
import {Canvas} from './canvas.js';
import {editor} from './editor.js';
import {inspector} from './inspector.js';
import {palette} from './palette.js';
import {peek} from './peek.js';

/** @import {Program} from '../program/program.js' */
/** @import {Monitor} from './monitor.js' */

/**
 * Returns the bar that shares the height between the canvas and the panels.
 * @param {HTMLElement} canvas
 */
function divider(canvas) {
  /** @param {number} height */
  const resize = height => (canvas.style.flex = `0 1 ${Math.max(80, height)}px`);
  return h('div', {
    class: 'divider', role: 'separator', tabindex: 0, 'aria-label': 'Height of the canvas',
    onpointerdown: (/** @type {PointerEvent} */ start) => drag(start, event => resize(event.clientY - canvas.getBoundingClientRect().top)),
    onkeydown: (/** @type {KeyboardEvent} */ {key}) => /^Arrow(Up|Down)$/.test(key) && resize(canvas.offsetHeight + (key === 'ArrowUp' ? -30 : 30)),
  });
}

/**
 * @param {Monitor} monitor
 * @param {Program} program
 * @param {AbortSignal} signal
 */
export function networkView(monitor, program, signal) {
  const details = inspector(program, monitor, signal);
  const canvas = new Canvas(program, monitor, signal, details.focus);
  const boxes = palette(async (kind, dropped) => {
    while (program.stale && !program.checked && !signal.aborted) await sleep(20);
    if (dropped) canvas.drop(kind, dropped);
    else addNode(program, kind);
    details.focus();
  });
  details.element.addEventListener('keydown', ({key}) => key === 'Escape' && canvas.focus());
  return h('div', {class: 'workspace'}, boxes, canvas.element, divider(canvas.element),
    h('div', {class: 'panels'}, editor(program, signal), details.element, peek(program, monitor, signal)));
}
