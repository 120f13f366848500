// Elements are made from tags, attributes and text. No string is ever read as markup.

/**
 * @typedef {Node | string | number | false | null | undefined} Child
 * @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Attributes
 */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event that follows "on" in its name.
 * @param {Child[]} children
 */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? '' : String(value));
  }
  return fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return dress(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {Child[]} children */
function nodesOf(children) {
  return children.flatMap(child => (child instanceof Node ? [child] : child || child === 0 ? [document.createTextNode(String(child))] : []));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/**
 * Is fill, but changes only what differs, so that focus, selection and a click under way survive.
 * An element that stays also keeps its listeners, so those must depend on no more than its data-key.
 * @param {Element} element
 * @param {Child[]} children
 */
export function patch(element, ...children) {
  const wanted = nodesOf(children);
  wanted.forEach((next, i) => {
    const old = element.childNodes[i];
    if (!old) element.append(next);
    else if (old instanceof Element && next instanceof Element && old.tagName === next.tagName && old.getAttribute('data-key') === next.getAttribute('data-key')) update(old, next);
    else if (!old.isEqualNode(next)) old.replaceWith(next);
  });
  while (element.childNodes.length > wanted.length) element.lastChild?.remove();
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function update(old, next) {
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name) && name !== 'open' && name !== 'style') old.removeAttribute(name);
  }
  for (const {name, value} of next.attributes) {
    if (name === 'style' && old instanceof HTMLElement) old.style.cssText = value;
    else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patch(old, ...next.childNodes);
}

const outlines = {
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  upload: 'M8 10.5V2.5M5 5.5l3-3 3 3M2.5 10.5v3h11v-3',
  download: 'M8 2.5v8M5 7.5l3 3 3-3M2.5 10.5v3h11v-3',
  play: 'M4.5 2.8v10.4L13 8z',
  pause: 'M5.5 3v10M10.5 3v10',
  trash: 'M3 4.5h10M6.5 4.5v-2h3v2M4.3 4.5l.6 9h6.2l.6-9',
  undo: 'M5.5 3 2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  theme: 'M13.5 9.5a5.8 5.8 0 1 1-7-7 4.8 4.8 0 0 0 7 7z',
};

/** @param {keyof typeof outlines} name */
export function icon(name) {
  return svg('svg', {class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': 'true'}, svg('path', {d: outlines[name]}));
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {{icon?: keyof typeof outlines, look?: string, bare?: boolean}} options With bare, only the icon shows.
 */
export function button(label, onclick, options = {}) {
  const {look = '', bare = false} = options;
  return h('button', {type: 'button', class: `button ${look} ${bare ? 'bare' : ''}`, onclick, 'aria-label': bare && label, title: bare && label},
    options.icon && icon(options.icon), !bare && label);
}

/**
 * Returns what calls draw once before the next frame, however often it is called.
 * @param {() => void} draw
 */
export function inNextFrame(draw) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}

/**
 * @param {Element} element
 * @param {AbortSignal} signal
 * @param {() => void} resized
 */
export function onResize(element, signal, resized) {
  const observer = new ResizeObserver(inNextFrame(resized));
  observer.observe(element);
  signal.addEventListener('abort', () => observer.disconnect());
}

/**
 * Follows the pointer until it is let go. A press that hardly moves is no drag, and calls neither function.
 * @param {PointerEvent} start
 * @param {(event: PointerEvent) => void} move
 * @param {(event: PointerEvent) => void} [drop]
 */
export function drag(start, move, drop) {
  if (start.button !== 0) return;
  const over = new AbortController();
  const options = {signal: over.signal};
  let moved = false;
  addEventListener('pointermove', event => {
    moved ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > 4;
    if (moved) move(event);
  }, options);
  /** @param {PointerEvent} event */
  const end = event => {
    setTimeout(() => over.abort());
    if (!moved) return;
    addEventListener('click', click => click.stopPropagation(), {...options, capture: true});
    drop?.(event);
    moved = false;
  };
  addEventListener('pointerup', end, options);
  addEventListener('pointercancel', end, options);
}
