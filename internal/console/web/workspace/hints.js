// What a field may be filled with by clicking. In a hint's text, ‸ is where the caret goes.

import {allLines, json, streamPath} from '../lib/api.js';
import {lastSegment, shorten, wellKnown, withWellKnown} from '../lib/format.js';
import {server, streamNamed} from '../lib/server.js';
import {nodeOf, sourcesOf} from '../program/graph.js';
import {rowsOf} from '../results/rows.js';

/** @import {Result, Term} from '../lib/types.js' */
/** @import {Box} from '../program/graph.js' */
/** @import {Program} from '../program/program.js' */

/** @typedef {{label: string, text: string, put: 'whole' | 'caret' | 'end' | 'line', stream?: string}} Hint */

/**
 * @param {Hint['put']} put
 * @param {string[]} texts
 * @returns {Hint[]}
 */
const hints = (put, ...texts) => texts.map(text => ({label: text, text, put}));

/** @param {string} stream */
async function sample(stream) {
  /** @type {Result[]} */
  const latest = stream ? await allLines(`${streamPath(stream)}/latest?limit=20`).catch(() => []) : [];
  return latest.flatMap(rowsOf);
}

const keepingKeys = ['from', 'filter', 'split', 'union', 'bsort', 'compute', 'model', 'lookup', 'join', 'resample', 'into'];

/**
 * Returns those of the rows that enter a node, with the keys of the records that reach it.
 * @param {Program} program
 * @param {Box} node
 */
async function variables({graph}, node) {
  const names = node.inputs.flatMap(port => nodeOf(graph, port?.node)?.outputs[port?.output ?? 0].variables ?? []);
  const before = new Set(sourcesOf(graph, node));
  for (const source of before) {
    const [{stream}] = source.outputs;
    if (keepingKeys.includes(source.kind) || source.fields.all) sourcesOf(graph, source).forEach(other => before.add(other));
    if (source.kind === 'stream' && streamNamed(stream)?.kind === 'records') names.push(...(await sample(stream)).flatMap(row => Object.keys(row.cells)));
  }
  return [...new Set(names)].slice(0, 40).map(name => `?${name}`);
}

/**
 * @param {Program} program
 * @param {string} iri
 */
const spell = (program, iri) => shorten(iri, withWellKnown(program.prefixes));

/** @param {string} iri */
const variableFor = iri => `?${lastSegment(iri).replace(/\W/g, '_')}`;

/**
 * Offers a pattern for each predicate in a stream. Subjects that have the same first predicate share a variable.
 * @param {Program} program
 * @param {Box} node
 * @returns {Promise<Hint[]>}
 */
async function patterns(program, node) {
  const rows = await sample(sourcesOf(program.graph, node)[0]?.outputs[0].stream);
  /** @type {Map<string, string>[]} */
  const [shapes, subjects, found] = [new Map(), new Map(), new Map()];
  for (const {cells: {subject, predicate}} of rows.filter(row => row.cells.predicate)) {
    if (!subjects.has(subject.value) && !shapes.has(predicate.value)) shapes.set(predicate.value, `?s${shapes.size ? shapes.size + 1 : ''}`);
    if (!subjects.has(subject.value)) subjects.set(subject.value, shapes.get(predicate.value) ?? '');
    if (!found.has(predicate.value)) found.set(predicate.value, subjects.get(subject.value) ?? '');
  }
  return [...found].slice(0, 30).map(([iri, subject]) => ({label: spell(program, iri), text: `${subject} ${spell(program, iri)} ${variableFor(iri)} .`, put: 'line'}));
}

/**
 * @param {Program} program
 * @returns {Promise<Hint[]>}
 */
async function staticPatterns(program) {
  /** @type {{results: {bindings: {p: Term}[]}} | null} */
  const answer = await json(`sparql?query=${encodeURIComponent('SELECT DISTINCT ?p { ?s ?p ?o } LIMIT 30')}`).catch(() => null);
  return (answer?.results.bindings ?? []).map(({p}) => ({label: spell(program, p.value), text: `‸ ${spell(program, p.value)} ${variableFor(p.value)} .`, put: 'line'}));
}

/**
 * @param {string[]} calls Each with ‸ for its argument.
 * @returns {Hint[]}
 */
