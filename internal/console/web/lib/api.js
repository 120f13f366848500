import {ask} from './dialog.js';
import {h} from './dom.js';

/** @import {Reason} from './types.js' */

/** The server's refusal of a request. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {Reason} reason
   */
  constructor(status, reason) {
    super(reason.detail);
    this.status = status;
    this.reason = reason;
  }
}

/** @typedef {'connecting' | 'connected' | 'lost' | 'locked'} State */

/** Sends "change" when the state does. */
export const connection = Object.assign(new EventTarget(), {state: /** @type {State} */ ('connecting')});

/** @param {State} state */
function note(state) {
  if (connection.state === state) return;
  connection.state = state;
  connection.dispatchEvent(new Event('change'));
}

/** @param {?string} token */
function bearing(token) {
  return new Headers(token ? {Authorization: `Bearer ${token}`} : {});
}

/** @type {?Promise<boolean>} */
let signingIn = null;

/** Asks for the token, which lasts as long as the browser's tab. */
export function signIn() {
  const input = h('input', {type: 'password', required: true, autocomplete: 'current-password'});
  const submit = async () => {
    const response = /^[ -~]+$/.test(input.value) && await fetch('queries', {headers: bearing(input.value.trim())});
    if (!response || response.status === 401) throw new Error('That is not this server’s token.');
    sessionStorage.setItem('token', input.value.trim());
  };
  const content = [h('p', {}, 'It is in the file that --token-file names, or in the variable RSP_TOKEN.'), h('label', {class: 'field'}, 'Token', input)];
  signingIn ??= ask('This server needs a token', content, {action: 'Sign in', submit}).finally(() => (signingIn = null));
  return signingIn;
}

/**
 * Returns a successful response, or throws.
 * @param {string} path Relative to the page, so that a proxy may put both under any prefix.
 * @param {RequestInit & {headers?: Record<string, string>}} init
 * @returns {Promise<Response>}
 */
export async function request(path, init = {}) {
  const headers = bearing(sessionStorage.getItem('token'));
  for (const [name, value] of Object.entries(init.headers ?? {})) headers.set(name, value);
  const response = await fetch(path, {...init, headers}).catch(error => {
    if (init.signal?.aborted) throw error;
    note('lost');
    throw new Error('The server cannot be reached.');
  });
  if (response.status === 401) {
    const asking = connection.state === 'locked' ? signingIn : signIn();
    note('locked');
    if (await asking) return request(path, init);
  } else {
    note([502, 503, 504].includes(response.status) ? 'lost' : 'connected');
  }
  if (response.ok) return response;
  const cause = `The server answered with status ${response.status}.`;
  throw new Problem(response.status, await response.json().catch(() => ({detail: cause, cause})));
}

/**
 * @template T
 * @param {string} path
 * @param {Parameters<typeof request>[1]} [init]
 * @returns {Promise<T>}
 */
export async function json(path, init) {
  return (await request(path, init)).json();
}

/**
 * Yields the lines of JSON in a response as they come, and none at first. It lets the page work in between.
 * @template T
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {AsyncGenerator<T[]>}
 */
export async function* lines(path, signal) {
  const {body} = await request(path, {signal});
  const reader = /** @type {NonNullable<typeof body>} */ (body).pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  let rested = performance.now();
  try {
    yield [];
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const texts = chunk.value.split('\n');
      texts[0] = rest + texts[0];
      rest = texts.pop() ?? '';
      for (let i = 0; i < texts.length; i += 500) {
        signal?.throwIfAborted();
        yield texts.slice(i, i + 500).map(text => JSON.parse(text));
        if (performance.now() - rested > 12) rested = await sleep(0).then(() => performance.now());
      }
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

/**
 * @template T
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function allLines(path, signal) {
  /** @type {T[]} */
  const all = [];
  for await (const some of /** @type {AsyncGenerator<T[]>} */ (lines(path, signal))) all.push(...some);
  return all;
}

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
export function sleep(milliseconds) {
  return new Promise(resolve => setTimeout(resolve, milliseconds));
}

/**
 * Does work again and again, with a pause between, until the signal. It is stopped while the page is hidden, so that the server does nothing for nobody.
 * @param {AbortSignal} signal
 * @param {number} pause
 * @param {(signal: AbortSignal) => Promise<unknown>} work
 * @param {(error: unknown) => void} [failed]
 */
export async function repeat(signal, pause, work, failed) {
  while (!signal.aborted) {
    const round = new AbortController();
    const options = {signal: round.signal};
    signal.addEventListener('abort', () => round.abort(), options);
    document.addEventListener('visibilitychange', () => round.abort(), options);
    if (!document.hidden) {
      await work(round.signal).catch(error => {
        if (error instanceof TypeError && !/network|fetch|load|stream/i.test(error.message)) reportError(error);
        if (!round.signal.aborted) failed?.(error);
      });
    }
    round.abort();
    await sleep(document.hidden ? 500 : pause);
  }
}

/** @param {string} name */
export const streamPath = name => `streams/${encodeURIComponent(name)}`;

/** @param {string} name */
export const queryPath = name => `queries/${encodeURIComponent(name)}`;
