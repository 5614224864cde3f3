// Puts the page together, and handles search and the keyboard.

const LEGEND = {
  launch: 'launch', copy: 'copy', sync: 'wait', alloc: 'allocate or free', build: 'build',
  other: 'other', pause: 'GC pause', failed: 'failed or fell back',
};

const { rows, report, layout } = JSON.parse($('data').textContent);
const spans = decodeSpans(rows);
const view = new View(spans.reduce((latest, span) => Math.max(latest, span.end), 0));
const timeline = new Timeline(spans, view);

/** The spans found by a search or by a click on a table's row, longest first. */
const found = {
  spans: [],
  index: -1,

  set(test) {
    const matches = test && spans.filter(test);
    timeline.highlight(matches);
    this.spans = [...(matches ?? [])].sort((a, b) => b.duration - a.duration);
    this.index = -1;
    fill('matches', matches && counted(matches.length, 'match', 'matches'));
  },

  step(by) {
    const count = this.spans.length;
    if (count === 0) return;
    this.index = (Math.max(this.index, by < 0 ? 0 : -1) + by + count) % count;
    fill('matches', `${format.count(this.index + 1)} of ${format.count(count)}, longest first`);
    timeline.reveal(this.spans[this.index]);
  },
};

function search(query) {
  const has = (text) => text?.toLowerCase().includes(query.toLowerCase());
  found.set(query ? (span) => has(span.name) || has(span.kind.texts['gpu.kernel.name']) || has(span.location()) : null);
}

function clearSearch() {
  $('search').value = '';
  found.set(null);
}

function showSummary() {
  const { processes } = report;
  const who = processes.length > 3 ? `${processes.length} processes` : processes.join(', ');
  const length = timeline.timed && format.nanoseconds(view.first + view.last);
  const device = report.devices.length === 1 && report.devices[0];
  const busy = device.window_ns && `device busy ${format.share(device.busy_share)} of ${format.nanoseconds(device.window_ns)}`;
  const facts = [who, counted(spans.length, 'span', 'spans'), length, busy];
  document.title = `${who} · gpuspan`;
  fill('summary', facts.filter(Boolean).join(' · '));
  fill('notes', ...report.notes.map((note) => el('li', {}, note)));
  const present = new Set(spans.map((span) => span.kind.category));
  fill('legend', ...Object.entries(LEGEND).filter(([category]) => present.has(category))
    .map(([category, label]) => el('span', {}, swatch(`var(--${category})`), label)));
}

const KEYS = {
  w: () => view.zoom(1 / 1.5),
  s: () => view.zoom(1.5),
  a: () => view.pan(-0.15),
  d: () => view.pan(0.15),
  0: () => view.showAll(),
  n: (event) => found.step(event.shiftKey ? -1 : 1),
  '/': () => $('search').select(),
  escape: () => {
    clearSearch();
    timeline.select(null);
  },
};
Object.assign(KEYS, { '+': KEYS.w, '=': KEYS.w, '-': KEYS.s, arrowleft: KEYS.a, arrowright: KEYS.d });

document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  const isTyping = event.target === $('search');
  const action = key === 'enter' && event.target.tagName !== 'BUTTON' ? KEYS.n : KEYS[key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  if (isTyping && key !== 'enter' && key !== 'escape') return;
  if (key === 'escape') $('search').blur();
  event.preventDefault();
  action(event);
};
$('search').oninput = () => search($('search').value.trim());
$('zoom-in').onclick = () => view.zoom(1 / 2);
$('zoom-out').onclick = () => view.zoom(2);
$('zoom-all').onclick = () => view.showAll();
timeline.onselect = (span) => showDetails(span, timeline);

showSummary();
showDetails(null, timeline);
showTables(layout, report, (test) => {
  clearSearch();
  found.set(test);
  found.step(1);
});
showFindings(report, (finding) => {
  clearSearch();
  timeline.reveal(spans.find((span) => span.id === finding.span_id && span.kind.processName === finding.process));
});
