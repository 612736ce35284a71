// The list of streaming queries, and the page of one.
import {add, bytes, clock, compact, duration, facts, html, note, rows, span, sum, table, whole} from './dom.js';
import {bytesAxis, countAxis, durationAxis, rateAxis, timeAxis, trendChart} from './trend.js';

const nameOf = stream => stream.name.slice(0, 200) || `Query ${stream.id.slice(0, 8)}`;
const status = ({status}) => span(status, {cancelled: 'stopped', succeeded: 'finished'}[status] ?? status);
const causeOf = stream => stream.error.slice(0, 600).replace(/^\[STREAM_FAILED\] .*? failed: /, '');
const moment = time => new Date(time).toLocaleString([], {dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23'});
const perSecond = n => `${compact(n)} rows/s`;
const described = text => html('code', {class: 'clip'}, text);
const orDash = (value, print) => value === undefined ? '–' : print(value);

// A watermark stays at 1970 until the first rows have come.
const watermarkOf = period => Date.parse(period.watermark) || undefined;

export function drawStreams(main, list) {
  const ofLast = cell => stream => orDash(stream.lastBatch, cell);
  const runningFirst = list.toSorted((a, b) => (b.status === 'running') - (a.status === 'running'));
  add(main, html('h1', {}, 'Streams'), table([
    ['Query', 'roomy', stream => [
      html('a', {class: 'clip', href: `#/streams/${stream.runId}`}, nameOf(stream)),
      stream.callSite && span('dim clip', stream.callSite), stream.error && span('failed clip', causeOf(stream))]],
    ['Status', 'tight', status],
    ['Source', 'roomy', stream => stream.sources?.map(described)],
    ['Sink', 'roomy', stream => described(stream.sink)],
    ['Started', 'tight', stream => moment(stream.start)],
    ['Last batch', 'number tight', ofLast(batch => `${batch.batchId} at ${clock(batch.time)}`)],
    ['Input rate', 'number tight', ofLast(batch => orDash(batch.inputRowsPerSecond, perSecond))],
    ['Batch time', 'number tight', ofLast(batch => duration(batch.elapsedNanos))],
  ], runningFirst, 'No streaming query has run since the UI was turned on.'));
}

function drawCharts(main, stream, isRecent) {
  const periods = isRecent ? stream.batches : stream.timeline, {batches} = periods[0], href = `#/streams/${stream.runId}`;
  const hasState = periods.some(p => p.stateRows > 0);
  const figures = [
    {title: 'Input rate', value: p => p.inputRowsPerSecond, print: perSecond, axis: rateAxis},
    {title: 'Batch time', value: p => p.elapsedNanos / p.batches, peak: p => p.longestNanos, print: duration, axis: durationAxis},
    stream.lastBatch.watermark && {title: 'Watermark', value: watermarkOf, print: moment, axis: timeAxis},
    hasState && {title: 'State rows', value: p => p.stateRows, print: rows, axis: countAxis},
    hasState && {title: 'State size, with spill', value: p => p.stateBytes + p.spilledBytes, print: bytes, axis: bytesAxis},
  ].filter(Boolean);
  const other = isRecent ? html('a', {href}, 'Show the whole run.') : html('a', {href: `${href}/recent`}, 'Show the last batches.');
  const grid = html('div', {class: 'trends'});
  add(main, html('h2', {}, isRecent ? 'Over the last batches' : 'Over the whole run'), note([
    batches > 1 && `Each point stands for ${whole(batches)} batches, and the pale line for the slowest of them. `,
    sum(stream.timeline.map(p => p.batches)) > stream.batches.length && other,
  ]), grid);
  const width = parseFloat(getComputedStyle(grid).gridTemplateColumns) - 30;
  add(grid, figures.map(figure => trendChart(periods, figure, width)));
}

export function drawStream(main, stream, isRecent) {
  const total = field => sum(stream.timeline.map(p => p[field])), failed = stream.jobs.find(job => job.status === 'failed');
  add(main, html('h1', {class: 'clip'}, html('a', {href: '#/streams'}, 'Streams'), ` › ${nameOf(stream)}`), facts({
    'Status': status(stream), 'Started': moment(stream.start), 'Ended': stream.end && moment(stream.end),
    'Batches': whole(total('batches')), 'Input rows': whole(total('inputRows')), 'Late rows': total('lateRows') && whole(total('lateRows')),
    'Source': stream.sources?.map(described), 'Sink': stream.sink && described(stream.sink), 'Called from': stream.callSite,
    'ID': described(stream.id), 'Run ID': described(stream.runId),
    'Failed job': failed && html('a', {href: `#/jobs/${failed.id}`}, `Job ${failed.id}, of batch ${failed.batchId ?? 0}`),
  }), stream.error && html('pre', {class: 'failed'}, stream.error));
  if (stream.lastBatch) drawCharts(main, stream, isRecent);
  add(main, html('h2', {}, 'Last batches'), table([
    ['Batch', 'number tight', batch => `${batch.batchId}`],
    ['Started', 'tight', batch => clock(batch.time)],
    ['Time', 'number', batch => duration(batch.elapsedNanos)],
    ['Input rows', 'number', batch => whole(batch.inputRows)],
    ['Late rows', 'number', batch => whole(batch.lateRows)],
    ['Output rows', 'number', batch => batch.outputRows < 0 ? '–' : whole(batch.outputRows)],
    ['State rows', 'number', batch => whole(batch.stateRows)],
    ['In memory', 'number', batch => bytes(batch.stateBytes)],
    ['Spilled', 'number', batch => bytes(batch.spilledBytes)],
    ['Watermark', 'number', batch => orDash(watermarkOf(batch), moment)],
  ], stream.batches.toReversed(), 'No batch has been committed.', 'batches'));
}
