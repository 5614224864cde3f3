// Puts the page of `compare --flames` together.

const [BEFORE, AFTER] = [0, 1];
const MAX_CHANGES = 12;
const FULL_COLOR_CHANGE = 0.5; // as a share of the greater time, so half or double

const data = JSON.parse($('data').textContent);
const { sides, scale } = data;
const nodes = buildFlameTree(sides.map((side) => side.flames), [scale ?? 1, 1], new Map(data.shortNames));

const changeOf = ({ times }) => times[AFTER] - times[BEFORE];

function colorOfChange(node) {
  const strength = Math.min(1, Math.abs(changeOf(node)) / Math.max(...node.times) / FULL_COLOR_CHANGE);
  return `color-mix(in srgb, var(--${changeOf(node) > 0 ? 'failed' : 'build'}) ${Math.round(100 * strength)}%, var(--unchanged))`;
}

function describeChange(node) {
  const [before, after] = node.times.map(format.nanoseconds);
  if (node.times[BEFORE] === 0) return `new, ${after}`;
  if (node.times[AFTER] === 0) return `gone, was ${before}`;
  return `${before} → ${after}, ${changeOf(node) < 0 ? '−' : '+'}${format.share(Math.abs(changeOf(node)) / node.times[BEFORE])}`;
}

function showWidthsOf(run, node = graph.zoomed) {
  $('widths-before').setAttribute('aria-pressed', run === BEFORE);
  $('widths-after').setAttribute('aria-pressed', run === AFTER);
  graph.show(node, run);
}

/** Lists whole stacks, since what is gone has no width in the later run. */
function showChanges() {
  const changed = nodes.filter((node) => node.children.length === 0 && Math.abs(changeOf(node)) >= 1)
    .sort((a, b) => Math.abs(changeOf(b)) - Math.abs(changeOf(a)));
  const item = (node) => el('div', { className: 'block' },
    link(node.label, () => showWidthsOf(node.times[AFTER] > 0 ? AFTER : BEFORE, node)),
    node.parent.parent && faint(` in ${node.parent.path().slice(1).slice(-2).map(({ label }) => label).join(' › ')}`),
    el('div', {}, swatch(colorOfChange(node)), describeChange(node)));
  fill('changes', el('h2', {}, changed.length > 0 ? 'Largest changes' : 'No changes'), ...changed.slice(0, MAX_CHANGES).map(item));
}

function notesOnSides() {
  const [before, after] = sides.map(({ flames }) => flames.source);
  return [
    scale === null && 'The runs were not shown to have done the same work, so their times are as measured.',
    scale !== null && Math.abs(scale - 1) >= 0.005
      && `The times of the earlier run are multiplied by ${scale.toFixed(2)}, to stand for as much work as the later one was given.`,
    before !== after && `The earlier run's stacks are from its ${before} and the later one's from its ${after}, so the same work may seem new and gone.`,
  ].filter(Boolean);
}

function makeGraph() {
  const made = new FlameGraph(nodes, AFTER, colorOfChange, describeChange);
  const search = (text) => made.search($('search').value = text);
  $('search').oninput = () => made.search($('search').value);
  $('widths-before').onclick = () => showWidthsOf(BEFORE);
  $('widths-after').onclick = () => showWidthsOf(AFTER);
  onKeys(() => ({ ...made.keys(() => search('')), b: () => showWidthsOf(made.run === AFTER ? BEFORE : AFTER) }));
  fill('flame-caption', ...[['failed', 'more device time'], ['build', 'less']]
    .map(([color, label]) => el('span', {}, swatch(`var(--${color})`), label)));
  fill('help', el('h2', {}, 'Mouse and keys'), definitions([...FLAME_HELP, ['B', 'widths of the other run']]));
  return made;
}

const refusals = sides.filter(({ flames }) => flames.refusal).map(({ name, flames }) => `For ${name}, ${flames.refusal}.`);
const graph = refusals.length === 0 ? makeGraph() : null;
// The folders that both paths share would leave no room for what tells them apart.
const paths = sides.map(({ name }) => name.split('/'));
const shared = paths[BEFORE].findIndex((part, index) => part !== paths[AFTER][index]);
const title = paths.map((parts) => parts.slice(Math.min(shared, parts.length - 1)).join('/')).join(' → ');
$('summary').title = sides.map(({ name }) => name).join(' → ');
document.title = `${title} · gpuspan`;
fill('summary', title);
if (graph) {
  fill('notes', ...notesOnSides().map((note) => el('li', {}, note)));
  showChanges();
  showWidthsOf(AFTER);
} else {
  fill('flame', ...refusals.map((refusal) => el('p', { className: 'problem' }, refusal)));
  for (const id of ['flame-bar', 'search', 'widths-before', 'widths-after']) $(id).hidden = true;
}
