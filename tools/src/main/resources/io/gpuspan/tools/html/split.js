// Where a request's time went, as the report splits it. SplitEncoder.java describes the data.

const PART_COLORS = {
  kernel_ns: 'launch', copy_ns: 'copy', queue_wait_ns: 'sync', build_ns: 'build', gc_ns: 'pause', rest_ns: 'request',
};

function attachSplits({ parts, rest, rows }, trace) {
  for (const [traceId, id, ofParts, ofRest] of rows) {
    const span = trace.find(traceId, id);
    if (span) span.split = { parts, rest, ofParts, ofRest };
  }
}

function describeSplit({ split, duration }) {
  const measured = (columns, times) => times.map((ns, index) => ({ ...columns[index], ns })).filter(({ ns }) => ns > 0);
  const parts = measured(split.parts, split.ofParts);
  if (parts.length === 0) return el('p', { id: 'split', className: 'faint' }, 'The input does not tell where its time went.');
  const colorOfPart = ({ key }) => `var(--${PART_COLORS[key] ?? 'other'})`;
  const slice = (part) => el('span', { style: `flex: ${part.ns}; background: ${colorOfPart(part)}` });
  const line = (className, ns, ...title) => el('tr', { className },
    el('td', {}, ...title), el('td', {}, format.nanoseconds(ns)), el('td', {}, format.share(ns / duration)));
  return el('div', { id: 'split', className: 'block' },
    faint('where its time went'),
    el('div', { className: 'bar' }, ...parts.map(slice)),
    el('table', {},
      ...parts.map((part) => line('', part.ns, swatch(colorOfPart(part)), part.heading)),
      // In the tables, signs say that these add up to the rest.
      ...measured(split.rest, split.ofRest).map((part) => line('faint', part.ns, part.heading.replace(/^[=+] /, '')))));
}
