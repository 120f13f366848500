import {drag} from '../lib/dom.js';

/** @import {Point} from './layout.js' */

/** Pans and zooms a sheet within a frame. It keeps all in view until the user moves it. */
export class Viewport {
  #x = 0;
  #y = 0;
  #scale = 1;
  #free = false;
  #bounds = {left: 0, top: 0, right: 1, bottom: 1};

  /**
   * @param {HTMLElement} frame
   * @param {HTMLElement} sheet
   */
  constructor(frame, sheet) {
    this.frame = frame;
    this.sheet = sheet;
    frame.addEventListener('wheel', event => {
      event.preventDefault();
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-event.deltaY / 300), this.#inFrame(event));
      else this.#move(this.#x - event.deltaX, this.#y - event.deltaY);
    }, {passive: false});
    frame.addEventListener('focusin', ({target}) => target instanceof Element && target.matches(':focus-visible') && this.#reveal(target));
  }

  /** @param {PointerEvent} start */
  pan(start) {
    const [x, y] = [this.#x - start.clientX, this.#y - start.clientY];
    drag(start, event => this.#move(x + event.clientX, y + event.clientY));
  }

  /**
   * @param {number} factor
   * @param {Point} about
   */
  zoom(factor, about = {x: this.frame.clientWidth / 2, y: this.frame.clientHeight / 2}) {
    const by = Math.min(2, Math.max(0.15, this.#scale * factor)) / this.#scale;
    this.#scale *= by;
    this.#move(about.x - (about.x - this.#x) * by, about.y - (about.y - this.#y) * by);
  }

  /** @param {MouseEvent} event */
  onSheet(event) {
    const {x, y} = this.#inFrame(event);
    return {x: (x - this.#x) / this.#scale, y: (y - this.#y) / this.#scale};
  }

  /** Keeps the sheet where it is, as while something is dragged over it. */
  hold() {
    this.#free = true;
  }

  release() {
    this.#free = false;
    this.contain(this.#bounds);
  }

  /** @param {{left: number, top: number, right: number, bottom: number}} bounds */
  contain(bounds) {
    const {left, top, right, bottom} = (this.#bounds = bounds);
    const {clientWidth: width, clientHeight: height} = this.frame;
    if (this.#free || width === 0) return;
    this.#scale = Math.max(0.15, Math.min(1, (width - 48) / (right - left), (height - 28) / (bottom - top)));
    this.#move((width - (left + right) * this.#scale) / 2, (height - (top + bottom) * this.#scale) / 2);
    this.#free = false;
  }

  /** @param {Element} element */
  #reveal(element) {
    const [own, frame] = [element.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    const [dx, dy] = [Math.max(0, frame.left - own.left) + Math.min(0, frame.right - own.right), Math.max(0, frame.top - own.top) + Math.min(0, frame.bottom - own.bottom)];
    if (dx || dy) this.#move(this.#x + dx + 12 * Math.sign(dx), this.#y + dy + 12 * Math.sign(dy));
  }

  /** @param {MouseEvent} event */
  #inFrame(event) {
    const {left, top} = this.frame.getBoundingClientRect();
    return {x: event.clientX - left, y: event.clientY - top};
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #move(x, y) {
    this.#x = x;
    this.#y = y;
    this.#free = true;
    this.sheet.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${this.#scale})`;
  }
}
