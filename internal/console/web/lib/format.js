const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});
const whole = new Intl.NumberFormat('en');

/** @param {number} n */
export const count = n => (n < 100_000 ? whole.format(n) : compact.format(n));

/**
 * @param {number} n
 * @param {string} noun
 */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} perSecond */
export const rate = perSecond => `${compact.format(perSecond < 10 ? Number(perSecond.toFixed(1)) : Math.round(perSecond))}/s`;

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10));
  return `${Number((n / 1024 ** power).toPrecision(power ? 3 : 4))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** @type {[string, number][]} */
const units = [['d', 86_400_000], ['h', 3_600_000], ['min', 60_000], ['s', 1000], ['ms', 1]];

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const [unit, size] = units.find(([, length]) => Math.abs(milliseconds) >= length * (length > 1000 ? 2 : 1)) ?? ['ms', 1];
  const n = milliseconds / size;
  return `${whole.format(Number(n.toFixed(Math.abs(n) < 10 ? 1 : 0)))} ${unit}`;
}

/** @param {string} time */
export const isInteger = time => /^-?\d+$/.test(time);

/**
 * Returns milliseconds since 1970.
 * @param {string} time A date-time, or an integer.
 * @param {number} unit The milliseconds that an integer counts.
 */
export const instant = (time, unit = 1) => (isInteger(time) ? Number(time) * unit : Date.parse(time));

/**
 * Times are shown in UTC, as the server gives them.
 * @param {?string | undefined} time
 */
export const moment = time => time?.replace('T', ' ').replace('Z', '') ?? '–';

/** @param {?string | undefined} time */
export const clock = time => moment(time).replace(/^.* /, '');

/** @param {string} name */
export const lastSegment = name => /[^/#:]+(?=[/#]*$)/.exec(name)?.[0] ?? name;

/** @type {Record<string, string>} */
export const wellKnown = {
  rdf: 'http://www.w3.org/1999/02/22-rdf-syntax-ns#',
  rdfs: 'http://www.w3.org/2000/01/rdf-schema#',
  xsd: 'http://www.w3.org/2001/XMLSchema#',
  prov: 'http://www.w3.org/ns/prov#',
  sosa: 'http://www.w3.org/ns/sosa/',
  ssn: 'http://www.w3.org/ns/ssn/',
  saref: 'https://saref.etsi.org/core/',
  dcterms: 'http://purl.org/dc/terms/',
  schema: 'https://schema.org/',
};

/**
 * Returns a program's prefixes, and after them the well-known ones that it has not declared.
 * @param {Record<string, string>} prefixes
 */
export const withWellKnown = prefixes => ({...prefixes, ...wellKnown, ...prefixes});

/**
 * Returns an IRI, or a stream's name, as a program with some prefixes can write it.
 * @param {string} iri
 * @param {Record<string, string>} prefixes
 */
export function shorten(iri, prefixes) {
  for (const [prefix, namespace] of Object.entries(prefixes)) {
    if (iri.startsWith(namespace) && /^\w[\w-]*$/.test(iri.slice(namespace.length))) return `${prefix}:${iri.slice(namespace.length)}`;
  }
  return `<${iri}>`;
}

/** @param {import('./types.js').Reason} reason */
export const explain = ({cause, remedy}) => (remedy ? `${cause}; ${remedy}` : cause);
