// Each page names the routes that it reads, and draws their answers into main.
import {partitionChart, timeline} from './charts.js';
import {drawDAG} from './dag.js';
import {add, bytes, clock, duration, facts, html, note, several, span, sum, table, whole} from './dom.js';
import {bytesRead, costliest, operators, readsOf, writerOf} from './plan.js';
import {drawStream, drawStreams} from './streams.js';

const status = of => span(of.status, of.status);
const stageLink = (job, stage, text) => html('a', {href: `#/jobs/${job.id}/stages/${stage.id}`}, text);
const progress = of => [html('progress', {value: of.status === 'succeeded' ? of.tasks || 1 : of.tasksEnded, max: of.tasks || 1}), `${whole(of.tasksEnded)} / ${whole(of.tasks)}`];
const bytesOrDash = n => n ? bytes(n) : '–';
const panelWidth = main => main.clientWidth - 78;

// exchanges charts the shuffles that the stages read.
function exchanges(main, job, stages, also = () => false) {
  const charted = job.stages.flatMap(reader => readsOf(reader).map(read => ({reader, read, writer: writerOf(job, read)})))
    .filter(({reader, writer}) => writer?.write?.sizes?.length > 1 && (stages.includes(reader) || also(writer)));
  const columns = Math.max(1, Math.min(charted.length, Math.floor(panelWidth(main) / 520)));
  return charted.length > 0 && [html('h2', {}, 'Partition sizes'),
    html('div', {class: 'charts'}, charted.map(({read, writer}) => partitionChart(writer, read.spans, panelWidth(main) / columns)))];
}

function jobTable(list, whenEmpty) {
  return table([
    ['Job', 'number tight', job => `${job.id}`],
    ...list[0]?.streamRunId ? [['Batch', 'number tight', job => `${job.batchId ?? 0}`]] : [],
    ['Query', 'roomy', job => [
      html('a', {href: `#/jobs/${job.id}`}, html('code', {class: 'clip'}, job.sql.slice(0, 600) || job.callSite || `Job ${job.id}`)),
      job.sql && job.callSite && span('dim', job.callSite), job.error && span('failed clip', job.error.slice(0, 600))]],
    ['Status', 'tight', status],
    ['Started', 'tight', job => clock(job.start)],
    ['Time', 'number tight', job => duration(job.elapsedNanos)],
    ['Stages', 'number tight', job => whole(job.stagesEnded)],
    ['Tasks', 'tight', progress],
  ], list, whenEmpty);
}

function jobs(main, list, streams) {
  add(main, html('h1', {}, 'Jobs'),
    streams.length > 0 && note(['The jobs of streaming queries are under ', html('a', {href: '#/streams'}, 'Streams'), '.']),
    jobTable(list, `No ${streams.length ? 'other ' : ''}job has started since the UI was turned on.`));
}

function job(main, job) {
  const top = costliest(job), spilled = sum(job.stages.map(s => s.spilledBytes));
  add(main, html('h1', {}, `Job ${job.id}`), facts({
    'Status': status(job), 'Started': clock(job.start), 'Time': duration(job.elapsedNanos), 'Stages': whole(job.stages.length),
    'Shuffled': bytes(sum(job.stages.map(s => s.write?.bytes ?? 0))), 'Spilled': spilled && bytes(spilled), 'Called from': job.callSite,
    'Part of': job.streamRunId && html('a', {href: `#/streams/${job.streamRunId}`}, `Batch ${job.batchId ?? 0} of a stream`),
    'Costliest operator': top && stageLink(job, top.stage, span('hot', `${top.op.name} in stage ${top.stage.id}, ${Math.round(100 * top.share)}% of operator time`)),
  }), job.sql && html('pre', {id: 'sql'}, job.sql), job.error && html('pre', {class: 'failed'}, job.error));
  if (!job.stages.length) return;
  drawDAG(main, job);
  add(main, exchanges(main, job, job.stages), html('h2', {}, 'Stage totals'), table([
    ['Stage', 'tight', s => stageLink(job, s, `Stage ${s.id}`)],
    ['Operators', '', s => span('clip dim', operators(s.plan).map(op => op.name).join(' › '))],
    ['Status', 'tight', status],
    ['Tasks', 'tight', progress],
    ['Time', 'number', s => duration(s.elapsedNanos)],
    ['Shuffle read', 'number', s => bytesOrDash(bytesRead(job, s))],
    ['Shuffle write', 'number', s => bytesOrDash(s.write?.bytes)],
    ['Spill', 'number', s => bytesOrDash(s.spilledBytes)],
  ], job.stages));
}

