// The flame graph of the timeline's page.

const FLAME_COLORS = { root: 'batch', java: 'request', range: 'range', launch: 'launch', copy: 'copy', other: 'other' };

/** Returns the graph, or null after a note that says why there is none. */
function makeFlameGraph(flames, shortNames) {
  if (flames.refusal) {
    fill('flame', el('p', { className: 'problem' }, asSentence(flames.refusal)));
    $('flame-bar').hidden = true;
    return null;
  }
  const nodes = buildFlameTree([flames], [1], shortNames);
  fill('flame-caption', FLAME_SOURCES[flames.source]);
  return new FlameGraph(nodes, 0,
    ({ kind }) => `var(--${FLAME_COLORS[kind]})`,
    ({ times: [ns] }) => `${format.nanoseconds(ns)} · ${format.share(ns / nodes[0].times[0])} of all`);
}
