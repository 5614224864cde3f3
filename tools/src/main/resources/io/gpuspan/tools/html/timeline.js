// The timeline's geometry, selection and pointer handling.

const DRAG_PIXELS = 4;
const NEAR_PIXELS = 3;
const MAX_ARROWS = 200;
const FAR_PIXELS = 10000; // a canvas misdraws shapes that reach much further than this

class Timeline {
  constructor(spans, view) {
    this.spans = spans;
    this.view = view;
    this.lanes = buildLanes(spans);
    this.pauses = this.lanes.filter((lane) => lane.group === PAUSES).flatMap((lane) => lane.tracks);
    // A pause is drawn across every lane, which is true only of its own process.
    if (this.lanes.at(0)?.process !== this.lanes.at(-1)?.process) this.pauses = [];
    this.timed = spans.some((span) => span.timed);
    this.scroller = $('timeline');
    this.canvas = $('lanes');
    this.overview = new Overview($('overview'), spans, view);
    this.selected = null;
    this.hovered = null;
    this.caused = [];
    this.matchesByTrack = null;
    this.onselect = () => {};
    this.listen();
  }

  get plotWidth() { return Math.max(1, this.canvas.clientWidth - GUTTER); }

  xOf(time) { return GUTTER + (time - this.view.from) / this.view.length * this.width; }
  yOf(top) { return RULER_HEIGHT + top - this.scrollTop; }
  timeAt(x) { return this.view.from + (x - GUTTER) / this.width * this.view.length; }

  /** Reading the layout is slow, so it is done once a frame rather than once a span. */
  measure() {
    this.width = this.plotWidth;
    this.scrollTop = this.scroller.scrollTop;
  }

  /** Where a span is drawn on the canvas. */
  boxOf(span) {
    const x = clamp(this.xOf(span.start), -FAR_PIXELS, FAR_PIXELS);
    const right = clamp(this.xOf(span.end), -FAR_PIXELS, FAR_PIXELS);
    return { x, y: this.yOf(span.track.top) + 1, width: Math.max(1, right - x), height: TRACK_HEIGHT - 2 };
  }

  visibleLanes() {
    const first = firstIndex(this.lanes, 0, (lane) => lane.bottom > this.scrollTop);
    const last = firstIndex(this.lanes, first, (lane) => this.yOf(lane.top) > this.canvas.clientHeight);
    return this.lanes.slice(first, last);
  }

  spanAt(x, y) {
    this.measure();
    const track = this.visibleLanes().flatMap((lane) => lane.tracks)
      .find(({ top }) => y >= this.yOf(top) && y < this.yOf(top) + TRACK_HEIGHT);
    if (!track || x < GUTTER || y < RULER_HEIGHT) return null;
    return track.spanNear(this.timeAt(x), NEAR_PIXELS * this.view.length / this.width) ?? null;
  }

  repaint() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.measure();
      new Painter(this).paint();
      this.overview.paint();
    });
  }

  select(span) {
    this.selected = span;
    const isCaused = (other) => other.layer === 'device' && other.traceId === span.traceId
      && other.parent && other.lineage().includes(span);
    this.caused = span ? this.spans.filter(isCaused).slice(0, MAX_ARROWS) : [];
    this.onselect(span);
    this.repaint();
  }

  /** Selects a span and brings it into view, with the call behind it if that leaves it visible. */
  reveal(span) {
    const call = span.caller() ?? span.parent ?? span;
    const start = Math.max(Math.min(call.start, span.start), span.start - 20 * span.duration);
    const end = Math.min(Math.max(call.end, span.end), span.end + 20 * span.duration);
    this.view.frame(start, end, 0.3);
    const y = span.track.top - this.scroller.scrollTop;
    const room = this.canvas.clientHeight - RULER_HEIGHT;
    if (y < 0 || y + TRACK_HEIGHT > room) this.scroller.scrollTop = span.track.top - room * 0.7;
    this.select(span);
  }

  /** Fades all spans but these, which are in order of their start; null fades none. */
  highlight(matches) {
    this.matchesByTrack = matches && new Map();
    for (const span of matches ?? []) {
      if (!this.matchesByTrack.has(span.track)) this.matchesByTrack.set(span.track, new Track(span.layer));
      this.matchesByTrack.get(span.track).add(span);
    }
    this.repaint();
  }

  listen() {
    const { canvas, scroller, view } = this;
    view.onchange = scroller.onscroll = () => this.repaint();
    matchMedia('(prefers-color-scheme: dark)').onchange = () => this.repaint();
    const needed = RULER_HEIGHT + (this.lanes.at(-1)?.bottom ?? 0);
    scroller.style.height = `${needed}px`; // style.css limits it, and the rest is scrolled
    new ResizeObserver(() => {
      $('extent').style.height = `${Math.max(0, needed - scroller.clientHeight)}px`;
      this.repaint();
    }).observe(scroller);
    canvas.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => (this.drag ? this.dragTo(event) : this.hover(event));
    canvas.onpointerup = (event) => this.release(event);
    canvas.onpointercancel = () => { this.drag = null; };
    canvas.onpointerleave = () => this.hover(null);
    canvas.ondblclick = () => this.selected && view.frame(this.selected.start, this.selected.end, 0.8);
  }

  wheel(event) {
    if (event.offsetX < GUTTER) return; // over the labels, the wheel scrolls through the lanes
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.view.pan((event.deltaX || event.deltaY) * pixels / this.plotWidth);
    } else {
      const speed = event.ctrlKey ? 0.01 : 0.003; // a pinch arrives as small steps with ctrlKey
      const exponent = clamp(event.deltaY * pixels * speed, -1, 1);
      this.view.zoom(Math.exp(exponent), (event.offsetX - GUTTER) / this.plotWidth);
    }
    this.hover(null);
  }

  press(event) {
    if (event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { x: event.clientX, y: event.clientY, from: this.view.from, scrollTop: this.scroller.scrollTop };
  }

  dragTo(event) {
    const { drag, view } = this;
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.moved ||= Math.hypot(dx, dy) >= DRAG_PIXELS;
    if (!drag.moved) return;
    this.hover(null);
    this.scroller.scrollTop = drag.scrollTop - dy;
    view.show(drag.from - dx / this.plotWidth * view.length, view.length);
  }

  release(event) {
    if (this.drag && !this.drag.moved) this.select(this.spanAt(event.offsetX, event.offsetY));
    this.drag = null;
  }

  hover(event) {
    const span = event && this.spanAt(event.offsetX, event.offsetY);
    const tooltip = $('tooltip');
    tooltip.hidden = !span;
    this.canvas.style.cursor = span ? 'pointer' : '';
    if (span) {
      const facts = [span.describeDuration(), span.location()].filter(Boolean).join(' · ');
      fill('tooltip', el('b', {}, span.name.slice(0, 300)), el('div', {}, facts));
      tooltip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tooltip.offsetWidth - 8)}px`;
      tooltip.style.top = `${event.clientY + 16}px`;
    }
    if (span !== this.hovered) this.repaint();
    this.hovered = span;
  }
}
