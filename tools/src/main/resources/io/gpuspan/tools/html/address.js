// Keeps the view in the address's fragment, so that a reload or a shared link shows the same.
// Anyone can write a fragment, so its values are only ever parsed as numbers or looked up.

const ADDRESS_DELAY_MS = 300; // Safari refuses more than 100 changes of the address in 30 s

const at = (items, index) => (/^\d+$/.test(index) ? items?.[index] : undefined);

class Address {
  constructor(page) {
    this.page = page;
    this.pending = null;
    this.restore();
    page.timeline.onchange = page.tables.onchange = () => this.saveSoon();
    if (page.flames) page.flames.onchange = () => this.saveSoon();
    onhashchange = () => this.restore();
  }

  saveSoon() {
    this.pending ??= setTimeout(() => {
      this.pending = null;
      const fragment = this.describe();
      if (fragment !== location.hash.slice(1)) history.replaceState(null, '', `#${fragment}`);
    }, ADDRESS_DELAY_MS);
  }

  describe() {
    const { timeline, tables, gaps, flames, showsFlames, opensWithFlames } = this.page;
    const { view, selected, scroller, measure: { interval } } = timeline;
    const { current, order, picked } = tables;
    const fields = {
      view: !view.showsAll && `${view.from.toFixed(1)}_${view.to.toFixed(1)}`,
      span: selected && `${selected.traceId}_${selected.id}`,
      measure: interval && `${interval.from}_${interval.to}_${interval.kind}`,
      find: $('search').value,
      row: picked && `${picked.table.key}.${picked.table.rows.indexOf(picked.row)}`,
      table: current !== tables.tables[0] && current?.key,
      sort: order && `${current.columns.indexOf(order.column)}_${order.descending ? 'down' : 'up'}`,
      tables: this.page.hidesTables && 'hidden',
      gaps: gaps.byTime && 'time',
      show: showsFlames !== opensWithFlames && (showsFlames ? 'flames' : 'timeline'),
      frame: flames?.zoomed.index,
      folded: timeline.lanes.flatMap((lane, index) => (lane.isFolded ? index : [])).join('_'),
      scroll: Math.round(scroller.scrollTop),
      away: selected && !showsFlames && !timeline.showsWhole(selected.track),
    };
    return new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  }

  restore() {
    const { page } = this;
    const { timeline, trace } = page;
    const fields = new URLSearchParams(location.hash.slice(1));
    const parts = (name, separator = '_') => fields.get(name)?.split(separator) ?? [];
    const stretch = (name) => {
      const [from, to] = parts(name).map(Number);
      return Number.isFinite(to - from) && from <= to && [from, to];
    };

    this.restoreTables(fields, parts);
    page.showFlames(false); // a hidden timeline cannot be scrolled
    page.gaps.order(fields.get('gaps') === 'time');
    const folded = new Set(parts('folded'));
    timeline.lanes.forEach((lane, index) => { lane.isFolded = folded.has(String(index)); });
    timeline.layOut();
    timeline.scroller.scrollTop = Number(fields.get('scroll'));
    const [from, to] = stretch('view') || [timeline.view.first, Infinity];
    timeline.view.show(from, to - from);
    const measured = timeline.timed && stretch('measure');
    if (measured) {
      const [start, end] = measured.map((time) => clamp(time, 0, timeline.view.last));
      timeline.measure.set(start, end, INTERVAL_KINDS.find((kind) => kind === parts('measure')[2]));
    } else {
      timeline.measure.clear();
    }
    timeline.select(trace.find(...parts('span')));
    if (timeline.selected) {
      page.matches.countFrom(timeline.selected);
      // This window may be shorter than the one in which the span was on show.
      if (!fields.has('away')) timeline.scrollTo(timeline.selected.track);
    }
    if (page.flames) page.flames.zoomed = at(page.flames.nodes, fields.get('frame')) ?? page.flames.root;
    page.showFlames(fields.has('show') ? fields.get('show') === 'flames' : page.opensWithFlames);
  }

  restoreTables(fields, parts) {
    const { page } = this;
    const { tables } = page;
    const shown = tables.named(fields.get('table')) ?? tables.tables[0];
    const column = at(shown?.columns, parts('sort')[0]);
    if (shown) tables.show(shown, column && { column, descending: parts('sort')[1] === 'down' });
    page.hideTables(fields.get('tables') === 'hidden');
    const [key, index] = parts('row', '.');
    const row = at(tables.named(key)?.rows, index);
    if (row) page.pick({ table: tables.named(key), row });
    else page.search(fields.get('find') ?? '');
    tables.lines?.get(row)?.scrollIntoView({ block: 'nearest' });
  }
}
