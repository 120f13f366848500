// What is being edited outlasts its page, and its text a reload too. A new query has the empty name.

import {Program} from './program.js';

/** @type {Map<string, Program>} */
const drafts = new Map();

const blank = 'PREFIX : <http://example.org/>\n\n';

/** @param {string} name */
export function draftOf(name) {
  const known = drafts.get(name);
  if (known) return known;
  const program = new Program();
  const text = sessionStorage.getItem(`draft ${name}`) ?? (name ? '' : blank);
  if (text) program.type(text);
  program.addEventListener('change', () => {
    const [key] = [...drafts].find(([, draft]) => draft === program) ?? [];
    if (key !== undefined && program.edited && program.text) sessionStorage.setItem(`draft ${key}`, program.text);
    else sessionStorage.removeItem(`draft ${key}`);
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
