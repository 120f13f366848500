// What each kind of node takes, what its form has, and how it is written. The keys of fields are those of POST /parse.

/**
 * @typedef {object} Field
 * @property {string} key
 * @property {string} label
 * @property {string} type One with suggestions in hints.js, "text", or "flag".
 * @property {string} [example]
 * @property {string} [initial]
 * @property {boolean} [required]
 * @property {string} [group] A heading under which it is folded away.
 */

/**
 * @typedef {Record<string, string | undefined>} Values
 * @typedef {'rows' | 'elements' | 'window' | 'any'} Cargo
 */

/**
 * @typedef {object} Kind
 * @property {string} title
 * @property {'input' | 'query' | 'row' | 'order' | 'time'} family
 * @property {string} help
 * @property {Cargo} takes
 * @property {Cargo} gives
 * @property {number} inputs The least that it needs.
 * @property {boolean} [open] It takes any more.
 * @property {boolean} [source] It starts a statement.
 * @property {Field[]} fields
 * @property {(values: Values, inputs: string[], outputs: string[]) => string} write It gets the names of its inputs and outputs.
 */

/** @param {(string | false | undefined)[]} parts */
const words = (...parts) => parts.filter(Boolean).join(' ');

/** @param {(string | false | undefined)[]} parts */
const rows = (...parts) => parts.filter(Boolean).join('\n');

/**
 * @param {string} before
 * @param {string | undefined} value
 * @param {string} after
 */
const clause = (before, value, after = '') => value && before + value + after;

/** @param {string} text */
const braces = (text = '') => (text.includes('\n') ? `{\n${text.trimEnd().replace(/^ */, '     ')}\n   }` : `{ ${text} }`);

/**
 * @param {Values} values
 * @param {string} side
 */
function order(values, side = '') {
  const parts = [clause('ON ', values[`${side}on`]), clause('SLACK ', values[`${side}slack`]), clause('GROUP BY ', values[`${side}keys`])];
  return clause(`${side.toUpperCase().replace('_', ' ')}ASSUMING ORDER(`, parts.filter(Boolean).join(', '), ')');
}

/** @param {Values} values */
const band = values => words(`SIZE ${values.size}`, order(values, 'left_'), order(values, 'right_'));

/**
 * @param {string} group
 * @param {string} side
 * @returns {Field[]}
 */
const orderFields = (group, side = '') => [
  {key: `${side}keys`, label: 'Group by', type: 'variables', group: side && group},
  {key: `${side}on`, label: 'Ordered on', type: 'variables', example: 'the timestamp', group},
  {key: `${side}slack`, label: 'Slack, in rows', type: 'number', example: '0', group},
];

/** @type {Field[]} */
const bandFields = [
  {key: 'size', label: 'Less than this far apart', type: 'duration', initial: 'PT10S', required: true},
  ...orderFields('Order of the first input', 'left_'), ...orderFields('Order of the second input', 'right_'),
];
/** @type {Field} */
const aggregates = {key: 'columns', label: 'Aggregates', type: 'aggregates', example: '(AVG(?value) AS ?mean)', required: true};
/** @type {Field} */
const partition = {key: 'keys', label: 'Partition by', type: 'variables'};
/** @type {Field} */
const pattern = {key: 'pattern', label: 'Pattern', type: 'pattern', example: '?s :predicate ?value', required: true};

/**
 * Returns the keys of a split's conditions, in order.
 * @param {Values} values
 */
export const conditionsOf = values => Object.keys(values).filter(key => /^condition\d+$/.test(key)).sort((a, b) => a.length - b.length || a.localeCompare(b));

/** @type {Pick<Kind, 'takes' | 'gives' | 'inputs'>} */
const box = {takes: 'rows', gives: 'rows', inputs: 1};