const columns = (...calls) => calls.map(call => {
  const label = call.replace(/\(?‸.*/, '').replace(/\(\*\)/, '').replace('(', ' ').trim();
  return {label, text: `(${call} AS ?${label.split(' ').at(-1)?.toLowerCase()})`, put: 'end'};
});

const digits = hints('caret', ...'0123456789.');
const extents = ['RANGE PT10S STEP PT10S', 'RANGE PT1M STEP PT10S', 'RANGE PT1M STEP PT1M', 'RANGE PT1H STEP PT1H', 'ELEMENTS 100'];

/**
 * Returns rows of hints for a type of field.
 * @param {Program} program
 * @param {Box} node
 * @param {string} type
 * @returns {Promise<Hint[][]>}
 */
export async function hintsFor(program, node, type) {
  const known = async () => hints('caret', ...await variables(program, node));
  switch (type) {
    case 'stream': return [server.streams.slice(0, 40).map(({name}) => ({label: lastSegment(name), text: shorten(name, program.prefixes), put: 'whole', stream: name}))];
    case 'pattern': return [await patterns(program, node)];
    case 'static': return [await staticPatterns(program), await known()];
    case 'variables': return [await known()];
    case 'condition': return [await known(), hints('caret', '=', '!=', '<', '<=', '>', '>=', '&&', '||', '-'), digits];
    case 'columns': return [[...await known(), {label: '(… AS ?new)', text: '(‸ AS ?new)', put: 'end'}], hints('caret', '+', '-', '*', '/'), digits];
    case 'aggregates': return [columns('COUNT(*)', 'COUNT(DISTINCT ‸)', 'SUM(‸)', 'AVG(‸)', 'MIN(‸)', 'MAX(‸)', 'MEDIAN(‸)', 'STDDEV(‸)'), await known()];
    case 'models': return [columns('EWMA(‸, 0.3)', 'ZSCORE(‸, 20)', 'FORECAST(‸, 20, PT1M)', 'CUSUM(‸, 20, 0.5)'), await known()];
    case 'template': return [(await variables(program, node)).map(name => ({label: name, text: `_:it ${spell(program, (program.prefixes[''] ?? 'http://example.org/') + name.slice(1))} ${name} .`, put: 'line'}))];
    case 'duration': return [hints('whole', 'PT1S', 'PT10S', 'PT1M', 'PT10M', 'PT1H')];
    case 'number': return [hints('whole', '0', '1', '2', '5', '10', '100')];
    case 'extent': return [hints('whole', ...extents)];
    case 'session': return [hints('whole', ...extents, 'SESSION PT5M')];
    case 'frame': return [hints('whole', 'RANGE PT1M', 'RANGE PT1H', 'ELEMENTS 10', 'ALL')];
    case 'operator': return [hints('whole', 'RSTREAM', 'ISTREAM', 'DSTREAM')];
    default: return [];
  }
}

/**
 * Puts a hint into a field.
 * @param {HTMLTextAreaElement} field
 * @param {Hint} hint
 */
export function apply(field, {text, put}) {
  const {value} = field;
  const [start, end] = put === 'whole' ? [0, value.length] : put === 'caret' ? [field.selectionStart, field.selectionEnd] : [value.length, value.length];
  const before = value.slice(0, start);
  const joined = /(^|[\s(])$/.test(before) || (/^[\d.]$/.test(text) && /(^|[\s(])-?[\d.]*$/.test(before));
  const inserted = (put === 'line' && before.trim() ? '\n' : joined ? '' : ' ') + text;
  field.setRangeText(inserted.replace('‸', ''), start, end, 'end');
  if (inserted.includes('‸')) field.selectionStart = field.selectionEnd = start + inserted.indexOf('‸');
}

/**
 * Returns the declarations of the well-known prefixes that a hint uses, and a program lacks.
 * @param {Program} program
 * @param {Hint} hint
 */
export function declarationsFor(program, {text}) {
  const lacking = Object.entries(wellKnown).filter(([prefix]) => text.includes(` ${prefix}:`) && !(prefix in program.prefixes) && !program.graph.prologue.includes(`${prefix}:`));
  return lacking.map(([prefix, iri]) => `PREFIX ${prefix}: <${iri}>\n`).join('');
}
