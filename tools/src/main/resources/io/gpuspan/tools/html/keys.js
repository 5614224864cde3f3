// The keyboard, and the list of what it and the mouse do.

const HELP = [
  ['Click', 'select a span; fold a lane by its title'],
  ['Double-click, F', 'zoom to a span'],
  ['Wheel, W, S', 'zoom; 0 shows everything'],
  ['Drag, A, D', 'move'],
  ['Shift-drag', 'measure an interval'],
  ['Shift-click', 'measure from the selected span'],
  ['M, then M', 'measure between two spans'],
  ['Arrows', 'step through spans or rows'],
  ['/, then Enter', 'find, and step through matches'],
  ['C', 'fold the lane of the selected span'],
  ['G, Shift-G', 'step through idle gaps; O changes their order'],
  ['Escape', 'clear'],
];

function listenToKeys(page) {
  const { timeline, matches, gaps } = page;
  const { view, canvas } = timeline;
  const withSelected = (action) => () => timeline.selected && action(timeline.selected);
  const sideways = (by) => ({ target }) => (target === canvas && timeline.selected ? timeline.stepAlong(by) : view.pan(0.15 * by));
  const step = (event) => matches.step(event.shiftKey ? -1 : 1);
  const zoomIn = () => view.zoom(1 / 1.5);
  const zoomOut = () => view.zoom(1.5);
  const anywhere = {
    w: zoomIn, '+': zoomIn, '=': zoomIn, s: zoomOut, '-': zoomOut,
    a: () => view.pan(-0.15),
    d: () => view.pan(0.15),
    0: () => view.showAll(),
    arrowleft: sideways(-1),
    arrowright: sideways(1),
    f: withSelected((span) => timeline.zoomTo(span)),
    m: withSelected((span) => span.timed && timeline.measure.mark(span)),
    c: withSelected(({ track: { lane } }) => timeline.fold(lane, !lane.isFolded)),
    t: () => page.hideTables(!page.hidesTables),
    v: () => page.showFlames(!page.showsFlames),
    g: (event) => gaps.step(event.shiftKey ? -1 : 1),
    o: () => gaps.order(!gaps.byTime),
    n: step,
    enter: step,
    '/': () => $('search').select(),
    escape: ({ target }) => {
      page.search('');
      timeline.select(null);
      timeline.measure.clear();
      if (target === $('search')) canvas.focus();
    },
  };
  const onLanes = { ...anywhere, arrowup: () => timeline.stepAcross(-1), arrowdown: () => timeline.stepAcross(1) };
  const onFlames = { ...page.flames?.keys(() => page.search('')), t: anywhere.t, v: anywhere.v };
  onKeys((target) => (page.showsFlames ? onFlames : target === canvas ? onLanes : anywhere));
}

function showHelp(isOfFlames) {
  const both = [['V', isOfFlames ? 'show the timeline' : 'show the flame graph'], ['T', 'hide the tables']];
  fill('help', el('h2', {}, 'Mouse and keys'), definitions([...isOfFlames ? FLAME_HELP : HELP, ...both]));
}
