// What is being edited outlasts its page, and a reload too. A new query has the empty name.

import {reserveIds} from './graph.js';
import {Program} from './program.js';

/** @type {Map<string, Program>} */
const drafts = new Map();

const blank = 'PREFIX : <http://example.org/>\n\n';

/** @param {string} name */
export function draftOf(name) {
  const known = drafts.get(name);
  if (known) return known;
  const program = new Program();
  /** @type {{text: string, graph: import('./graph.js').Graph | false}} */
  const {text, graph} = JSON.parse(sessionStorage.getItem(`draft ${name}`) ?? 'null') ?? {text: name ? '' : blank};
  if (graph) {
    reserveIds(graph);
    program.edit(own => Object.assign(own, graph));
  } else if (text) program.type(text);
  program.addEventListener('change', () => {
    const [key] = [...drafts].find(([, draft]) => draft === program) ?? [];
    const unfinished = program.leftOut.size > 0 && !program.stale; // which the text alone would lose
    if (key === undefined || !(program.edited || unfinished)) sessionStorage.removeItem(`draft ${key}`);
    else sessionStorage.setItem(`draft ${key}`, JSON.stringify({text: program.text, graph: unfinished && program.graph}));
  });
  drafts.set(name, program);
  return program;
}

/** @param {string} name */
export function forgetDraft(name) {
  drafts.delete(name);
  sessionStorage.removeItem(`draft ${name}`);
}

/**
 * @param {string} from
 * @param {string} to
 */
export function moveDraft(from, to) {
  const program = draftOf(from);
  [from, to].forEach(forgetDraft);
  drafts.set(to, program);
}
