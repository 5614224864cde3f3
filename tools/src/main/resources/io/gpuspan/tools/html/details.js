// The side panel's account of the selected span.

const SHOWN_ELSEWHERE = /^(code\.(function|file|line|stacktrace)|gpuspan\.(log\.|evidence|callers)|gpu\.(layer|fallback\.reason)$)/;
const MAX_PATH = 8; // of deep ranges, the outermost and the innermost are shown

const textBlock = (id, title, text) => text && el('div', { id, className: 'block' }, faint(title), el('code', {}, text));

function formatAttribute(key, value) {
  if (typeof value !== 'number') return value;
  if (key.endsWith('_ns')) return format.nanoseconds(value);
  if (key.endsWith('bytes')) return format.bytes(value);
  return key.startsWith('gpu.counter.') ? format.count(value) : String(value);
}

function headline(span) {
  const isTimedCopy = span.layer === 'device' && span.timed && span.duration > 0 && !span.kind.isUnfinished;
  const bytes = isTimedCopy && span.attribute('gpu.copy.bytes');
  return [
    span.layer,
    span.describeDuration(),
    bytes && format.bytes_per_second(bytes * 1e9 / span.duration),
  ].filter(Boolean).join(' · ');
}

function times(span, caused) {
  const finished = caused.filter((work) => work.timed && !work.kind.isUnfinished);
  const total = finished.reduce((sum, work) => sum + work.duration, 0);
  return span.timed && definitions([
    [span.isOutstanding ? 'enqueued' : 'start', formatMoment(span.start, 1)],
    [span.kind.isUnfinished ? 'reported' : 'end', formatMoment(span.end, 1)],
    finished.length > 0 && ['on the device', `${counted(finished.length, 'span', 'spans')}, total ${format.nanoseconds(total)}`],
  ], { id: 'times' });
}

function javaLine(span) {
  const { caller } = span;
  const thread = caller?.attribute('thread.name');
  return caller && el('div', { id: 'java-line', className: 'block' },
    el('code', {}, span.location()),
    el('code', { className: 'faint' }, caller.attribute('code.function.name')),
    thread && faint(`on thread ${thread}`));
}

function problem(span) {
  const reason = span.attribute('gpu.fallback.reason');
  const failure = span.kind.failure !== null && `Failed: ${span.kind.failure || (span.attribute('error.type') ?? '')}`;
  const text = reason ? `Fell back to Java threads: ${reason}` : span.attribute('gpuspan.evidence') ?? failure;
  return text && el('p', { className: 'problem' }, text);
}

/** The calls that led to the span, outermost first. */
function callPath(span, timeline) {
  const step = (ancestor) => el('li', {},
    link(ancestor.label, () => timeline.reveal(ancestor)),
    faint(ancestor.describeDuration()));
  const steps = span.lineage().slice(1).reverse().map(step);
  const skipped = steps.length - MAX_PATH;
  if (skipped > 1) steps.splice(2, skipped, el('li', {}, faint(`… ${skipped} more`)));
  return span.parent && el('ol', { id: 'path' }, ...steps);
}

/** Leads from work that hung to its launch, and from a launch or an incident to such work. */
function unfinishedWork(span, timeline) {
  const item = (other, role) => el('li', {}, link(other.label, () => timeline.reveal(other)), faint(role));
  const outstanding = timeline.caused.filter((work) => work.isOutstanding);
  const items = [
    span.launch && item(span.launch, 'its launch'),
    ...groupsOf(outstanding, (work) => work.launch ?? work).slice(0, MAX_PATH).map(([work]) => item(work, 'its unfinished work')),
  ].filter(Boolean);
  return items.length > 0 && el('ol', { id: 'unfinished' }, ...items);
}

function rowLinks(span, page) {
  const links = page.tables.rowsOf(span).map((picked) => link(picked.table.title, () => page.showRow(picked)));
  return links.length > 0 && el('p', { id: 'rows' }, faint('its row in'), ...links);
}

function showDetails(span, page) {
  const hadFocus = $('details').contains(document.activeElement);
  fill('details', ...(span ? describe(span, page) : []));
  if (span) $('details').parentElement.scrollTop = 0;
  if (hadFocus) page.timeline.canvas.focus(); // the link that had it is gone
}

function describe(span, page) {
  const { timeline } = page;
  const { kind } = span;
  const kernel = kind.texts['gpu.kernel.name'] ?? span.name;
  const attributes = span.attributes()
    .filter(([key, value]) => (kind.isOfApplication || !SHOWN_ELSEWHERE.test(key)) && value !== span.name)
    .map(([key, value]) => [key.replace(/^gpu\.counter\./, ''), value === kernel ? kind.shortName : formatAttribute(key, value)]);
  const place = span.attribute('gpuspan.log.place');
  return [
    el('h3', {}, swatch(colorOf(span, (name) => `var(--${name})`)), span.label),
    faint(headline(span)),
    times(span, timeline.caused),
    problem(span),
    span.split && describeSplit(span),
    javaLine(span),
    callPath(span, timeline),
    unfinishedWork(span, timeline),
    rowLinks(span, page),
    place && el('div', { id: 'record', className: 'block' }, faint(place), el('code', {}, span.attribute('gpuspan.log.record'))),
    definitions([kind.isOfApplication && ['service', kind.processName], ...attributes, ['trace', span.traceId]]),
    textBlock('whole-name', 'whole name', kernel !== kind.shortName ? kernel : span.name !== span.label && span.name),
    textBlock('stack', 'stack', !kind.isOfApplication && (span.attribute('code.stacktrace') ?? span.attribute('gpuspan.callers'))),
  ];
}
