// Builds elements and prints figures. Text only ever becomes text nodes, never markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter(child => child || child === 0));
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
export const add = (main, ...nodes) => main.append(...nodes.flat().filter(Boolean));
export const span = (kind, ...children) => html('span', {class: kind}, children);
export const note = text => html('p', {class: 'dim'}, text);

// table takes columns as [heading, class, cell of a row].
export function table(columns, rows, whenEmpty, style = '') {
  if (!rows.length) return html('p', {class: 'panel dim'}, whenEmpty);
  return html('div', {class: `scroll ${style}`}, html('table', {},
    html('thead', {}, html('tr', {}, columns.map(([heading, kind]) => html('th', {class: kind}, heading)))),
    html('tbody', {}, rows.map(row => html('tr', {}, columns.map(([, kind, cell]) => html('td', {class: kind}, cell(row))))))));
}

export const facts = pairs => html('dl', {class: 'facts'},
  Object.entries(pairs).filter(([, value]) => value).map(([name, value]) => html('div', {}, html('dt', {}, name), html('dd', {}, value))));

export const sum = numbers => numbers.reduce((a, b) => a + b, 0);
export const most = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
export const whole = n => n.toLocaleString('en');
export const several = (n, noun) => `${whole(n)} ${noun}${n === 1 ? '' : 's'}`;
export const compact = n => n.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 3});
export const rows = n => n < 1e4 ? several(n, 'row') : `${compact(n)} rows`;
export const clock = time => new Date(time).toLocaleTimeString([], {hourCycle: 'h23'});

export function bytes(n) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(n, 1)) / 10)), scaled = n / 1024 ** power;
  return `${scaled.toFixed(power && scaled < 100 ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function duration(nanos) {
  if (nanos < 1e6) return `${Math.round(nanos / 1e3)} µs`;
  if (nanos < 1e9) return `${(nanos / 1e6).toFixed(nanos < 1e7 ? 1 : 0)} ms`;
  if (nanos < 6e10) return `${(nanos / 1e9).toFixed(1)} s`;
  return `${Math.floor(nanos / 6e10)} min ${Math.floor(nanos / 1e9) % 60} s`;
}
