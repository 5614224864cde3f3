// The measured interval: a stretch that was dragged out, or the gap or overlap of two spans.

const INTERVAL_KINDS = ['interval', 'span', 'gap', 'overlap'];

class Measure {
  constructor() {
    this.interval = null;
    this.marked = null; // the first of two spans, when the keyboard picks them
    this.onchange = () => {};
    this.onshow = () => {};
  }

  set(a, b, kind = 'interval') {
    this.show({ from: Math.round(Math.min(a, b)), to: Math.round(Math.max(a, b)), kind });
  }

  clear() { this.show(null); }

  between(a, b) {
    const [lastStart, firstEnd] = [Math.max(a.start, b.start), Math.min(a.end, b.end)];
    this.set(lastStart, firstEnd, a === b ? 'span' : lastStart < firstEnd ? 'overlap' : 'gap');
  }

  /** Measures from the span that was marked before, or else marks this one. */
  mark(span) {
    const first = this.marked;
    this.between(first ?? span, span);
    this.marked = first ? null : span;
  }

  describe() {
    const { from, to, kind } = this.interval;
    return `${kind} ${format.nanoseconds(to - from)}`;
  }

  show(interval) {
    this.interval = interval;
    this.marked = null;
    if (interval) {
      const { from, to } = interval;
      const step = Math.max(1, (to - from) / 1000);
      fill('interval', el('b', {}, this.describe()), ` from ${formatMoment(from, step)} to ${formatMoment(to, step)}`);
    } else {
      fill('interval');
    }
    this.onshow();
    this.onchange();
  }
}
