// A file that is dropped or chosen goes to a stream or to the static data. A program opens in the editor.

import {json, request, streamPath} from '../lib/api.js';
import {ask, messageOf, toast} from '../lib/dialog.js';
import {h} from '../lib/dom.js';
import {bytes, count, explain, lastSegment} from '../lib/format.js';
import {look, server, streamNamed} from '../lib/server.js';
import {draftOf} from '../program/drafts.js';

/** @import {Reason} from '../lib/types.js' */

/** @type {Record<string, string>} */
const mediaTypes = {
  trig: 'application/trig', ttl: 'text/turtle', nq: 'application/n-quads', nt: 'application/n-triples', jsonld: 'application/ld+json', json: 'application/json',
  ndjsonld: 'application/x-ndjson', jsonl: 'application/x-ndjson', ndjson: 'application/x-ndjson', csv: 'text/csv', tsv: 'text/tab-separated-values',
};

/** Returns the streams that could take a post, those that queries wait for included. */
function destinations() {
  const made = server.streams.filter(stream => stream.made_by).map(stream => stream.name);
  return [...new Set([...server.queries.flatMap(query => query.reads), ...server.streams.map(stream => stream.name)])].filter(name => !made.includes(name));
}

/**
 * Guesses the stream for a file: the one on view, or one with its name, or else a new one that a new query's prefix covers.
 * @param {string} stem
 */
function destination(stem) {
  const viewed = /^#\/streams\/([^/]+)/.exec(location.hash)?.[1];
  if (viewed) return decodeURIComponent(viewed);
  return destinations().find(name => lastSegment(name).toLowerCase() === stem.toLowerCase()) ?? `http://example.org/${stem.replace(/[^\p{L}\p{N}_-]+/gu, '-')}`;
}

/**
 * @param {File} file
 * @param {boolean} zipped
 */
async function openProgram(file, zipped) {
  const text = await new Response(zipped ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file).text();
  const draft = draftOf('');
  if (draft.graph.nodes.length > 0 && !await ask('Replace the new query?', [h('p', {}, `${file.name} would take the place of what you have begun there.`)], {action: 'Replace'})) return;
  draft.load(text.replace(/\r\n?/g, '\n'));
  location.hash = '#/new';
}

/** @param {File} file */
async function post(file) {
  const [, stem, extension = '', zipped] = /^(.*?)(?:\.(\w+?))??(\.gz)?$/i.exec(file.name) ?? [];
  if (/^(rq|rspql|sparql)$/i.test(extension)) return openProgram(file, Boolean(zipped));
  const headers = {'Content-Type': mediaTypes[extension.toLowerCase()] ?? 'text/plain', ...(zipped && {'Content-Encoding': 'gzip'})};
  const name = h('input', {name: 'stream', value: destination(stem), list: 'destinations', required: true, spellcheck: 'false'});
  const isStatic = h('input', {type: 'checkbox', checked: /^(ttl|nt)$/i.test(extension)});
  isStatic.addEventListener('change', () => (name.disabled = isStatic.checked));
  const timeKey = h('input', {name: 'time', placeholder: 'none: records have the time of their arrival', spellcheck: 'false'});
  const key = `${Date.now()}-${Math.random()}`; // so that pressing Post again, after no answer, adds nothing twice
  name.disabled = isStatic.checked;
  const send = async () => {
    if (isStatic.checked) return request('graphs', {method: 'POST', body: file, headers}).then(() => toast(`${file.name} is in the static data.`));
    if (timeKey.value.trim() && !streamNamed(name.value.trim())?.accepted) {
      const settings = {...streamNamed(name.value.trim())?.settings, timestamp: `?${timeKey.value.trim().replace(/^\?/, '')}`};
      await request(streamPath(name.value.trim()), {method: 'PUT', body: JSON.stringify(settings)});
    }
    /** @type {{accepted: number, rejected: number, warnings?: Reason[]}} */
    const receipt = await json(streamPath(name.value.trim()), {method: 'POST', body: file, headers: {...headers, 'Idempotency-Key': key}});
    toast(`${lastSegment(name.value)} has accepted ${count(receipt.accepted)}${receipt.rejected ? `, and rejected ${count(receipt.rejected)}` : ''}.`, receipt.rejected ? 'bad' : 'good');
    receipt.warnings?.slice(0, 3).forEach(warning => toast(explain(warning), 'bad'));
  };
  const submit = () => send().catch(error => {
    throw new Error(messageOf(error).replace(/^body\b/, () => file.name));
  });
  const content = [
    h('p', {}, `${file.name}, ${bytes(file.size)}`),
    h('label', {class: 'field'}, 'Stream', name), h('datalist', {id: 'destinations'}, ...destinations().map(value => h('option', {value}))),
    /^(csv|tsv|(nd)?jsonl?)$/i.test(extension) && h('label', {class: 'field'}, 'Column or key with the time, for a new stream of records', timeKey),
    h('label', {class: 'flag'}, isStatic, 'Add it to the static data instead'),
  ];
  if (await ask('Post a file', content, {action: 'Post', submit})) await look();
}

/** @param {Iterable<File>} files */
async function postAll(files) {
  for (const file of [...files]) await post(file).catch(error => toast(messageOf(error), 'bad'));
}

export function chooseFiles() {
  const input = h('input', {type: 'file', multiple: true});
  input.addEventListener('change', () => postAll(input.files ?? []));
  input.click();
}

export function acceptDrops() {
  /** @param {boolean} over */
  const show = over => document.body.classList.toggle('dropping', over);
  addEventListener('dragover', event => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    show(true);
  });
  addEventListener('dragleave', event => event.relatedTarget || show(false));
  addEventListener('drop', event => {
    show(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    postAll(event.dataTransfer.files);
  });
}
