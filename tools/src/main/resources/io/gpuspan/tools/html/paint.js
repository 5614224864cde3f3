// Draws the lanes. The work of a frame depends on the pixels on show, not on the number of spans.

const GUTTER = 84;
const RULER_HEIGHT = 22;
const MAX_CAUSED = 2000; // the device spans that a selection outlines
const MAX_ARROWS = 24;
const FONT = '11px system-ui, sans-serif';

/** Returns a function that gives the current value of a colour from style.css. */
function palette() {
  const style = getComputedStyle(document.documentElement);
  const colors = {};
  return (name) => colors[name] ??= style.getPropertyValue(`--${name}`).trim();
}

/** Sizes a canvas for the screen's density, which also clears it, and returns its context. */
function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext('2d');
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = 'middle';
  context.font = FONT;
  return context;
}

/** Kernels get a shade each, so that neighbours can be told apart. */
function kernelShade(name) {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.codePointAt(0)) % 9973;
  return `hsl(${130 + hash % 50} 48% ${52 + hash % 16}%)`;
}

function colorOf({ kind }, color) {
  if (kind.category !== 'launch' || kind.layer !== 'device') return color(kind.category);
  return kind.shade ??= kernelShade(kind.label);
}

class Painter {
  constructor(timeline) {
    this.timeline = timeline;
    this.context = freshContext(timeline.canvas);
    this.color = palette();
    this.width = timeline.canvas.clientWidth;
    this.height = timeline.canvas.clientHeight;
  }

  paint() {
    const { timeline } = this;
    const lanes = timeline.visibleLanes();
    const ticks = timeline.timed ? this.ticks() : [];
    for (const lane of lanes.filter(({ group }) => group === DEVICES)) {
      this.box('panel', 0, timeline.yOf(lane.top), this.width, lane.bottom - lane.top);
    }
    for (const { x } of ticks) this.box('rule', x, 0, 1, this.height);
    this.withinPlot(() => {
      timeline.bands.forEach((track) => this.paintBands(track));
      lanes.flatMap((lane) => lane.tracks).forEach((track) => this.paintTrack(track));
      lanes.filter((lane) => lane.curve && !lane.isFolded).forEach((lane) => paintCurve(lane, this));
    });
    lanes.forEach((lane) => this.paintTitles(lane));
    this.withinPlot(() => {
      if (timeline.hovered) this.outline(timeline.hovered, 'faint', 1);
      if (timeline.selected) this.paintSelection();
    });
    this.paintRuler(ticks);
    if (timeline.measure.interval) this.paintInterval(timeline.measure);
  }

