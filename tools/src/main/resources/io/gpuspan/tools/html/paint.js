// Draws the lanes. The work of a frame depends on the pixels on show, not on the number of spans.

const GUTTER = 58;
const RULER_HEIGHT = 22;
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
  return kind.shade ??= kernelShade(kind.name);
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
    for (const lane of lanes.filter(({ group }) => group === QUEUES)) {
      this.box('panel', 0, timeline.yOf(lane.top), this.width, lane.bottom - lane.top);
    }
    for (const { x } of ticks) this.box('rule', x, 0, 1, this.height);
    this.withinPlot(() => {
      timeline.pauses.forEach((track) => this.paintPauseBands(track));
      lanes.flatMap((lane) => lane.tracks).forEach((track) => this.paintTrack(track));
    });
    lanes.forEach((lane) => this.paintTitles(lane));
    this.withinPlot(() => {
      if (timeline.hovered) this.outline(timeline.hovered, 'faint', 1);
      if (timeline.selected) this.paintSelection();
    });
    this.paintRuler(ticks);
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

  ticks() {
    const { view } = this.timeline;
    const rough = Math.max(1, view.length * 110 / Math.max(1, this.width - GUTTER));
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
      this.text('faint', label, x + 4, RULER_HEIGHT / 2);
    }
    if (!this.timeline.timed) this.text('faint', 'in order of appearance', GUTTER, RULER_HEIGHT / 2);
  }

  paintTitles(lane) {
    const { timeline, context } = this;
    this.box('rule', 0, timeline.yOf(lane.bottom) - 1, this.width, 1);
    context.font = `600 ${FONT}`;
    this.text('ink', lane.title, 14, timeline.yOf(lane.top) + TITLE_HEIGHT / 2 + 1);
    context.font = FONT;
    for (const [layer, [track]] of lane.tracksByLayer) {
      this.text('faint', layer, 14, timeline.yOf(track.top) + TRACK_HEIGHT / 2);
    }
  }

  /** Visits the spans on show, skipping those that lie within a pixel already drawn. */
  eachVisible(track, visit) {
    const { timeline } = this;
    let index = track.firstEndingAfter(timeline.view.from);
    while (index < track.spans.length && track.spans[index].start <= timeline.view.to) {
      const box = timeline.boxOf(track.spans[index]);
      visit(track.spans[index], box);
      const isSliver = box.width < 2;
      index = isSliver ? track.firstEndingAfter(timeline.timeAt(box.x + box.width), index + 1) : index + 1;
    }
  }

  paintPauseBands(track) {
    this.context.globalAlpha = 0.16;
    this.eachVisible(track, (span, { x, width }) => this.box('pause', x, 0, width, this.height));
    this.context.globalAlpha = 1;
  }

  paintTrack(track) {
    const { context, timeline } = this;
    const y = timeline.yOf(track.top);
    if (y > this.height || y < 0) return;
    const paintSpan = (span, box) => {
      context.fillStyle = colorOf(span, this.color);
      context.fillRect(box.x, box.y, box.width > 3 ? box.width - 1 : box.width, box.height);
      if (box.width > 28) this.paintLabel(span, box);
    };
    if (timeline.matchesByTrack) {
      context.globalAlpha = 0.2;
      this.eachVisible(track, paintSpan);
      context.globalAlpha = 1;
    }
    const vivid = timeline.matchesByTrack ? timeline.matchesByTrack.get(track) : track;
    if (vivid) this.eachVisible(vivid, paintSpan);
  }

  /** Writes the name, shortened if need be, then as many further facts as fit whole. */
  paintLabel(span, { x, y, width, height }) {
    const left = Math.max(x, GUTTER) + 4;
    const room = Math.min(x + width, this.width) - 4 - left;
    const widthOf = (text) => this.context.measureText(text).width;
    let label = span.name.slice(0, 200);
    const facts = [span.layer === 'java' && span.location(), span.timed && span.describeDuration()];
    for (const fact of facts.filter(Boolean)) {
      if (widthOf(`${label}   ${fact}`) <= room) label += `   ${fact}`;
    }
    let length = Math.ceil(label.length * room / widthOf(label));
    while (length > 1 && widthOf(label) > room) label = `${span.name.slice(0, --length)}…`;
    if (widthOf(label) <= room) this.text('label', label, left, y + height / 2 + 0.5);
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
    for (const span of caused) this.paintFlow(span.parent, span);
    this.outline(selected, 'ink', 2);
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
