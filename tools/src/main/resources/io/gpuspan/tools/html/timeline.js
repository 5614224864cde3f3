// The timeline's geometry and selection.

const NEAR_PIXELS = 4;
const FAR_PIXELS = 10000; // a canvas misdraws shapes that reach much further than this
const MIN_SURROUNDINGS_NS = 1000;

class Timeline {
  constructor(spans, curves, view) {
    this.spans = spans;
    this.view = view;
    this.lanes = buildLanes(spans, curves);
    // A band across every lane is true only if they are all of its process.
    this.bands = hasSeveralProcesses(this.lanes) ? []
      : this.lanes.flatMap((lane) => [...lane.rows.get('jvm') ?? [], ...lane.rows.get('stall') ?? []]);
    this.timed = spans.length === 0 || spans.some((span) => span.timed);
    this.scroller = $('timeline');
    this.canvas = $('lanes');
    this.overview = new Overview($('overview'), spans, view);
    this.measure = new Measure();
    this.selected = null;
    this.hovered = null;
    this.caused = [];
    this.matchesByTrack = null;
    this.onselect = () => {};
    this.onchange = () => {};
    view.onchange = this.measure.onchange = this.scroller.onscroll = () => this.changed();
    matchMedia('(prefers-color-scheme: dark)').onchange = () => this.repaint();
    new ResizeObserver(() => this.layOut()).observe(this.scroller);
    this.layOut();
  }

  get plotWidth() { return Math.max(1, this.canvas.clientWidth - GUTTER); }

  xOf(time) { return GUTTER + (time - this.view.from) / this.view.length * this.width; }
  yOf(top) { return RULER_HEIGHT + top - this.scrollTop; }
  timeAt(x) { return this.view.from + (x - GUTTER) / this.width * this.view.length; }
  timeIn(pixels) { return pixels * this.view.length / this.width; }

  /** Reading the layout is slow, so it is done once a frame rather than once a span. */
  readLayout() {
    this.width = this.plotWidth;
    this.scrollTop = this.scroller.scrollTop;
  }

  layOut() {
    const needed = RULER_HEIGHT + this.lanes.reduce((top, lane) => lane.place(top), 0);
    this.scroller.style.height = `${needed}px`; // style.css limits it, and the rest is scrolled
    $('extent').style.height = `${Math.max(0, needed - this.scroller.clientHeight)}px`;
    this.repaint();
  }

  fold(lane, isFolded) {
    lane.isFolded = isFolded;
    this.layOut();
    this.changed();
  }

  /** Where a span is drawn on the canvas. In a folded lane, that is a strip below the title. */
  boxOf(span) {
    const x = clamp(this.xOf(span.start), -FAR_PIXELS, FAR_PIXELS);
    const right = clamp(this.xOf(span.end), -FAR_PIXELS, FAR_PIXELS);
    const height = span.track.lane.isFolded ? FOLDED_HEIGHT : TRACK_HEIGHT - 2;
    return { x, y: this.yOf(span.track.top) + 1, width: Math.max(1, right - x), height };
  }

  visibleLanes() {
    const first = firstIndex(this.lanes, 0, (lane) => lane.bottom > this.scrollTop);
    const last = firstIndex(this.lanes, first, (lane) => this.yOf(lane.top) > this.canvas.clientHeight);
    return this.lanes.slice(first, last);
  }

  visibleTracks() {
    return this.visibleLanes().flatMap((lane) => lane.tracks)
      .filter(({ top }) => top + TRACK_HEIGHT > this.scrollTop && this.yOf(top) < this.canvas.clientHeight);
  }

  laneAt(y) {
    this.readLayout();
    return y < RULER_HEIGHT ? undefined : this.visibleLanes().find((lane) => y < this.yOf(lane.bottom));
  }

  spanAt(x, y) {
    const lane = this.laneAt(y);
    if (!lane || lane.isFolded || x < GUTTER) return null;
    const track = lane.tracks.find(({ top }) => y >= this.yOf(top) && y < this.yOf(top) + TRACK_HEIGHT);
    return track?.spanNear(this.timeAt(x), this.timeIn(NEAR_PIXELS)) ?? null;
  }

