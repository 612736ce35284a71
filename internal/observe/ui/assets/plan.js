// Reads the operator trees of stages.
import {sum} from './dom.js';

// operators lists a tree in the order that rows pass through it.
export const operators = op => [...(op.inputs ?? []).flatMap(operators), op];

export const readsOf = stage => operators(stage.plan).filter(op => op.read).map(op => op.read);

export const writerOf = (job, read) => job.stages.find(stage => stage.id === read.stage);

export const bytesRead = (job, stage) => sum(readsOf(stage).map(read => writerOf(job, read)?.write?.bytes ?? 0));

// costliest returns the operator that took the most time, with its stage and its share of all operators' time.
export function costliest(job) {
  const all = job.stages.flatMap(stage => operators(stage.plan).map(op => ({op, stage})));
  const top = all.reduce((a, b) => b.op.timeNanos > a.op.timeNanos ? b : a, all[0]);
  return top?.op.timeNanos > 0 ? {...top, share: top.op.timeNanos / sum(all.map(({op}) => op.timeNanos))} : null;
}
