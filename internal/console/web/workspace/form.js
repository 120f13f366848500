// The form of one node. Every change goes to the program at once.

import {button, fill, h} from '../lib/dom.js';
import {disconnect, fitOutputs, readInline} from '../program/graph.js';
import {conditionsOf, kinds} from '../program/kinds.js';
import {join, refusal} from './actions.js';
import {apply, declarationsFor, hintsFor} from './hints.js';
import {summary} from './shapes.js';

/** @import {Box} from '../program/graph.js' */
/** @import {Field} from '../program/kinds.js' */
/** @import {Program} from '../program/program.js' */
/** @import {Hint} from './hints.js' */

/**
 * A field has its hints below it while it is the one last used.
 * @param {Program} program
 * @param {Box} node
 * @param {Field} field
 * @param {string} value
 * @param {(value: string, hint?: Hint) => void} set
 */
function textField(program, node, {key, label, type, example}, value, set) {
  const input = h('textarea', {name: key, rows: 1, placeholder: example, spellcheck: 'false', autocapitalize: 'off'});
  const offered = h('div', {class: 'hints'});
  const element = h('div', {class: 'field'}, h('label', {}, label, input), offered);
  /** @param {Hint} [hint] */
  const changed = hint => program.edit(graph => {
    set((value = input.value), hint);
    if (hint) graph.prologue = graph.prologue.replace(/\n?$/, end => declarationsFor(program, hint) + end);
  }, `${node.id} ${key}`);
  /** @param {Hint} hint */
  const chip = hint => h('button', {type: 'button', tabindex: hint.put === 'caret' && -1, title: hint.stream, onmousedown: (/** @type {Event} */ event) => event.preventDefault(), onclick: () => {
    input.focus();
    apply(input, hint);
    changed(hint);
  }}, hint.label);
  input.value = value;
  if (type !== 'stream' && type !== 'output') input.addEventListener('input', () => changed());
  else { // half of a stream's name may be all of another's
    input.addEventListener('change', () => input.value.trim() !== value && changed());
    input.addEventListener('keydown', event => event.key === 'Enter' && !event.ctrlKey && (event.preventDefault(), changed()));
  }
  input.addEventListener('focus', async () => {
    const rows = await hintsFor(program, node, type);
    if (document.activeElement !== input || offered.hasChildNodes()) return;
    element.closest('form')?.querySelectorAll('.hints').forEach(other => fill(other));
    fill(offered, ...rows.filter(row => row.length > 0).map(row => h('div', {}, ...row.map(chip))));
    element.scrollIntoView({block: 'nearest'});
  });
  return element;
}

/**
 * @param {Program} program
 * @param {Box} node
 * @param {Field} field
 */
function ownField(program, node, field) {
  const {key, label, type} = field;
  if (type !== 'flag') return textField(program, node, field, node.fields[key] ?? '', value => (node.fields[key] = value));
  const box = h('input', {type: 'checkbox', name: key, checked: Boolean(node.fields[key]), onchange: () => program.edit(graph => {
    node.fields[key] = box.checked ? key : '';
    fitOutputs(graph, node);
  })});
  return h('label', {class: 'flag'}, box, label);
}

/**
 * @param {Program} program
 * @param {Box} node
 */
function nameFields(program, node) {
  if (node.kind === 'query_window') return [];
  if (readInline(program.graph, node)) return [h('p', {}, 'A query’s pattern names this stream. Change the name in the text.')];
  return node.outputs.map((output, i) => {
    const field = node.kind === 'stream' ? {key: 'stream', label: 'Name', type: 'stream', example: ':name, <IRI> or a word'}
      : {key: `into${i}`, label: `Name of ${node.outputs.length > 1 ? `output ${i + 1}` : 'the output'}`, type: 'output', example: 'none'};
    return textField(program, node, field, output.name, (value, hint) => Object.assign(output, {name: value.trim(), stream: hint?.stream ?? '', invented: false}));
  });
}

/**
 * The keyboard's way to draw arrows.
 * @param {Program} program
 * @param {Box} node
 */
function inputFields(program, node) {
  const {graph} = program;
  const choices = graph.nodes.flatMap(from => from.outputs.map((_, output) => ({from, port: {node: from.id, output}})));
  const inputs = [...node.inputs, ...(kinds[node.kind].open && !node.inputs.includes(null) ? [null] : [])];
  return inputs.map((own, input) => {
    const options = choices.map(({from, port}, i) => {
      const selected = own?.node === port.node && own.output === port.output;
      const text = `${kinds[from.kind].title}${from.outputs.length > 1 ? ` ${port.output + 1}` : ''}: ${summary(program, from).slice(0, 40)}`;
      return (selected || !refusal(graph, from, node)) && h('option', {value: i, selected}, text);
    });
    const select = h('select', {name: `input${input}`, disabled: Boolean(node.fields.inline), onchange: () => {
      if (select.value) join(program, choices[Number(select.value)].port, node, input);
      else program.edit(() => disconnect(node, input));
    }}, h('option', {value: ''}, 'none'), ...options);
    return h('label', {class: 'field'}, inputs.length > 1 ? `Input ${input + 1}` : 'Input', select);
  });
}

/**
 * @param {Program} program
 * @param {Box} node
 */
function splitFields(program, node) {
  const keys = conditionsOf(node.fields);
  const [condition, rest] = kinds.split.fields;
  const more = button('Add a condition', () => program.edit(graph => {
    node.fields[`condition${keys.length + 1}`] = '';
    fitOutputs(graph, node, keys.length);
  }), {icon: 'plus', look: 'quiet'});
  const fewer = keys.length > 1 && button('Remove the last', () => program.edit(graph => {
    delete node.fields[keys[keys.length - 1]];
    fitOutputs(graph, node, keys.length - 1);
  }), {icon: 'minus', look: 'quiet'});
  return [...keys.map((key, i) => ownField(program, node, {...condition, key, label: `Condition ${i + 1}`})), h('div', {}, more, fewer), ownField(program, node, rest)];
}

/**
 * @param {Program} program
 * @param {Box} node
 */
export function form(program, node) {
  const {fields, help} = kinds[node.kind];
  const groups = [...Map.groupBy(fields, field => field.group ?? '')].flatMap(([title, own]) => {
    /** @type {HTMLElement[]} */
    const inputs = own.map(field => ownField(program, node, field));
    return title ? [h('details', {open: own.some(field => node.fields[field.key])}, h('summary', {}, title), ...inputs)] : inputs;
  });
  const own = node.fields.inline ? [h('p', {}, 'It is written inside its query’s pattern. Change it there.')] : node.kind === 'split' ? splitFields(program, node) : groups;
  return h('form', {onsubmit: (/** @type {Event} */ event) => event.preventDefault()},
    h('p', {class: 'help'}, help), ...own, ...nameFields(program, node), ...inputFields(program, node));
}
