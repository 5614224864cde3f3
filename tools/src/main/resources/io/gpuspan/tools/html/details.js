// The side panel's account of the selected span.

const SHOWN_ELSEWHERE = /^(code\.|gpu\.layer$|gpu\.fallback\.reason$)/;

const HELP = [
  ['Click', 'show a span and its Java line'],
  ['Double-click', 'zoom to a span'],
  ['Wheel, W, S', 'zoom'],
  ['Drag, A, D', 'move'],
  ['/ then Enter', 'find, and step through matches'],
  ['0', 'show everything'],
];

const definitions = (pairs) => el('dl', {}, ...pairs.flatMap(([term, value]) => [el('dt', {}, term), el('dd', {}, value)]));

function formatAttribute(key, value) {
  if (typeof value !== 'number') return value;
  if (key.endsWith('_ns')) return format.nanoseconds(value);
  if (key.endsWith('bytes')) return format.bytes(value);
  return key.startsWith('gpu.counter.') ? format.count(value) : String(value);
}

function headline(span) {
  const bytes = span.layer === 'device' && span.timed && span.duration > 0 && span.attribute('gpu.copy.bytes');
  return [
    span.layer,
    span.describeDuration(),
    bytes && format.bytes_per_second(bytes * 1e9 / span.duration),
    span.timed && `at ${formatMoment(span.start, 1000)}`,
  ].filter(Boolean).join(' · ');
}

function javaLine(span) {
  const caller = span.caller();
  const thread = caller?.attribute('thread.name');
  return caller && el('div', { id: 'java-line' },
    el('code', {}, span.location()),
    el('code', { className: 'faint' }, caller.attribute('code.function.name')),
    thread && faint(`on thread ${thread}`));
}

function problem(span) {
  const reason = span.attribute('gpu.fallback.reason');
  const failure = span.kind.failure !== null && `Failed: ${span.kind.failure || (span.attribute('error.type') ?? '')}`;
  const text = reason ? `Fell back to Java threads: ${reason}` : failure;
  return text && el('p', { className: 'problem' }, text);
}

/** The calls that led to the span, outermost first. */
function callPath(span, timeline) {
  const step = (ancestor, depth) => {
    const name = el('button', { className: 'link', onclick: () => timeline.reveal(ancestor) }, ancestor.name);
    const item = el('li', {}, ancestor === span ? el('span', {}, span.name) : name, faint(ancestor.describeDuration()));
    item.style.paddingLeft = `${Math.min(depth, 8) * 10}px`;
    return item;
  };
  return span.parent && el('ol', {}, ...span.lineage().reverse().map(step));
}

function showDetails(span, timeline) {
  $('details').scrollTop = $('details').parentElement.scrollTop = 0;
  if (!span) {
    fill('details', el('h2', {}, 'Timeline'), definitions(HELP));
    return;
  }
  const attributes = span.attributes()
    .filter(([key, value]) => !SHOWN_ELSEWHERE.test(key) && value !== span.name)
    .map(([key, value]) => [key.replace(/^gpu\.counter\./, ''), formatAttribute(key, value)]);
  fill('details',
    el('h3', {}, swatch(colorOf(span, (name) => `var(--${name})`)), span.name),
    faint(headline(span)),
    problem(span),
    javaLine(span),
    callPath(span, timeline),
    definitions([...attributes, ['trace', span.traceId]]));
}
