// A stream's newest elements and its readers' windows on one axis of event time, with the frontier across them.

import {roundStep, timeTicks} from '../lib/axis.js';
import {svg} from '../lib/dom.js';
import {clock, counted, instant, lastSegment} from '../lib/format.js';
import {unitOf} from './list.js';

/** @import {QueryDetail, Stream, WindowState} from '../lib/types.js' */

/** @typedef {{label: string, closed?: [number, number], open?: [number, number], holds: string, next: string}} Lane */

const [labelWidth, elementsHeight, laneHeight, top, mostLanes] = [170, 54, 46, 22, 8];

/**
 * @param {QueryDetail} query
 * @param {WindowState} window
 * @param {number} frontier
 * @returns {Lane}
 */
function laneOf(query, window, frontier) {
  const [range, lag, step] = [window.range_seconds, window.lag_seconds, window.step_seconds].map(seconds => 1000 * (seconds ?? 0));
  const lane = {label: `${query.name} ${lastSegment(window.name)}`, holds: counted(window.elements, 'element'), next: ''};
  const held = window.oldest && window.newest ? /** @type {[number, number]} */ ([instant(window.oldest), instant(window.newest)]) : undefined;
  if (!step || !Number.isFinite(frontier)) return {...lane, closed: held};
  // Of a program's statements, the window's own is the last that starts before it.
  const starts = query.arrows.filter(({line, column}) => line < window.line || (line === window.line && column < window.column));
  const own = starts.reduce((a, b) => (b.line > a.line || (b.line === a.line && b.column > a.column) ? b : a), {line: 0, column: 0});
  const until = query.waits_for.find(wait => wait.line === own.line && wait.column === own.column)?.until;
  const end = until ? instant(until) : (Math.floor(frontier / step) + 1) * step;
  const start = range ? end - range : held?.[0] ?? end - step;
  return {...lane, closed: held && [Math.min(held[0], range ? start - step : start), end - step - lag], open: [start, end - lag], next: `next at ${clock(new Date(end).toISOString().replace('.000', ''))}`};
}

/**
 * @param {Stream} stream
 * @param {number[]} times Those of its newest elements.
 * @param {QueryDetail[]} readers
 * @param {number} width
 */
export function timeline(stream, times, readers, width) {
  const frontier = stream.frontier ? instant(stream.frontier, unitOf(stream)) : NaN;
  const lanes = readers.flatMap(query => query.windows.filter(window => window.stream === stream.name).map(window => laneOf(query, window, frontier))).slice(0, mostLanes);
  const edges = [...lanes.flatMap(lane => [...lane.closed ?? [], ...lane.open ?? []]), frontier, Math.max(...times)].filter(Number.isFinite);
  const [oldest, high] = [Math.min(...times), Math.max(...edges)];
  const low = Math.min(...edges, lanes.some(lane => lane.open) ? Infinity : oldest, high - 1000);
  const [first, last] = [low - (high - low) * 0.25 * Number(oldest < low) - (high - low) * 0.02, high + (high - low) * 0.09];
  /** @param {number} time */
  const x = time => labelWidth + (Math.max(0, time - first) / (last - first)) * (width - labelWidth - 12);
  const bottom = top + elementsHeight + 8 + lanes.length * laneHeight;
  const grain = roundStep((4 * (last - first)) / (width - labelWidth));
  const bars = Map.groupBy(times.filter(time => time >= first + grain), time => Math.floor(time / grain) * grain);
  const most = Math.max(2, ...[...bars.values()].map(bar => bar.length));
  /**
   * @param {[number, number] | undefined} span
   * @param {number} y
   * @param {string} look
   * @param {string} text
   */
  const band = (span, y, look, text) => span && svg('g', {class: look},
    svg('rect', {x: x(span[0]), y, width: Math.max(3, x(span[1]) - x(span[0])), height: 17, rx: 3}), svg('text', {x: Math.min(x(span[0]) + 7, width - 190), y: y + 12.5}, text));
  return svg('svg', {class: 'timeline', height: bottom + 22, role: 'img', 'aria-label': 'Timeline of elements and windows'},
    svg('rect', {class: 'future', x: x(frontier) || labelWidth, y: top, width: Math.max(0, width - 12 - x(frontier)) || 0, height: bottom - top}),
    svg('g', {class: 'axis'}, ...timeTicks(first, last, (width - labelWidth) / 110).flatMap(({at, label}) =>
      [svg('path', {d: `M${x(at)},${top}V${bottom}`}), x(at) < width - 30 && svg('text', {x: x(at), y: bottom + 16, 'text-anchor': 'middle'}, label)])),
    svg('text', {class: 'label', x: 0, y: top + elementsHeight / 2 + 4}, stream.kind ?? 'elements'),
    svg('g', {}, ...[...bars].map(([at, bar]) => {
      const height = Math.max(3, ((elementsHeight - 6) * bar.length) / most);
      return svg('rect', {class: at >= frontier ? 'bar held' : 'bar', x: x(at), y: top + elementsHeight - height, width: Math.max(1, x(at + grain) - x(at) - 1), height});
    })),
    times.length < stream.accepted && x(oldest) > labelWidth + 150 && svg('text', {class: 'faint', x: labelWidth + 8, y: top + elementsHeight / 2 + 4}, 'earlier ones not shown'),
    ...lanes.map((lane, i) => {
      const y = top + elementsHeight + 12 + i * laneHeight;
      return svg('g', {}, svg('text', {class: 'label', x: 0, y: y + 22}, lane.label.length > 26 ? `${lane.label.slice(0, 25)}…` : lane.label),
        band(lane.closed, y, 'closed', `last evaluated, with ${lane.holds}`), band(lane.open, y + 20, 'open', lane.next));
    }),
    Number.isFinite(frontier) && svg('g', {class: 'frontier'}, svg('path', {d: `M${x(frontier)},${top - 4}V${bottom}`}),
      svg('text', {x: Math.min(x(frontier), width - 70), y: top - 9, 'text-anchor': 'middle'}, `frontier ${clock(stream.frontier)}`)));
}
