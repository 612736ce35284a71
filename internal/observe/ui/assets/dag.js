// Draws a job's stages from left to right, each one column before the first that reads it.
import {bytes, duration, html, most, rows, several, span, svg} from './dom.js';
import {costliest, operators} from './plan.js';

const cardWidth = 280, columnGap = 112, rowGap = 18, margin = 16;
const smallestReadable = 0.7; // scale
let showWhole = false;

const withoutFolders = detail => detail.replace(/^(\w+ )[^\s[]*[/\\](?=[^\s/\\])/, '$1');

function card(job, stage, top) {
  const ran = stage.status !== 'running' && stage.status !== 'skipped';
  const line = (kind, name, figures, detail) => html('div', {class: `operator ${kind}`, title: `${name} ${detail}`},
    html('div', {class: 'row'}, html('b', {}, name), span('dim', figures)), detail && html('code', {}, name === 'Scan' ? withoutFolders(detail) : detail));
  const ports = [];
  const lines = operators(stage.plan).map(op => {
    const figures = [ran && op.rows >= 0 && rows(op.rows), op.timeNanos >= 1e3 && duration(op.timeNanos)].filter(Boolean).join(' · ');
    const node = op.read ? line('', `Read stage ${op.read.stage}`, figures, '') : line('', op.name.replace(' hash ', ' '), figures, op.detail);
    if (top) node.style.setProperty('--share', `${100 * op.timeNanos / top.op.timeNanos}%`);
    node.classList.toggle('costliest', op === top?.op);
    if (op.read) ports.push({read: op.read, node});
    return node;
  });
  const state = {running: `${stage.tasksEnded} of ${several(stage.tasks, 'task')}`, succeeded: `${several(stage.tasks, 'task')} · ${duration(stage.elapsedNanos)}`};
  const exit = stage.write && line('exchange', 'Exchange', '', stage.write.detail);
  const node = html('a', {class: `stage ${stage.status}`, href: `#/jobs/${job.id}/stages/${stage.id}`},
    html('div', {class: 'row title'}, html('b', {}, `Stage ${stage.id}`), span(stage.status === 'succeeded' ? 'dim' : stage.status, state[stage.status] ?? stage.status)),
    lines, exit);
  return {stage, node, ports, exit, ran, readers: []};
}

const middle = node => node.offsetTop + node.offsetHeight / 2;

// place gives each card an x and a y. Columns are filled from the right, in the order of the rows that they feed, so that edges seldom cross.
function place(cards) {
  const byID = new Map(cards.map(c => [c.stage.id, c]));
  for (const c of cards) for (const port of c.ports) byID.get(port.read.stage)?.readers.push({card: c, port});
  for (const c of cards.toSorted((a, b) => b.stage.id - a.stage.id)) c.depth = most(c.readers.map(r => r.card.depth + 1));
  const deepest = most(cards.map(c => c.depth));
  for (let depth = 0; depth <= deepest; depth++) {
    const feeds = c => c.readers.length ? Math.min(...c.readers.map(r => r.card.y + middle(r.port.node))) : 0;
    let free = margin;
    for (const c of cards.filter(c => c.depth === depth).sort((a, b) => feeds(a) - feeds(b))) {
      c.x = margin + (deepest - depth) * (cardWidth + columnGap);
      c.y = Math.max(free, feeds(c) - c.node.offsetHeight);
      free = c.y + c.node.offsetHeight + rowGap;
      Object.assign(c.node.style, {left: `${c.x}px`, top: `${c.y}px`});
    }
  }
}

function edges(c) {
  if (!c.exit) return [];
  const x = c.x + cardWidth, y = c.y + middle(c.exit), bend = x + 72;
  const lines = c.readers.map(({card, port}) => {
    const toX = card.x - 6, toY = card.y + middle(port.node), half = (bend + toX) / 2;
    return [
      svg('path', {class: port.read.broadcast ? 'edge broadcast' : 'edge', d: `M${x} ${y}H${bend}C${half} ${y} ${half} ${toY} ${toX} ${toY}`}),
      svg('path', {class: 'arrow', d: `M${toX - 1} ${toY - 4}l7 4l-7 4z`}),
    ];
  });
  const {write} = c.stage;
  return [lines, c.ran && [svg('text', {x: x + 6, y: y - 6}, write.rows >= 0 && rows(write.rows)), svg('text', {x: x + 6, y: y + 14}, bytes(write.bytes))]];
}

// drawDAG appends the drawing to parent, which must be in the page already, as cards are measured.
export function drawDAG(parent, job) {
  const top = costliest(job), cards = job.stages.map(stage => card(job, stage, top));
  const dag = html('div', {class: 'dag'}, cards.map(c => c.node)), sizer = html('div', {class: 'sizer'}, dag);
  const frame = html('div', {class: 'scroll', id: 'dag'}, sizer), toggle = html('button', {});
  parent.append(html('h2', {}, 'Stages', toggle), frame);
  place(cards);
  const width = most(cards.map(c => c.x + cardWidth + (c.exit ? columnGap : 0))) + margin;
  const height = most(cards.map(c => c.y + c.node.offsetHeight)) + margin;
  dag.prepend(svg('svg', {width, height}, cards.map(edges)));
  const fitting = Math.min(1, frame.clientWidth / width);
  const zoom = () => {
    const scale = showWhole || fitting >= smallestReadable ? fitting : 0.85;
    dag.style.transform = `scale(${scale})`;
    Object.assign(sizer.style, {width: `${Math.floor(width * scale)}px`, height: `${height * scale}px`});
    toggle.textContent = showWhole ? 'Zoom in' : 'Fit to width';
    // A plan that is larger than its frame opens at the costliest operator.
    const focus = cards.find(c => c.node.querySelector('.costliest'));
    if (focus) frame.scrollTo((focus.x + cardWidth / 2) * scale - frame.clientWidth / 2, (focus.y + focus.node.offsetHeight / 2) * scale - frame.clientHeight / 2);
  };
  toggle.hidden = fitting >= smallestReadable;
  toggle.onclick = () => { showWhole = !showWhole; zoom(); };
  zoom();
}