/** @type {Record<string, Kind>} */
export const kinds = {
  stream: {
    title: 'Stream', family: 'input', help: 'A stream that is posted to the server, or that another query makes.',
    takes: 'any', gives: 'any', inputs: 0, fields: [], write: () => '',
  },
  match: {
    ...box, title: 'Match', family: 'input', help: 'A row for each solution of a pattern in each RDF element.', takes: 'elements', source: true,
    fields: [pattern],
    write: (v, [from]) => `FROM ${from} MATCH ${braces(v.pattern)}`,
  },
  from: {
    ...box, title: 'Timestamp', family: 'input', help: 'Times records by one of their keys.', source: true,
    fields: [{key: 'timestamp', label: 'Timestamp by', type: 'variables', example: '?time', required: true}],
    write: (v, [from]) => words('FROM', from, clause('TIMESTAMP BY ', v.timestamp)),
  },
  heartbeat: {
    ...box, title: 'Heartbeat', family: 'input', help: 'An empty row at each multiple of a period.', inputs: 0, source: true,
    fields: [{key: 'heartbeat', label: 'Period', type: 'duration', initial: 'PT1M', required: true}],
    write: v => `FROM HEARTBEAT ${v.heartbeat}`,
  },
  query: {
    title: 'Query', family: 'query', help: 'Continuous SPARQL over windows. Each arrow into it adds a window.',
    takes: 'window', gives: 'any', inputs: 1, open: true, source: true,
    fields: [
      {key: 'select', label: 'Answer', type: 'text', initial: 'SELECT (COUNT(*) AS ?triples)', required: true},
      {key: 'where', label: 'Pattern and modifiers', type: 'text', initial: 'WHERE { WINDOW ?w { ?s ?p ?o } }', required: true},
      {key: 'operator', label: 'Emits', type: 'operator', example: 'each whole answer'},
      {key: 'graphs', label: 'Static graphs', type: 'text', example: 'FROM :graph', group: 'More'},
    ],
    write: (v, windows, [name]) => rows(clause(`REGISTER ${v.operator || 'STREAM'} `, name, ' AS'), v.select, v.graphs, ...windows, v.where),
  },
  query_window: {
    title: 'Window', family: 'query', help: 'The elements of a stream that a query sees at each evaluation.', takes: 'elements', gives: 'window', inputs: 1,
    fields: [
      {key: 'extent', label: 'Extent', type: 'extent', initial: 'RANGE PT1M STEP PT10S', required: true},
      {key: 'window', label: 'Name', type: 'name', example: 'none: it joins the default graph'},
    ],
    write: (v, [from]) => (v.inline ? '' : words(v.window ? `FROM NAMED WINDOW ${v.window} ON` : 'FROM STREAM', from, `[${v.extent}]`)),
  },
  filter: {
    ...box, title: 'Filter', family: 'row', help: 'Keeps the rows for which a condition holds.',
    fields: [{key: 'condition', label: 'Condition', type: 'condition', example: '?value > 10', required: true}],
    write: v => `FILTER (${v.condition ?? ''})`,
  },
  split: {
    ...box, title: 'Split', family: 'row', help: 'Sends each row to the first condition that holds.',
    fields: [{key: 'condition1', label: 'Condition 1', type: 'condition', required: true}, {key: 'else', label: 'An output for the rest', type: 'flag', initial: 'ELSE'}],
    write: (v, _, names) => words('FILTER', conditionsOf(v).map((key, i) => `(${v[key]}) INTO ${names[i]}`).join(', '), v.else && `ELSE INTO ${names.at(-1)}`),
  },
  map: {
    ...box, title: 'Map', family: 'row', help: 'Chooses variables, and computes new ones.',
    fields: [{key: 'columns', label: 'Columns', type: 'columns', example: '?a (2 * ?b AS ?c)', required: true}, {key: 'all', label: 'Keep the other variables', type: 'flag'}],
    write: v => words('MAP', v.all && '*', v.columns),
  },
  lookup: {
    ...box, title: 'Lookup', family: 'row', help: 'Joins each row with the static data.',
    fields: [{...pattern, type: 'static'}, {key: 'optional', label: 'Keep rows that find nothing', type: 'flag'}],
    write: v => words('LOOKUP', v.optional && 'OPTIONAL', braces(v.pattern)),
  },
  construct: {
    ...box, title: 'Construct', family: 'row', help: 'Makes an RDF element of each row.', gives: 'elements',
    fields: [{key: 'template', label: 'Template', type: 'template', example: '[] :value ?value', required: true}],
    write: v => `CONSTRUCT ${braces(v.template)}`,
  },
  into: {...box, title: 'Into', family: 'row', help: 'A further name for the same stream.', takes: 'any', gives: 'any', fields: [], write: () => ''},
  union: {
    ...box, title: 'Union', family: 'order', help: 'Merges its inputs in order of time.', inputs: 2, open: true, fields: [],
    write: (_, [, ...others]) => `UNION ${others.join(', ')}`,
  },
  bsort: {
    ...box, title: 'BSort', family: 'order', help: 'Sorts rows as far as a buffer of slack + 1 allows.', fields: orderFields(''),
    write: v => words('BSORT', order(v)),
  },
  aggregate: {
    ...box, title: 'Aggregate', family: 'order', help: 'A row for each window of an ordered value, in each group.',
    fields: [
      aggregates,
      {key: 'size', label: 'Size', type: 'duration', initial: 'PT10S'},
      {key: 'advance', label: 'Advance', type: 'duration', example: 'the size'},
      ...orderFields('Order and timeout'),
      {key: 'timeout', label: 'Timeout', type: 'duration', group: 'Order and timeout'},
      {key: 'condition', label: 'In place of a size, advance when', type: 'condition', group: 'Order and timeout'},
    ],
    write: v => words('AGGREGATE', v.columns, order(v), v.condition ? `ADVANCE WHEN (${v.condition})` : `SIZE ${v.size} ADVANCE ${v.advance || v.size}`, clause('TIMEOUT ', v.timeout)),
  },
  join: {
    ...box, title: 'Join', family: 'order', help: 'Pairs of rows that are near each other and agree on shared variables.', inputs: 2,
    fields: [{key: 'condition', label: 'Condition', type: 'condition', example: 'none'}, ...bandFields],
    write: (v, [, right]) => words('JOIN', right, clause('ON (', v.condition, ')'), band(v)),
  },
  resample: {
    ...box, title: 'Resample', family: 'order', help: 'For each row of the first input, aggregates of the near rows of the second.', inputs: 2,
    fields: [aggregates, ...bandFields],
    write: (v, [, right]) => words('RESAMPLE', right, v.columns, band(v)),
  },
  window: {
    ...box, title: 'Window', family: 'time', help: 'A row for each group when a window or a session closes.',
    fields: [
      aggregates,
      {key: 'extent', label: 'Extent', type: 'session', initial: 'RANGE PT1M STEP PT1M', required: true},
      {key: 'keys', label: 'Group by', type: 'variables'},
      {key: 'having', label: 'Having', type: 'condition'},
    ],
    write: v => words(`WINDOW [${v.extent}]`, v.columns, clause('GROUP BY ', v.keys), clause('HAVING (', v.having, ')')),
  },
  compute: {
    ...box, title: 'Compute', family: 'time', help: 'Adds to each row aggregates of the frame that ends with it.',
    fields: [aggregates, {key: 'extent', label: 'Frame', type: 'frame', initial: 'RANGE PT1M'}, partition],
    write: v => words('COMPUTE', v.columns, clause('OVER [', v.extent, ']'), clause('PARTITION BY ', v.keys)),
  },
  model: {
    ...box, title: 'Model', family: 'time', help: 'Adds a smoothed value, a score or a forecast to each row.',
    fields: [{key: 'columns', label: 'Models', type: 'models', example: '(ZSCORE(?value, 20) AS ?score)', required: true}, partition],
    write: v => words('MODEL', v.columns, clause('PARTITION BY ', v.keys)),
  },
  match_recognize: {
    ...box, title: 'Recognize', family: 'time', help: 'A row for each run of rows that matches a pattern.',
    fields: [
      {key: 'pattern', label: 'Pattern', type: 'text', example: 'Start Down+ Up', required: true},
      {key: 'definitions', label: 'Define', type: 'condition', example: 'Down AS (?value < PREV(?value))'},
      {key: 'columns', label: 'Measures', type: 'columns', example: '(LAST(Down.?value) AS ?bottom)'},
      partition,
      {key: 'within', label: 'Within', type: 'duration'},
      {key: 'absent', label: 'Not followed by', type: 'name', group: 'More'},
      {key: 'quiet', label: 'for this long', type: 'duration', group: 'More'},
      {key: 'overlap', label: 'Matches may overlap', type: 'flag', group: 'More'},
    ],
    write: v => `${[
      'MATCH_RECOGNIZE (', clause('PARTITION BY ', v.keys), clause('MEASURES ', v.columns), v.overlap && 'AFTER MATCH SKIP TO NEXT ROW',
      words(`PATTERN (${v.pattern ?? ''})`, clause('WITHIN ', v.within), clause('NOT FOLLOWED BY ', v.absent, ` WITHIN ${v.quiet ?? ''}`)), clause('DEFINE ', v.definitions),
    ].filter(Boolean).join('\n     ')})`,
  },
};
