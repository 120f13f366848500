// The text is typed in a transparent field, over a copy that has the colours and the marks.

import {button, h, patch} from '../lib/dom.js';
import {explain} from '../lib/format.js';
import {panel} from '../lib/parts.js';

/** @import {Mark} from '../lib/types.js' */
/** @import {Program} from '../program/program.js' */

/** @param {Program} program */
function coloured({text, tokens, error, warnings, selected, stale}) {
  const chosen = stale ? undefined : selected?.place;
  /** @type {(Node | string)[]} */
  const parts = [];
  let [at, into] = [0, parts];
  /** @param {number} end */
  const skipTo = end => into.push(text.slice(at, (at = Math.max(at, end))));
  for (const [start, end, kind] of tokens) {
    skipTo(start);
    if (start === chosen?.start) into = [];
    const mark = error?.start === start && error.end > 0 ? 'error' : warnings.some(warning => warning.start === start) ? 'warning' : '';
    into.push(h('span', {class: `${kind} ${mark}`}, text.slice(start, (at = end))));
    if (into !== parts && end >= (chosen?.end ?? 0)) {
      parts.push(h('mark', {}, ...into));
      into = parts;
    }
  }
  if (into !== parts) parts.push(...into);
  return [...parts, `${text.slice(at)}\n`];
}

/**
 * @param {Program} program
 * @param {AbortSignal} signal
 */
export function editor(program, signal) {
  const field = h('textarea', {'aria-label': 'Text of the program', spellcheck: 'false', autocapitalize: 'off', wrap: 'off'});
  const [copy, numbers, message] = [h('pre', {'aria-hidden': 'true'}), h('pre', {class: 'numbers', 'aria-hidden': 'true'}), h('div', {class: 'message', role: 'status'})];
  const scroller = h('div', {class: 'code'}, numbers, h('div', {class: 'layers'}, copy, field));
  const rewrite = button('Tidy', () => program.edit(graph => graph.nodes.forEach(node => (node.written = undefined))), {look: 'quiet'});
  rewrite.title = 'Write the text anew from the canvas';
  const element = panel('Text', [rewrite], scroller, message);
  element.classList.add('editor');

  /** @param {Mark} mark */
  const complaint = mark => h('button', {type: 'button', class: program.error ? 'bad' : 'warn', 'data-key': mark.start, onclick: () => {
    field.focus();
    field.setSelectionRange(mark.start, mark.end);
    copy.querySelector('.error, .warning')?.scrollIntoView({block: 'nearest', inline: 'nearest'});
  }}, mark.line && h('b', {}, `${mark.line}:${mark.column} `), explain(mark));

  let shown = program.selection?.node;
  let rewritten = false; // which the browser's own undo knows nothing of
  function draw() {
    if (field.value !== program.text.replace(/\r\n?/g, '\n')) [rewritten, field.value] = [Boolean(field.value), program.text];
    copy.replaceChildren(...coloured(program));
    patch(numbers, program.text.split('\n').map((_, i) => i + 1).join('\n'));
    const mark = program.error ?? program.warnings.at(0);
    if (program.checked) patch(message, mark && complaint(mark));
    element.ariaBusy = String(!program.checked);
    field.ariaInvalid = String(Boolean(program.error));
    rewrite.disabled = program.stale || program.empty;
    if (shown !== program.selection?.node && document.activeElement !== field) copy.querySelector('mark > span')?.scrollIntoView({block: 'nearest'});
    shown = program.selection?.node;
  }

  field.addEventListener('input', () => program.type(field.value, 'typing'));
  field.addEventListener('keydown', event => {
    if (!rewritten || event.key !== 'z' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    program.undo();
  });
  field.addEventListener('click', () => {
    const at = field.selectionStart;
    const within = program.graph.nodes.filter(({place}) => place && place.start <= at && at <= place.end);
    if (!program.stale) program.select(within.length > 0 ? {node: within[0].id} : null);
  });
  program.addEventListener('change', draw, {signal});
  draw();
  return element;
}
