// What the server's routes answer. docs/server.md describes the members.

/**
 * @typedef {{detail: string, cause: string, remedy?: string, line?: number, column?: number}} Reason
 * @typedef {Reason & {start: number, end: number}} Mark
 * @typedef {{line: number, column: number}} Place
 * @typedef {[start: number, end: number, kind: string]} Token
 */

/**
 * @typedef {object} Stream
 * @property {string} name
 * @property {'elements' | 'records'} [kind]
 * @property {string} [made_by]
 * @property {string[]} read_by
 * @property {Record<string, unknown>} settings
 * @property {string[]} timestamps
 * @property {?string} newest
 * @property {?string} frontier
 * @property {number} accepted
 * @property {number} rejected
 * @property {number} bytes
 */

/**
 * @typedef {object} Query
 * @property {string} name
 * @property {string} id
 * @property {'starting' | 'running' | 'paused'} state
 * @property {Reason} [reason]
 * @property {number} generation
 * @property {string[]} reads
 * @property {number} results
 * @property {?string} latest
 * @property {number} lag
 * @property {number} state_bytes
 * @property {number} budget
 * @property {unknown[]} [parts]
 */

/**
 * @typedef {Place & {stream: string, frontier: ?string, until: ?string}} Wait
 * @typedef {{stream: string, exists: boolean, lag: number, read: number, held: number, skipped: number, reasons: Reason[]}} Input
 * @typedef {Place & {name: string, stream: string, window: string, elements: number, waiting: number, oldest?: string, newest?: string,
 *   range_seconds?: number, lag_seconds?: number, step_seconds?: number}} WindowState
 * @typedef {Place & {in: number, out: number, held: number, most_held: number, discarded: number, unmatched: number, queued: number[]}} BoxState
 * @typedef {Query & {text: string, plan: string, waits_for: Wait[], inputs: Input[], windows: WindowState[], boxes: BoxState[], warnings: Reason[],
 *   arrows: (Place & {output: number, rows: number})[], expression_errors: (Place & {expression: string, count: number})[]}} QueryDetail
 */

/**
 * @typedef {{name: string, stream: string, variables: string[]}} Output
 * @typedef {{node: number, output: number}} Port
 * @typedef {Place & {kind: string, start: number, end: number, before: string, after: string, within: string, begins: boolean, fields: Record<string, string>,
 *   inputs: Port[], outputs: Output[]}} ParsedNode
 * @typedef {{prologue: string, epilogue: string, prefixes: Record<string, string>, nodes: ParsedNode[]}} Network
 * @typedef {{tokens: Token[], error: ?Mark, warnings: Mark[], network: ?Network}} Parsed
 */

/**
 * A line of results: a table of SPARQL's, or else an element in JSON-LD.
 * @typedef {{type: string, value: string, datatype?: string, 'xml:lang'?: string}} Term
 * @typedef {{id?: number, stream?: string, time: string, head?: {vars?: string[]}, boolean?: boolean, error?: string,
 *   results?: {bindings: Record<string, Term>[]}, [member: string]: unknown}} Result
 */

export {};