  changed() {
    this.onchange();
    this.repaint();
  }

  repaint() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.canvas.clientWidth === 0) return; // the flame graph has its place
      this.readLayout();
      new Painter(this).paint();
      this.overview.paint();
    });
  }

  select(span) {
    this.selected = span;
    this.caused = span?.deviceWork() ?? [];
    this.onselect(span);
    this.changed();
  }

  /** Selects a span, and zooms to it and its context. */
  reveal(span) {
    this.frameSpan(span, 0.3, true);
    this.follow(span);
  }

  /** Selects a span, and zooms to it alone. */
  zoomTo(span) {
    this.frameSpan(span, 0.8, false);
    this.follow(span);
  }

  /** Gives a span this share of the width, if asked with the call behind it or the work it caused. */
  frameSpan(span, share, withContext) {
    if (span.duration <= 1) {
      const reach = this.surroundingsOf(span);
      this.view.frame(span.start - reach, span.start + reach, 0.8);
    } else if (withContext && !span.kind.isOfApplication) {
      const context = [span, span.caller ?? (span.layer === 'device' && span.parent), span.children?.at(-1)].filter(Boolean);
      const start = Math.max(Math.min(...context.map((each) => each.start)), span.start - 20 * span.duration);
      const end = Math.min(Math.max(...context.map((each) => each.end)), span.end + 20 * span.duration);
      this.view.frame(start, end, share);
    } else {
      this.view.frame(span.start, span.end, Math.max(share, 0.8));
    }
  }

  /** A moment has no length to set the scale by, so the spans before and after it do. */
  surroundingsOf({ start }) {
    const before = this.spans[firstIndex(this.spans, 0, (span) => span.start >= start) - 1];
    const after = this.spans[firstIndex(this.spans, 0, (span) => span.start > start)];
    const distances = [before && start - before.start, after && after.end - start].filter(Boolean);
    return Math.max(MIN_SURROUNDINGS_NS, distances.length > 0 ? 2 * Math.min(...distances) : this.view.last);
  }

  /** Selects a span, and moves only as far as is needed to see it. */
  follow(span) {
    const { view } = this;
    if (span.track.lane.isFolded) this.fold(span.track.lane, false);
    if (span.end < view.from || span.start > view.to) view.show(span.start - view.length / 2, view.length);
    this.scrollTo(span.track);
    this.select(span);
  }

  showsWhole(track) {
    const y = track.top - this.scroller.scrollTop;
    return y >= 0 && y + (track.lane.isFolded ? FOLDED_HEIGHT : TRACK_HEIGHT) <= this.canvas.clientHeight - RULER_HEIGHT;
  }

  scrollTo(track) {
    if (!this.showsWhole(track)) this.scroller.scrollTop = track.top - (this.canvas.clientHeight - RULER_HEIGHT) * 0.7;
  }

  /** Selects the next span in the track of the selected one, or with -1 the one before. */
  stepAlong(by) {
    const { spans } = this.selected.track;
    this.follow(spans[spans.indexOf(this.selected) + by] ?? this.selected);
  }

  /** Selects the nearest span in the next track that has one on show, or with -1 in the one above. */
  stepAcross(by) {
    const { view, selected } = this;
    const tracks = this.lanes.flatMap((lane) => lane.tracks);
    const time = selected ? clamp((selected.start + selected.end) / 2, view.from, view.to) : view.from;
    for (let index = selected ? tracks.indexOf(selected.track) + by : 0; tracks[index]; index += selected ? by : 1) {
      const span = tracks[index].spansAround(time).find(({ start, end }) => end >= view.from && start <= view.to);
      if (span) return this.follow(span);
    }
  }

  /** Fades all spans but these, which are in order of their start; null fades none. */
  highlight(matches) {
    this.matchesByTrack = matches && new Map();
    for (const span of matches ?? []) {
      let track = this.matchesByTrack.get(span.track);
      if (!track) this.matchesByTrack.set(span.track, track = new Track(span.track.lane));
      track.add(span);
    }
    this.changed();
  }
}
