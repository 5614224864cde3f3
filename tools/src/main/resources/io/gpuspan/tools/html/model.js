// The spans, decoded from the rows that SpanEncoder.java describes.

const FIRST_NUMBER = 5;
const MAX_DEPTH = 64; // also ends the walk up a damaged trace whose parents form a loop

class Span {
  constructor(kind, traceId, row) {
    this.kind = kind;
    this.traceId = traceId;
    this.row = row;
    this.start = row[1];
    this.end = row[1] + row[2];
    this.parent = null;
    this.track = null;
  }

  get id() { return this.row[3]; }
  get name() { return this.kind.name; }
  get layer() { return this.kind.layer; }
  get duration() { return this.row[2]; }
  get timed() { return this.kind.texts['gpuspan.untimed'] !== 'true'; }

  attribute(key) {
    const index = this.kind.numbers.indexOf(key);
    return index < 0 ? this.kind.texts[key] : this.row[FIRST_NUMBER + index];
  }

  attributes() {
    return [...Object.keys(this.kind.texts), ...this.kind.numbers].sort().map((key) => [key, this.attribute(key)]);
  }

  /** This span and those that enclose it, innermost first. */
  lineage() {
    const spans = [];
    for (let span = this; span && spans.length < MAX_DEPTH; span = span.parent) spans.push(span);
    return spans;
  }

  /** The span that names the Java line behind this one, if any does. */
  caller() {
    return this.lineage().find((span) => span.kind.source);
  }

  /** The Java line behind this span, written as in the report's tables. */
  location() {
    const caller = this.caller();
    const line = caller?.attribute('code.line.number');
    return line === undefined ? caller?.kind.source : `${caller.kind.source}:${line}`;
  }

  describeDuration() {
    return this.timed || this.duration > 0 ? format.nanoseconds(this.duration) : 'untimed';
  }
}

/** What colours a span: its operation, unless something is more striking. */
function categoryOf(kind) {
  if (kind.failure !== null || 'gpu.fallback.reason' in kind.texts) return 'failed';
  if (kind.layer === 'jvm') return 'pause';
  if (kind.layer === 'batch') return 'batch';
  const operation = kind.texts['gpu.operation'];
  if (operation === 'free') return 'alloc';
  return ['launch', 'copy', 'sync', 'alloc', 'build'].includes(operation) ? operation : 'other';
}

/** Returns the spans in order of their start, which is 0 for the first, linked to their parents. */
function decodeSpans(rows) {
  const kinds = [];
  const spans = [];
  const traces = new Map();
  let traceId = '';
  for (const row of rows) {
    if (typeof row === 'string') {
      traceId = row;
      if (!traces.has(traceId)) traces.set(traceId, new Map());
    } else if (Array.isArray(row)) {
      const span = new Span(kinds[row[0]], traceId, row);
      spans.push(span);
      traces.get(traceId).set(span.id, span);
    } else {
      const source = row.texts['code.file.path'] ?? row.texts['code.function.name'];
      kinds.push({ ...row, source, category: categoryOf(row) });
    }
  }
  spans.sort((a, b) => a.start - b.start || b.end - a.end);
  const origin = spans[0]?.start;
  for (const span of spans) {
    span.parent = traces.get(span.traceId).get(span.row[4]) ?? null;
    span.start -= origin;
    span.end -= origin;
  }
  return spans;
}