function stage(main, job, stage) {
  const ran = stage.status !== 'running' && stage.status !== 'skipped';
  add(main, html('h1', {}, html('a', {href: `#/jobs/${job.id}`}, `Job ${job.id}`), ` › Stage ${stage.id}`), facts({
    'Status': status(stage), 'Tasks': `${whole(stage.tasksEnded)} of ${whole(stage.tasks)}`, 'Time': duration(stage.elapsedNanos),
    'Shuffle read': bytes(bytesRead(job, stage)), 'Shuffle write': bytes(stage.write?.bytes ?? 0), 'Spill': bytes(stage.spilledBytes),
  }), html('h2', {}, 'Tasks'), stage.taskRuns.length ? timeline(stage, panelWidth(main)) : note('No task has ended.'),
  stage.taskRuns.length < stage.tasksEnded && note(`The first ${several(stage.taskRuns.length, 'task')} are drawn.`),
  html('h2', {}, 'Operators'), table([
    ['Operator', 'tight', op => op.read ? stageLink(job, {id: op.read.stage}, op.name) : op.name],
    ['Detail', '', op => html('code', {}, op.detail)],
    ['Rows out', 'number', op => ran && op.rows >= 0 ? whole(op.rows) : '–'],
    ['Time', 'number', op => op.timeNanos ? duration(op.timeNanos) : '–'],
  ], [...operators(stage.plan), ...stage.write ? [{name: 'Exchange', ...stage.write}] : []]),
  exchanges(main, job, job.stages.filter(s => s.id === stage.id), writer => writer.id === stage.id));
}

function stream(main, stream, isRecent) {
  drawStream(main, stream, isRecent);
  add(main, html('h2', {}, 'Last jobs'), jobTable(stream.jobs, 'No job has been recorded.'));
}

function memory(main, application, caches, accumulators) {
  add(main, html('h1', {}, 'Memory'),
    html('div', {class: 'panel'}, facts({'Reserved': bytes(application.memoryUsedBytes), 'Limit': bytes(application.memoryLimitBytes)}),
      html('progress', {class: 'wide', value: application.memoryUsedBytes, max: application.memoryLimitBytes})),
    html('h2', {}, 'Cached data and tables in memory'),
    table([['Name', '', c => c.name], ['Rows', 'number', c => whole(c.rows)], ['Size', 'number', c => c.bytes < 0 ? '–' : bytes(c.bytes)]], caches, 'Nothing is cached.'),
    html('h2', {}, 'Accumulators'),
    table([['Name', '', a => a.name], ['Value', 'number', a => a.value]], accumulators, 'There are no accumulators.'));
}

function settings(main, all) {
  const columns = [['Key', '', s => html('code', {}, s.key)], ['Value', '', s => html('code', {}, s.value)], ['Meaning', '', s => span('dim', s.help)]];
  add(main, html('h1', {}, 'Settings'), table(columns, all.filter(s => s.set), 'Every setting has its default.'),
    html('h2', {}, 'Defaults'), table(columns, all.filter(s => !s.set), 'Every setting has been set.'));
}

// pageAt returns the page for the part of the address after the #.
export function pageAt(hash) {
  const [, jobRoute, stageRoute] = /^#\/(jobs\/\d+)(\/stages\/\d+)?$/.exec(hash) ?? [];
  if (stageRoute) return {tab: 'jobs', routes: [jobRoute, jobRoute + stageRoute], draw: stage};
  if (jobRoute) return {tab: 'jobs', routes: [jobRoute], draw: job};
  const [, streamRoute, recent] = /^#\/(streams\/[\w-]+)(\/recent)?$/.exec(hash) ?? [];
  if (streamRoute) return {tab: 'streams', routes: [streamRoute], draw: (main, answer) => stream(main, answer, Boolean(recent))};
  if (hash === '#/streams') return {tab: 'streams', routes: ['streams'], draw: drawStreams};
  if (hash === '#/memory') return {tab: 'memory', routes: ['application', 'caches', 'accumulators'], draw: memory};
  if (hash === '#/settings') return {tab: 'settings', routes: ['settings'], draw: settings};
  return {tab: 'jobs', routes: ['jobs', 'streams'], draw: jobs};
}
