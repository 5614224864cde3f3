// Elements and figures. Names from the trace reach the page only as text nodes, through el().

const $ = (id) => document.getElementById(id);

/** Makes an element. Children are nodes or strings; any that are false or empty are left out. */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const fill = (id, ...children) => $(id).replaceChildren(...children.filter(Boolean));
const faint = (text) => el('span', { className: 'faint' }, text);
const link = (text, onclick) => el('button', { className: 'link', onclick }, text);
const cut = (text, most) => (text.length <= most ? text : `${text.slice(0, most)}…`);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** A pattern for a searched text. Blur.java:4 is one line, and neither Blur.java:42 nor BoxBlur.java:4. */
function containing(text) {
  const before = /^[\w$]+\.\w+:\d+$/.test(text) ? '(?<![\\w$])' : '';
  const after = /:\d+$/.test(text) ? '(?!\\d)' : '';
  return new RegExp(before + text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') + after, 'i');
}

/** A key may break after a dot, which reads better than a break within a word. */
const breakable = (key) => key.split(/(?<=\.)/).flatMap((part) => [part, el('wbr', {})]);

const definitions = (pairs, properties = {}) => el('dl', properties,
  ...pairs.filter(Boolean).flatMap(([term, value]) => [el('dt', {}, ...breakable(term)), el('dd', {}, value)]));

function swatch(color) {
  const element = el('span', { className: 'swatch' });
  element.style.background = color;
  return element;
}

function scaled(amount, step, units) {
  let unit = 0;
  for (; amount >= 999.5 && unit < units.length - 1; unit++) amount /= step;
  const decimals = unit === 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${amount.toFixed(decimals)} ${units[unit]}`;
}

/** One formatter for each unit of the report's columns. */
const format = {
  text: (text) => text,
  site: (site) => site.location,
  count: (count) => count.toLocaleString('en-US'),
  nanoseconds: (ns) => scaled(ns, 1000, ['ns', 'µs', 'ms', 's']),
  bytes: (bytes) => scaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']),
  bytes_per_second: (rate) => scaled(rate, 1000, ['B/s', 'kB/s', 'MB/s', 'GB/s', 'TB/s']),
  share: (share) => `${(100 * share).toFixed(1)}%`,
};

const counted = (count, one, many) => `${format.count(count)} ${count === 1 ? one : many}`;

/** Formats a moment with just enough digits to tell it from one that is `step` away. */
function formatMoment(ns, step) {
  const [size, unit] = ns >= 1e9 ? [1e9, 's'] : ns >= 1e6 ? [1e6, 'ms'] : ns >= 1e3 ? [1e3, 'µs'] : [1, 'ns'];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  return ns === 0 ? '0' : `${(ns / size).toFixed(decimals)} ${unit}`;
}