  withinPlot(draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(GUTTER, RULER_HEIGHT, this.width, this.height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  box(color, x, y, width, height) {
    this.context.fillStyle = this.color(color);
    this.context.fillRect(x, y, width, height);
  }

  text(color, text, x, y) {
    this.context.fillStyle = this.color(color);
    this.context.fillText(text, x, y);
  }

  widthOf(text) { return this.context.measureText(text).width; }

  /** Shortens a text to fit, or returns '' if not even its beginning does. */
  fitted(text, room) {
    let length = Math.ceil(text.length * room / this.widthOf(text));
    let shown = text;
    while (length > 1 && this.widthOf(shown) > room) shown = `${text.slice(0, --length)}…`;
    return this.widthOf(shown) <= room ? shown : '';
  }

  /** Writes a text on a plate, centred as far as the plot's edges allow. */
  tag(color, text, centre, y) {
    const width = this.widthOf(text) + 12;
    const left = clamp(centre - width / 2, GUTTER, this.width - width);
    this.box(color, left, y, width, TRACK_HEIGHT - 2);
    this.text('paper', text, left + 6, y + TRACK_HEIGHT / 2 - 0.5);
  }

  ticks() {
    const { view } = this.timeline;
    const rough = Math.max(1, view.length * 120 / Math.max(1, this.width - GUTTER));
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= rough);
    const ticks = [];
    for (let time = Math.max(0, Math.ceil(view.from / step) * step); time < view.to; time += step) {
      ticks.push({ x: Math.round(this.timeline.xOf(time)), label: formatMoment(time, step) });
    }
    return ticks;
  }

  paintRuler(ticks) {
    this.box('paper', 0, 0, this.width, RULER_HEIGHT);
    this.box('rule', 0, RULER_HEIGHT - 1, this.width, 1);
    for (const { x, label } of ticks) {
      this.box('rule', x, 4, 1, RULER_HEIGHT - 4);
      if (x + 4 + this.widthOf(label) <= this.width) this.text('faint', label, x + 4, RULER_HEIGHT / 2);
    }
    if (!this.timeline.timed) this.text('faint', 'in order of appearance', GUTTER, RULER_HEIGHT / 2);
  }

  paintInterval(measure) {
    const [left, right] = [measure.interval.from, measure.interval.to].map((time) => this.timeline.xOf(time));
    if (right < GUTTER || left > this.width) return;
    const [from, to] = [Math.max(left, GUTTER), Math.min(right, this.width)];
    this.context.globalAlpha = 0.12;
    this.box('accent', from, 0, to - from, this.height);
    this.context.globalAlpha = 1;
    for (const x of [left, right].filter((each) => each >= from && each <= to)) this.box('accent', x - 0.5, 0, 1, this.height);
    this.tag('accent', measure.describe(), (from + to) / 2, 2);
  }

  paintTitles(lane) {
    const { timeline, context } = this;
    this.box('rule', 0, timeline.yOf(lane.bottom) - 1, this.width, 1);
    const y = timeline.yOf(lane.top) + TITLE_HEIGHT / 2 + 1;
    context.font = `600 ${FONT}`;
    this.text('faint', lane.isFolded ? '▸' : '▾', 4, y);
    this.text('ink', lane.title, 14, y);
    lane.titleRight = 14 + this.widthOf(lane.title);
    context.font = FONT;
    if (lane.isFolded) return;
    const label = (text, top) => this.text('faint', this.fitted(text, GUTTER - 16), 14, timeline.yOf(top) + TRACK_HEIGHT / 2);
    for (const [row, [track]] of lane.rows) label(row, track.top);
    if (!lane.curve) return;
    label(format.bytes(lane.curve.peak), lane.top + TITLE_HEIGHT - 4);
    label('0', lane.bottom - LANE_GAP - 14);
  }

  /** Visits the spans on show, skipping those that lie within a pixel already drawn. It says which overlap earlier ones. */
  eachVisible(track, visit) {
    const { timeline } = this;
    let index = track.firstEndingAfter(timeline.view.from);
    while (index < track.spans.length && track.spans[index].start <= timeline.view.to) {
      const box = timeline.boxOf(track.spans[index]);
      visit(track.spans[index], box, track.reach[index - 1] > track.spans[index].start);
      const isSliver = box.width < 2;
      index = isSliver ? track.firstEndingAfter(timeline.timeAt(box.x + box.width), index + 1) : index + 1;
    }
  }

  /** Tints all lanes while the collector pauses or the work is stalled. */
  paintBands(track) {
    this.context.globalAlpha = 0.14;
    this.eachVisible(track, (span, { x, width }) => this.box(span.kind.category, x, 0, width, this.height));
    this.context.globalAlpha = 1;
  }

  paintTrack(track) {
    const { matchesByTrack } = this.timeline;
    const y = this.timeline.yOf(track.top);
    if (y > this.height || y < 0) return;
    if (matchesByTrack) {
      this.eachVisible(track, (span, box, overlaps) => {
        if (overlaps) this.box('paper', box.x, box.y, box.width, box.height); // or faded spans would add up to a vivid one
        this.paintSpan(span, box, true);
      });
    }
    const vivid = matchesByTrack ? matchesByTrack.get(track) : track;
    if (vivid) this.eachVisible(vivid, (span, box) => this.paintSpan(span, box, false));
  }

  paintSpan(span, box, isFaded) {
    const { context } = this;
    const { x, y, width, height } = box;
    const isFolded = span.track.lane.isFolded;
    context.globalAlpha = isFaded ? 0.2 : 1;
    context.fillStyle = colorOf(span, this.color);
    // A sliver across two pixels would be drawn pale.
    if (width > 3) context.fillRect(x, y, width - 1, height);
    else context.fillRect(Math.round(x), y, Math.round(width), height);
    if (!isFolded && (span.duration <= 1 || (width < 4 && span.kind.isIncident))) this.paintDiamond(x, y + height / 2);
    if (!isFolded && span.kind.isUnfinished) this.paintStripes(box);
    context.globalAlpha = 1;
    // A faded span has nearly the colour of the page, so it takes the page's ink.
    if (!isFolded && width > 28) this.paintLabel(span, box, isFaded ? 'ink' : 'label');
  }

  paintDiamond(x, y) {
    this.context.beginPath();
    [[0, -6], [5, 0], [0, 6], [-5, 0]].forEach(([dx, dy]) => this.context.lineTo(x + 0.5 + dx, y + dy));
    this.context.fill();
  }

  /** Stripes run along the foot, where they leave the label legible. */
  paintStripes({ x, y, width, height }) {
    const right = Math.min(x + width, this.width);
    for (let at = Math.max(x, 0); at < right; at += 8) this.box('label', at, y + height - 3, Math.min(4, right - at), 3);
  }

  /** Writes the name, shortened if need be, then as many further facts as fit whole. */
  paintLabel(span, { x, y, width, height }, color) {
    const left = Math.max(x, GUTTER) + 4;
    const room = Math.min(x + width, this.width) - 4 - left;
    let label = span.label;
    const namesLine = span.layer === 'java' || span.kind.isIncident || span.kind.isHolding;
    const held = span.kind.isHolding && span.attribute('gpu.memory.live_bytes');
    const facts = [namesLine && span.location(), held && format.bytes(held), span.timed && span.describeDuration()];
    for (const fact of facts.filter(Boolean)) {
      if (this.widthOf(`${label}   ${fact}`) <= room) label += `   ${fact}`;
    }
    this.text(color, this.fitted(label, room), left, y + height / 2 + 0.5);
  }

  outline(span, color, thickness) {
    const { x, y, width, height } = this.timeline.boxOf(span);
    this.context.strokeStyle = this.color(color);
    this.context.lineWidth = thickness;
    this.context.strokeRect(x - 0.5, y - 0.5, width, height + 1);
  }

  paintSelection() {
    const { selected, caused } = this.timeline;
    for (const span of selected.lineage().slice(1)) this.outline(span, 'accent', 1);
    const { view } = this.timeline;
    const onShow = caused.filter((span) => span.end >= view.from && span.start <= view.to).slice(0, MAX_CAUSED);
    for (const span of onShow) this.outline(span, 'accent', 1);
    // A graph launches hundreds of kernels at once, so a call gets one arrow to each track.
    const firsts = groupsOf(onShow, (span) => `${span.row[4]} ${span.track.top}`).map(([first]) => first);
    if (firsts.length <= MAX_ARROWS) firsts.forEach((span) => this.paintFlow(span.launch ?? span.parent, span));
    if (selected.layer === 'device' && (selected.launch ?? selected.parent)) this.paintFlow(selected.launch ?? selected.parent, selected);
    this.outline(selected, 'ink', 2);
    const { x, y, width } = this.timeline.boxOf(selected);
    if (width <= 28 && x >= GUTTER && x <= this.width && !selected.track.lane.isFolded) {
      const label = this.fitted(selected.label, 260);
      const offset = this.widthOf(label) / 2 + 14;
      this.tag('ink', label, x + width + 2 * offset < this.width ? x + width + offset : x - offset, y);
    }
  }

  /** An arrow from a call to the device work that it enqueued. */
  paintFlow(call, work) {
    const { context, timeline } = this;
    const from = timeline.boxOf(call);
    const to = timeline.boxOf(work);
    const top = from.y + from.height;
    const middle = (top + to.y) / 2;
    context.strokeStyle = context.fillStyle = this.color('accent');
    context.lineWidth = 1.5;
    context.beginPath();
    context.moveTo(from.x, top);
    context.bezierCurveTo(from.x, middle, to.x, middle, to.x, to.y - 4);
    context.stroke();
    context.beginPath();
    context.moveTo(to.x, to.y);
    context.lineTo(to.x - 4, to.y - 7);
    context.lineTo(to.x + 4, to.y - 7);
    context.fill();
  }
}
