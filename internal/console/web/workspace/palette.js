import {drag, h} from '../lib/dom.js';
import {kinds} from '../program/kinds.js';

/**
 * Returns the kinds of node, to click or to drag. The arrow keys move among them.
 * @param {(kind: string, dropped?: PointerEvent) => void} add
 */
export function palette(add) {
  const offered = Object.entries(kinds).filter(([kind]) => kind !== 'into' && kind !== 'query_window');
  const buttons = offered.map(([kind, {title, family, help}], i) => {
    /** @param {PointerEvent} start */
    const onpointerdown = start => {
      const ghost = h('div', {class: `ghost ${family}`}, title);
      drag(start, event => {
        document.body.append(ghost);
        Object.assign(ghost.style, {left: `${event.clientX}px`, top: `${event.clientY}px`});
      }, event => {
        ghost.remove();
        add(kind, event);
      });
    };
    const first = family !== offered[i - 1]?.[1].family;
    return h('button', {type: 'button', class: `${family} ${first ? 'first' : ''}`, title: help, tabindex: i === 0 ? 0 : -1, 'data-add': kind, onclick: () => add(kind), onpointerdown}, title);
  });
  /** @param {KeyboardEvent} event */
  const onkeydown = event => {
    const at = buttons.findIndex(button => button === event.target);
    const next = buttons[at + ({ArrowLeft: -1, ArrowRight: 1}[event.key] ?? Infinity)];
    if (!next) return;
    [buttons[at].tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  };
  return h('div', {class: 'palette', role: 'toolbar', 'aria-label': 'Add a box', onkeydown}, ...buttons);
}
