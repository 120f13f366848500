// The ticks of the axes of charts.

/** @typedef {{at: number, label: string}} Tick */

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
function multiples(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({length: Math.min(50, Math.floor(high / step) - first + 1)}, (_, i) => (first + i) * step);
}

/**
 * Returns 1, 2 or 5 times a power of ten.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find(factor => factor * power >= least) ?? 10);
}

const short = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 6});

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 * @returns {Tick[]}
 */
export function numberTicks(low, high, step) {
  return multiples(low, high, step).map(at => {
    const label = step >= 1000 && step > Math.abs(at) / 1e4 ? short.format(at) : String(Number(at.toPrecision(14)));
    return {at, label: Math.abs(at) >= 1e15 ? Number(at.toPrecision(6)).toExponential() : label};
  });
}

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
const timeSteps = [1000, 2000, 5000, 10_000, 15_000, 30_000, minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour];

/**
 * @param {number} low In milliseconds since 1970.
 * @param {number} high
 * @param {number} most
 * @returns {Tick[]}
 */
export function timeTicks(low, high, most) {
  const least = Math.max(1, (high - low) / most);
  const step = least <= 500 ? roundStep(least) : timeSteps.find(length => length >= least) ?? day * roundStep(Math.max(1, least / day));
  const [from, to] = step < 1000 ? [14, 23] : step < minute ? [11, 19] : step >= day ? [0, 10] : [high - low > day ? 5 : 11, 16];
  return multiples(low, high, step).map(at => ({at, label: new Date(at).toISOString().slice(from, to).replace('T', ' ')}));
}
