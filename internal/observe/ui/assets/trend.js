// The chart of one figure over time.
import {bytes, clock, compact, html, span, svg} from './dom.js';

const second = 1e3, minute = 60 * second, hour = 60 * minute, day = 24 * hour;
const timeSteps = [
  1, 2, 5, 10, 20, 50, 100, 200, 500, ...[second, minute].flatMap(unit => [1, 2, 5, 10, 15, 30].map(n => n * unit)),
  ...[1, 2, 3, 6, 12].map(n => n * hour),
];

// roundUp returns the least of 1, 2, 5, 10, 20 and so on that is at least n.
function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return [1, 2, 5, 10].map(digit => digit * power).find(step => step >= n);
}

const multiples = (step, from, to) => Array.from({length: to - from + 1}, (_, i) => (from + i) * step);

// An axis has the values at its ends, and ticks as [value, label].
function fromZero(values, step, label) {
  const ticks = multiples(step, 0, Math.max(1, Math.ceil(Math.max(...values) / step)));
  return {from: 0, to: ticks.at(-1), ticks: ticks.map(value => [value, value ? label(value) : '0'])};
}

const leastStep = values => Math.max(...values) / 4 || 1;
export const rateAxis = values => fromZero(values, roundUp(leastStep(values)), compact);
export const countAxis = values => fromZero(values, roundUp(Math.max(1, leastStep(values))), compact);

export function bytesAxis(values) {
  const step = 2 ** Math.ceil(Math.log2(Math.max(1, leastStep(values))));
  return fromZero(values, step, n => bytes(n).replace('.0 ', ' '));
}

export function durationAxis(nanos) {
  const label = n => n < 1e9 ? `${compact(n / 1e6)} ms` : `${compact(n / 1e9)} s`;
  return fromZero(nanos, roundUp(leastStep(nanos)), label);
}

// timeAxis takes milliseconds, and has ticks at round local times.
export function timeAxis(times, mostTicks = 4) {
  let from = Math.min(...times), to = Math.max(...times);
  if (from === to) [from, to] = [from - second, to + second];
  const least = (to - from) / mostTicks, step = timeSteps.find(step => step > least) ?? roundUp(least / day) * day;
  const zone = new Date(to).getTimezoneOffset() * minute;
  const ticks = multiples(step, Math.ceil((from - zone) / step), Math.floor((to - zone) / step)).map(tick => tick + zone);
  const isDaily = time => step >= day || step >= hour && (time - zone) % day === 0;
  const dayFormat = step > 30 * day ? {year: 'numeric', month: 'short'} : {month: 'short', day: 'numeric'};
  const clockFormat = {
    hourCycle: 'h23', minute: '2-digit', hour: step >= second ? '2-digit' : undefined,
    second: step < minute ? '2-digit' : undefined, fractionalSecondDigits: step < second ? 3 : undefined,
  };
  return {from, to, ticks: ticks.map(time => [time, new Date(time).toLocaleString([], isDaily(time) ? dayFormat : clockFormat)])};
}

// trendChart draws a figure of each period. A figure has a title, the value of a period or undefined, a way to print
// that, and an axis. It may have a peak, which is drawn behind it.
export function trendChart(periods, {title, value, peak, print, axis}, width) {
  const known = periods.filter(p => value(p) !== undefined), timeOf = p => Date.parse(p.time);
  const panel = (last, ...body) => html('div', {class: 'panel'}, html('h3', {}, title, span('dim', last)), body);
  if (!known.length) return panel('none yet');
  const left = 62, right = width - 8, top = 8, floor = 118;
  const across = timeAxis(periods.map(timeOf), Math.max(3, Math.floor((right - left) / 80))), up = axis(known.map(peak ?? value));
  const place = ({from, to}, start, end) => n => +(start + (end - start) * (n - from) / (to - from)).toFixed(1);
  const x = place(across, left, right), y = place(up, floor, top);
  const line = (kind, of) => svg('path', {class: kind, d: `M${known.map(p => `${x(timeOf(p))} ${y(of(p))}`).join('L')}`});
  const levels = up.ticks.map(([n, label]) => [
    svg('path', {class: 'rule', d: `M${left} ${y(n)}H${right}`}),
    svg('text', {x: left - 6, y: y(n) + 4, 'text-anchor': 'end'}, label),
  ]);
  const times = across.ticks.map(([n, label]) => [
    svg('path', {class: 'rule', d: `M${x(n)} ${top}V${floor + 4}`}),
    svg('text', {x: Math.min(x(n), width - 28), y: floor + 17, 'text-anchor': 'middle'}, label),
  ]);
  const points = known.map(p => {
    const batches = p.batches > 1 ? `Batches ${p.batchId - p.batches + 1} to ${p.batchId}` : `Batch ${p.batchId}`;
    return svg('circle', {class: known.length > 30 ? 'point dense' : 'point', cx: x(timeOf(p)), cy: y(value(p)), r: 3},
      svg('title', {}, `${batches}, ${clock(p.time)}: ${print(value(p))}`));
  });
  const last = print(value(known.at(-1)));
  return panel(last, svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${floor + 22}`, role: 'img', 'aria-label': `${title}, last ${last}`},
    levels, times, peak && line('trend peak', peak), line('trend', value), points));
}
