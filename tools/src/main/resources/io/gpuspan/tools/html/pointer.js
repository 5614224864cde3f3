// What the mouse does on the lanes: zoom, move, select, fold and measure.

const DRAG_PIXELS = 4;
const SNAP_PIXELS = 6;

class Pointer {
  constructor(timeline) {
    const { canvas } = timeline;
    this.timeline = timeline;
    this.drag = null;
    canvas.addEventListener('wheel', (event) => this.wheel(event), { passive: false });
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => (this.drag ? this.dragTo(event) : this.hover(event));
    canvas.onpointerup = (event) => this.release(event);
    canvas.onpointercancel = () => { this.drag = null; };
    canvas.onpointerleave = () => this.hover(null);
    canvas.ondblclick = ({ offsetX, offsetY }) => {
      const span = timeline.spanAt(offsetX, offsetY);
      if (span) timeline.zoomTo(span);
    };
  }

  wheel(event) {
    if (event.offsetX < GUTTER) return; // over the labels, the wheel scrolls through the lanes
    event.preventDefault();
    const { view, plotWidth } = this.timeline;
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.pan((event.deltaX || event.deltaY) * pixels / plotWidth);
    } else {
      const speed = event.ctrlKey ? 0.01 : 0.003; // a pinch arrives as small steps with ctrlKey
      const exponent = clamp(event.deltaY * pixels * speed, -1, 1);
      view.zoom(Math.exp(exponent), (event.offsetX - GUTTER) / plotWidth);
    }
    this.hover(null);
  }

  /** A pixel is not exact, so an edge close by wins: that of the span under the pointer, or else of any on show. */
  snappedTime({ offsetX, offsetY }) {
    const { timeline } = this;
    const pointed = timeline.spanAt(offsetX, offsetY);
    const time = timeline.timeAt(offsetX);
    const edgeOf = (spans) => spans.flatMap(({ start, end }) => [start, end])
      .filter((edge) => Math.abs(edge - time) <= timeline.timeIn(SNAP_PIXELS))
      .sort((a, b) => Math.abs(a - time) - Math.abs(b - time))[0];
    return (pointed ? edgeOf([pointed]) : undefined)
      ?? edgeOf(timeline.visibleTracks().flatMap((track) => track.spansAround(time)))
      ?? clamp(time, 0, timeline.view.last);
  }

  press(event) {
    if (event.button !== 0) return;
    const { canvas, view, scroller, timed } = this.timeline;
    canvas.setPointerCapture(event.pointerId);
    this.drag = { x: event.clientX, y: event.clientY, from: view.from, scrollTop: scroller.scrollTop };
    if (timed && (event.shiftKey || event.offsetY < RULER_HEIGHT)) this.drag.measuresFrom = this.snappedTime(event);
  }

  dragTo(event) {
    const { drag, timeline } = this;
    const { view } = timeline;
    const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.moved ||= Math.hypot(dx, dy) >= DRAG_PIXELS;
    if (!drag.moved) return;
    this.hover(null);
    if (drag.measuresFrom !== undefined) {
      timeline.measure.set(drag.measuresFrom, this.snappedTime(event));
    } else {
      timeline.scroller.scrollTop = drag.scrollTop - dy;
      view.show(drag.from - dx / timeline.plotWidth * view.length, view.length);
    }
  }

  release(event) {
    if (this.drag && !this.drag.moved) this.click(event);
    this.drag = null;
  }

  click(event) {
    const { timeline } = this;
    const span = timeline.spanAt(event.offsetX, event.offsetY);
    const lane = this.foldableAt(event);
    if (lane) {
      timeline.fold(lane, !lane.isFolded);
    } else if (event.offsetY < RULER_HEIGHT) {
      timeline.measure.clear();
    } else if (event.shiftKey && span?.timed) {
      timeline.measure.between(timeline.selected ?? span, span);
    } else {
      timeline.select(span);
    }
  }

  /** The lane whose title is under the pointer. */
  foldableAt({ offsetX, offsetY }) {
    const lane = this.timeline.laneAt(offsetY);
    const isOnTitle = lane && offsetY < this.timeline.yOf(lane.top) + TITLE_HEIGHT && offsetX < lane.titleRight;
    return isOnTitle || lane?.isFolded ? lane : undefined;
  }

  hover(event) {
    const { timeline } = this;
    const span = event && timeline.spanAt(event.offsetX, event.offsetY);
    const [title, facts] = (span ? this.describeSpan(span) : event && this.describeMemory(event)) ?? [];
    showTooltip(event, title, facts);
    const isClickable = span || (event && this.foldableAt(event));
    timeline.canvas.style.cursor = isClickable ? 'pointer' : event?.offsetY < RULER_HEIGHT ? 'col-resize' : '';
    if (span !== timeline.hovered) timeline.repaint();
    timeline.hovered = span;
  }

  describeSpan(span) {
    return [span.label, [span.describeDuration(), span.location()].filter(Boolean).join(' · ')];
  }

  describeMemory({ offsetX, offsetY }) {
    const { timeline } = this;
    const curve = offsetX >= GUTTER && timeline.laneAt(offsetY)?.curve;
    const point = curve && curve.pointAt(timeline.timeAt(offsetX), timeline.timeIn(NEAR_PIXELS));
    if (!point) return null;
    return [format.bytes(point[1]), `${curve.areReadings ? 'read at' : 'since'} ${formatMoment(point[0], timeline.timeIn(1))}`];
  }
}
