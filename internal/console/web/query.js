// The page of one query: its name, its state and its two views.

import {json, queryPath, request} from './lib/api.js';
import {ask, messageOf, toast} from './lib/dialog.js';
import {button, h, patch} from './lib/dom.js';
import {empty, pill} from './lib/parts.js';
import {look, queryNamed, server} from './lib/server.js';
import {draftOf, forgetDraft, moveDraft} from './program/drafts.js';
import {resultsView} from './results/view.js';
import {Monitor} from './workspace/monitor.js';
import {networkView} from './workspace/view.js';

/** @import {Program} from './program/program.js' */

function freeName() {
  let n = 1;
  while (queryNamed(`query-${n}`)) n++;
  return `query-${n}`;
}

/**
 * @param {string} name
 * @param {Program} program
 * @param {boolean} isNew
 */
async function register(name, program, isNew) {
  if (!name || name.startsWith('.')) return toast('Give the query a name that does not start with a dot.', 'bad');
  if (document.activeElement instanceof HTMLElement) document.activeElement.dispatchEvent(new Event('change')); // a name that is being typed
  const left = program.graph.nodes.filter(node => program.leftOut.has(node.id)).length;
  if (program.empty) return toast(left ? 'Fill in the dashed boxes and connect them to a stream first.' : 'There is nothing to run yet. Add a stream and a box, or type a query.', 'bad');
  if (left > 0 && !await ask('Run without the dashed boxes?', [h('p', {}, 'They are unfinished, or nothing finished leads to them, so the text leaves them out.')], {action: 'Run'})) return;
  if (isNew) await look();
  if (isNew && queryNamed(name) && !await ask(`Replace ${name}?`, [h('p', {}, 'A query with this name is running. Its results so far will stay.')], {action: 'Replace'})) return;
  const {text} = program;
  await json(queryPath(name), {method: 'PUT', body: text, headers: {'Content-Type': 'application/sparql-query'}});
  program.register(text);
  toast(`${name} is running.`);
  if (isNew) {
    moveDraft('', name);
    location.hash = `#/${queryPath(name)}`;
  }
}

/** @param {string} name */
async function remove(name) {
  const content = [h('p', {}, 'Its results go with it, and queries that read its outputs are paused. Its input streams stay.')];
  if (!await ask(`Delete ${name}?`, content, {action: 'Delete', danger: true, submit: () => request(queryPath(name), {method: 'DELETE'}).then(() => look())})) return;
  forgetDraft(name);
  location.hash = '#/';
}

/**
 * @param {string} name Empty for a new query.
 * @param {string | undefined} tab
 * @param {AbortSignal} signal
 */
export function queryPage(name, tab, signal) {
  const program = draftOf(name);
  const monitor = new Monitor(name, program, signal);
  const nameInput = h('input', {class: 'name', 'aria-label': 'Name of the query', value: freeName(), spellcheck: 'false'});
  if (!server.known) server.addEventListener('change', () => nameInput.setAttribute('value', freeName()), {once: true, signal});
  const run = () => register(name || nameInput.value.trim(), program, !name).catch(error => toast(messageOf(error).replace(/^[^ ]*:(\d+):\d+:/, 'Line $1:'), 'bad'));
  const [state, actions] = [h('span', {class: 'state'}), h('span', {class: 'actions'})];
  const missing = h('div', {class: 'cover', hidden: true}, empty(`There is no query ${name}`, 'It may have been deleted.', h('a', {class: 'button', href: '#/'}, 'See all queries')));
  /**
   * @param {string} label
   * @param {string} path
   */
  const tabLink = (label, path) => h('a', {href: `#/${queryPath(name)}${path}`, 'aria-current': (tab === 'results') === Boolean(path) && 'page'}, label);

  function draw() {
    const {status} = monitor;
    const edited = Boolean(status) && program.edited;
    const action = edited ? 'Run changes' : status?.state === 'paused' ? 'Resume' : 'Run';
    const idle = Boolean(name) && action === 'Run' && !monitor.missing;
    missing.hidden = !monitor.missing || !program.empty;
    patch(state, status && pill(status.state), edited && pill('edited'));
    patch(actions,
      h('span', {}, edited && button('Discard changes', () => program.load(program.registered ?? ''))),
      h('span', {title: 'Ctrl+Enter'}, !idle && button(action, run, {icon: 'play', look: 'primary'})),
      status && button('Delete the query', () => remove(name), {icon: 'trash', bare: true}));
  }
  program.addEventListener('change', draw, {signal});
  monitor.addEventListener('change', draw, {signal});
  addEventListener('keydown', event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(), {signal});
  draw();
  return h('div', {class: 'query'},
    h('header', {class: 'heading'},
      name ? h('h1', {}, name) : nameInput, state,
      name && h('nav', {class: 'tabs', 'aria-label': 'Views'}, tabLink('Network', ''), tabLink('Results', '/results')),
      actions),
    name && tab === 'results' ? resultsView(monitor, program, signal) : networkView(monitor, program, signal),
    missing);
}
