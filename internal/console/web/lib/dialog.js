import {button, h} from './dom.js';

/** @import {Child} from './dom.js' */

/**
 * Shows a form until it is submitted or given up, and reports which. If submit throws, the form stays and says why.
 * @param {string} title
 * @param {Child[]} content
 * @param {{action: string, danger?: boolean, submit?: () => unknown}} options
 * @returns {Promise<boolean>}
 */
export function ask(title, content, {action, danger, submit}) {
  const trouble = h('p', {class: 'trouble', role: 'alert'});
  const go = h('button', {class: `button ${danger ? 'danger' : 'primary'}`}, action);
  /** @param {Event} event */
  const onsubmit = async event => {
    event.preventDefault();
    go.disabled = true;
    try {
      await submit?.();
      dialog.close('done');
    } catch (error) {
      trouble.textContent = messageOf(error);
    }
    go.disabled = false;
  };
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', {'aria-label': title},
    h('form', {onsubmit}, h('h2', {}, title), ...content, trouble, h('footer', {}, button('Cancel', () => dialog.close()), go)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise(resolve => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'done');
    });
  });
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

export const toasts = h('div', {class: 'toasts', role: 'status'});

/**
 * @param {string} text
 * @param {'good' | 'bad'} tone
 */
export function toast(text, tone = 'good') {
  const shown = h('div', {class: `toast ${tone}`}, text);
  shown.addEventListener('click', () => shown.remove());
  toasts.querySelector('.good')?.remove();
  toasts.append(shown);
  setTimeout(() => shown.remove(), Math.max(4000, 70 * text.length));
}
