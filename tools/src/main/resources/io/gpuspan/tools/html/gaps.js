// The stretches in which a device had no work of a process, and steps through them.

const SHORTEST_GAP_NS = 10000; // kernels that follow each other at once are some microseconds apart
const MAX_GAP_RANGES = 4;

/** In a sample, what lies between two traces, or within a summary, may be work that was left out. */
function findGaps(spans, hasAllSpans) {
  const summaries = new Map(groupsOf(spans.filter((span) => span.attribute('gpu.summary.launches') !== undefined),
    (span) => span.traceId).map((some) => [some[0].traceId, some]));
  const isKnown = (before, after) => hasAllSpans || (before.traceId === after.traceId
    && !summaries.get(after.traceId)?.some(({ start, end }) => start < after.start && end > before.end));
  const gaps = [];
  const lastToEnd = new Map();
  for (const after of spans) {
    if (after.layer !== 'device' || !after.timed) continue;
    const device = `${after.kind.process} ${after.kind.device}`;
    const before = lastToEnd.get(device);
    if (before && after.start - before.end >= SHORTEST_GAP_NS && isKnown(before, after)) {
      gaps.push({ before, after, from: before.end, to: after.start });
    }
    if (!before || after.end > before.end) lastToEnd.set(device, after);
  }
  return gaps;
}

class Gaps {
  constructor(timeline, hasAllSpans) {
    Object.assign(this, { timeline, hasAllSpans });
    this.all = findGaps(timeline.spans, hasAllSpans);
    this.current = null;
    this.order(false);
    $('gaps').hidden = this.all.length === 0;
    $('gap-previous').onclick = () => this.step(-1);
    $('gap-next').onclick = () => this.step(1);
    $('gap-order').onclick = () => this.order(!this.byTime);
    timeline.measure.onshow = () => this.describe();
  }

  order(byTime) {
    this.byTime = byTime;
    this.all.sort((a, b) => (byTime ? 0 : (b.to - b.from) - (a.to - a.from)) || a.from - b.from);
    fill('gap-order', byTime ? 'in time order' : 'longest first');
    this.describe();
    this.timeline.changed();
  }

  /** In time order, the first step is to a gap on show. */
  step(by) {
    const { all, timeline } = this;
    if (all.length === 0) return;
    const first = this.byTime ? firstIndex(all, 0, (gap) => gap.from >= timeline.view.from) : 0;
    const index = this.current ? all.indexOf(this.current) + by : first + Math.min(by, 0);
    const gap = this.current = all[(index + all.length) % all.length];
    timeline.view.frame(gap.from, gap.to, 0.6);
    timeline.follow(gap.after);
    timeline.select(null);
    timeline.measure.set(gap.from, gap.to, 'gap');
    $('gap').scrollIntoView({ block: 'nearest' });
  }

  /** The gap on show is the one that is measured, so it comes back with the address. */
  describe() {
    const { interval } = this.timeline.measure;
    const isMeasured = (gap) => gap?.from === interval.from && gap.to === interval.to;
    if (interval?.kind !== 'gap') this.current = null;
    else if (!isMeasured(this.current)) this.current = this.all.find(isMeasured) ?? null;
    const gap = this.current;
    fill('gap', ...(!gap ? [] : [
      el('h2', {}, `Gap ${format.count(this.all.indexOf(gap) + 1)} of ${format.count(this.all.length)}`),
      el('h3', {}, `Idle for ${format.nanoseconds(gap.to - gap.from)}`),
      faint(gap.after.track.lane.title),
      this.side('before it', gap.before),
      this.side('after it', gap.after),
      !this.hasAllSpans && faint('The spans are a sample. This trace had no work on the device, but others may have.')]));
  }

  side(title, span) {
    const ranges = span.lineage()
      .flatMap((each) => [each.layer === 'range' && each.label, each.attribute('gpu.range.name')]).filter(Boolean).reverse();
    if (ranges.length > MAX_GAP_RANGES) ranges.splice(1, ranges.length - MAX_GAP_RANGES, '…');
    return el('div', { className: 'block' },
      el('div', { className: 'faint' }, title),
      link(span.label, () => this.timeline.reveal(span)),
      span.caller && el('code', { title: span.caller.attribute('code.function.name') ?? '' }, span.location()),
      ranges.length > 0 && el('code', {}, ranges.join(' › ')));
  }
}
