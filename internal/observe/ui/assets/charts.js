// The chart of an exchange's partitions, and the timeline of a stage's tasks.
import {bytes, duration, html, most, note, several, svg} from './dom.js';

// partitionChart has a bar for each partition that the stage wrote. Neighbours of one shade were read by one task.
export function partitionChart(stage, spans, width) {
  const {sizes} = stage.write, left = 64, top = 8, floor = 108, step = (width - left) / sizes.length, largest = most(sizes);
  const pieces = new Map(); // of each split partition
  for (const s of spans ?? []) if (s.split) pieces.set(s.from, (pieces.get(s.from) ?? 0) + 1);
  // A partition is listed again for each piece that the other side of a join is split into.
  const runs = spans?.filter((s, i) => s.from !== spans[i - 1]?.from) ?? sizes.map((_, i) => ({from: i, to: i + 1}));
  const gap = step > 3 ? 1 : 0;
  const groups = runs.map(({from, to}, i) => {
    const part = sizes.slice(from, to);
    const bars = part.map((size, k) => size ? `M${left + (from + k) * step} ${floor}v${-Math.max(1, (floor - top) * size / largest)}h${step - gap}V${floor}z` : '');
    const label = pieces.has(from) ? `Partition ${from}, split over ${several(pieces.get(from), 'task')}` : to - from > 1 ? `Partitions ${from} to ${to - 1}, merged` : `Partition ${from}`;
    return svg('g', {class: pieces.has(from) ? 'split' : spans && i % 2 ? 'odd' : 'even'},
      svg('title', {}, `${label}: ${bytes(part.reduce((a, b) => a + b, 0))}`),
      svg('path', {d: bars.join('')}),
      spans && svg('rect', {x: left + from * step, y: floor + 5, width: Math.max((to - from) * step - gap, 0.5), height: 6}));
  });
  const merged = runs.filter(r => r.to - r.from > 1), changes = [
    merged.length && `merged ${merged.reduce((n, r) => n + r.to - r.from, 0)} into ${merged.length}`,
    pieces.size && `split ${pieces.size} (orange)`,
  ].filter(Boolean);
  const summary = `${several(sizes.length, 'partition')}, ${bytes(stage.write.bytes)}. ` +
    (changes.length ? `Adaptive execution ${changes.join(' and ')}.` : 'Each is read as it was written.');
  const label = (x, y, anchor, text) => svg('text', {x, y, 'text-anchor': anchor}, text);
  return html('div', {class: 'panel partitions'},
    html('h3', {class: 'clip'}, `Stage ${stage.id}: ${stage.write.detail}`), note(summary),
    svg('svg', {class: 'chart', viewBox: `0 0 ${width} 136`, role: 'img', 'aria-label': summary},
      [top, floor].map(y => svg('path', {class: 'rule', d: `M${left} ${y}H${width}`})), groups,
      label(left - 6, top + 4, 'end', bytes(largest)), label(left - 6, floor, 'end', '0'), spans && label(left - 6, floor + 13, 'end', 'tasks'),
      label(left, 133, 'start', 'partition 0'), label(width, 133, 'end', `${sizes.length - 1}`)));
}

// offset returns the nanoseconds between two RFC 3339 times, of which Date keeps only the milliseconds.
function offset(from, to) {
  const fraction = /\.\d+/, seconds = time => Date.parse(time.replace(fraction, '')) / 1e3, rest = time => Number(fraction.exec(time)?.[0] ?? 0);
  return (seconds(to) - seconds(from) + rest(to) - rest(from)) * 1e9;
}

export function timeline(stage, width) {
  const left = 70, lane = 24, tasks = stage.taskRuns, floor = (most(tasks.map(t => t.worker)) + 1) * lane;
  const total = Math.max(1, stage.elapsedNanos, most(tasks.map(t => offset(stage.start, t.start) + t.elapsedNanos)));
  const x = nanos => left + (width - left) * nanos / total, drawn = [];
  const bars = tasks.map(t => {
    drawn[t.worker] = (drawn[t.worker] ?? 0) + 1;
    return svg('rect', {class: drawn[t.worker] % 2 ? 'task even' : 'task odd', x: x(offset(stage.start, t.start)), y: t.worker * lane + 3, width: Math.max(1, x(t.elapsedNanos) - left), height: lane - 6},
      svg('title', {}, `Partition ${t.partition}: ${duration(t.elapsedNanos)}`));
  });
  const ticks = [0, 0.25, 0.5, 0.75, 1].map(part => [
    svg('path', {class: 'rule', d: `M${x(part * total)} 0V${floor + 4}`}),
    svg('text', {x: x(part * total), y: floor + 16, 'text-anchor': part === 1 ? 'end' : 'middle'}, part ? duration(part * total) : '0'),
  ]);
  return html('div', {class: 'panel'}, svg('svg', {class: 'chart', viewBox: `0 0 ${width} ${floor + 20}`, role: 'img', 'aria-label': 'Tasks by worker'},
    ticks, bars, drawn.map((_, worker) => svg('text', {x: 0, y: worker * lane + 16}, `Worker ${worker}`))));
}
