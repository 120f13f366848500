// The panel about what is selected: a node's figures and form, an arrow's figures, or else how the query is doing.

import {button, fill, h, patch} from '../lib/dom.js';
import {bytes, count, explain, moment, rate} from '../lib/format.js';
import {empty, facts, streamLink} from '../lib/parts.js';
import {nodeOf} from '../program/graph.js';
import {kinds} from '../program/kinds.js';
import {waitInWords} from '../streams/waits.js';
import {deleteSelection} from './actions.js';
import {form} from './form.js';

/** @import {Child} from '../lib/dom.js' */
/** @import {Box} from '../program/graph.js' */
/** @import {Program} from '../program/program.js' */
/** @import {Monitor} from './monitor.js' */

/** @param {Monitor} monitor */
function queryFacts({status}) {
  if (!status) return [empty('Not running yet', 'Select a box to fill in its form. Press Run when the text is as you want it.')];
  const waits = [...new Map(status.waits_for.map(wait => [wait.stream, wait])).values()];
  const doubts = [
    ...status.warnings.map(explain), ...status.inputs.flatMap(input => input.reasons.slice(-1).map(explain)),
    ...status.expression_errors.map(({expression, count: n}) => `${expression} has had no value ${count(n)} times`),
  ];
  return [
    status.reason && h('p', {class: 'callout bad'}, explain(status.reason)),
    facts([
      ['Results', count(status.results)], ['Latest', moment(status.latest)], ['Unread posts', count(status.lag)],
      ['State', `${bytes(status.state_bytes)} of ${bytes(status.budget)}`], ...(status.parts ? [/** @type {[string, string]} */ (['Parts', count(status.parts.length)])] : []),
    ]),
    ...waits.map(wait => h('p', {class: 'callout'}, 'It ', ...waitInWords(wait, status))),
    ...doubts.map(text => h('p', {class: 'callout warn'}, text)),
    h('details', {}, h('summary', {}, 'Plan'), h('pre', {}, status.plan)),
  ];
}

/**
 * @param {Monitor} monitor
 * @param {Box} node
 * @returns {[string, Child][]}
 */
function nodeFacts(monitor, node) {
  const [box, window, input] = [monitor.box(node), monitor.window(node), monitor.input(node)];
  if (box) return [['In, out', `${count(box.in)}, ${count(box.out)}`], ['Holds', `${count(box.held)}, at most ${count(box.most_held)}`], ['Discarded', count(box.discarded)]];
  if (window) return [['Holds', count(window.elements)], ['Oldest', moment(window.oldest)], ['Newest', moment(window.newest)]];
  return input ? [['Stream', streamLink(input.stream)], ['Read', count(input.read)], ['Unread posts', count(input.lag)]] : [];
}

/**
 * @param {Program} program
 * @param {Monitor} monitor
 * @param {Box} to
 * @param {number} input
 */
function arrowFacts(program, monitor, to, input) {
  const port = to.inputs[input];
  const from = nodeOf(program.graph, port?.node);
  const flow = monitor.arrow(to, input);
  const variables = from?.outputs[port?.output ?? 0].variables ?? [];
  /** @type {[string, Child][]} */
  const pairs = [['From', from && kinds[from.kind].title], ['To', kinds[to.kind].title]];
  if (variables.length > 0) pairs.push(['Binds', h('code', {}, variables.map(name => `?${name}`).join(' '))]);
  if (flow) pairs.push(['Rate', rate(flow.perSecond)], ['Passed', count(flow.total)], ['Depth', count(flow.depth)]);
  return [facts(pairs), h('p', {class: 'help'}, 'Its depth is what waits for time to move on, or for its turn. Click a box in the palette to put it into this arrow.')];
}

/**
 * @param {Program} program
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
export function inspector(program, monitor, signal) {
  const [title, figures, fields] = [h('h2'), h('div', {class: 'figures'}), h('fieldset')];
  const remove = button('Delete', () => deleteSelection(program), {icon: 'trash', look: 'quiet'});
  const element = h('section', {class: 'panel inspector', 'aria-label': 'Selection', tabindex: -1}, h('header', {}, title, remove), h('div', {class: 'body'}, fields, figures));
  /** @type {{node?: Box, shape?: string}} */
  let shown = {};

  function draw() {
    const {selected, selection, graph} = program;
    const input = selection?.input;
    const node = input === undefined ? selected : undefined;
    const shape = JSON.stringify([node?.outputs.length, graph.nodes.map(other => [other.id, other.inputs])]);
    if (node !== shown.node || shape !== shown.shape) {
      const focused = fields.contains(document.activeElement) && node?.id === shown.node?.id && document.activeElement?.getAttribute('name');
      fill(fields, node && form(program, node));
      if (focused) /** @type {?HTMLElement} */ (fields.querySelector(`[name="${focused}"]`))?.focus();
      if (node?.id !== shown.node?.id) fields.parentElement?.scrollTo(0, 0);
      shown = {node, shape};
    }
    fields.disabled = remove.disabled = program.stale;
    remove.hidden = !selected;
    title.textContent = node ? kinds[node.kind].title : selected ? 'Arrow' : 'Query';
    patch(figures, ...(node ? [facts(nodeFacts(monitor, node))] : selected ? arrowFacts(program, monitor, selected, input ?? 0) : queryFacts(monitor)));
  }
  for (const source of [program, monitor]) source.addEventListener('change', draw, {signal});
  draw();
  return {element, focus: () => /** @type {HTMLElement} */ (fields.querySelector('textarea, select') ?? element).focus()};
}
