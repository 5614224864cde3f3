// Draws a flame graph with its root on top, and lets the mouse and keys zoom and search in it.

const FLAME_ROW = 20;
const NARROWEST_FLAME = 0.001; // of the width; what is narrower shows after a zoom
const MAX_FLAME_LINES = 3;

const FLAME_HELP = [
  ['Click, Enter', 'zoom to a frame, or back to one above'],
  ['Backspace', 'go back; 0 shows everything'],
  ['Arrows', 'step through frames'],
  ['/, then Enter', 'find, and zoom to each match'],
  ['Escape', 'clear'],
];

class FlameGraph {
  /** `colorOf` and `factsOf` take a node. `run` is the one whose times give the widths. */
  constructor(nodes, run, colorOf, factsOf) {
    Object.assign(this, { nodes, run, colorOf, factsOf });
    [this.root] = nodes;
    this.zoomed = this.root;
    this.earlier = [];
    this.query = null;
    this.boxes = new Map();
    this.onchange = () => {};
    $('flame-back').onclick = () => this.back();
    $('flame').onkeydown = (event) => this.press(event);
    $('flame').onpointerleave = () => showTooltip(null);
  }

  widthOf(node) { return node.times[this.run]; }

  childrenOf(node) {
    return node.children.filter((child) => this.widthOf(child) > 0).sort((a, b) => this.widthOf(b) - this.widthOf(a));
  }

  zoom(node) {
    if (node !== this.zoomed) this.earlier.push(this.zoomed);
    this.show(node);
  }

  back() { this.show(this.earlier.pop() ?? this.zoomed.parent ?? this.root); }

  /** Gives the whole width to a node, or if this run lacks it, to its nearest caller. */
  show(node, run = this.run) {
    this.run = run;
    this.zoomed = node.path().findLast((each) => this.widthOf(each) > 0) ?? this.root;
    const hadFocus = $('flame').contains(document.activeElement);
    const path = this.zoomed.path();
    this.boxes = new Map();
    this.rows = [];
    path.slice(0, -1).forEach((caller, depth) => this.addBox(caller, depth, 0, 1).classList.add('caller'));
    this.addBoxes(this.zoomed, path.length - 1, 0);
    const plot = el('div', {});
    plot.style.height = `${this.rows.length * FLAME_ROW}px`;
    this.boxes.forEach((box) => plot.append(box));
    fill('flame', plot);
    $('flame-back').disabled = this.zoomed === this.root && this.earlier.length === 0;
    showTooltip(null);
    this.mark();
    this.point(this.zoomed);
    if (hadFocus) this.focus();
    else this.boxes.get(this.zoomed).scrollIntoView({ block: 'nearest' });
    this.onchange();
  }

  addBoxes(node, depth, left) {
    const shareOf = (each) => this.widthOf(each) / this.widthOf(this.zoomed);
    this.addBox(node, depth, left, shareOf(node));
    for (const child of this.childrenOf(node)) {
      if (shareOf(child) < NARROWEST_FLAME) break;
      this.addBoxes(child, depth + 1, left);
      left += shareOf(child);
    }
  }

  addBox(node, depth, left, width) {
    const box = el('button', {
      tabIndex: -1,
      ariaLabel: `${node.label}, ${this.factsOf(node)}`,
      onclick: () => this.zoom(node),
      onfocus: () => this.point(node),
      onpointermove: (event) => showTooltip(event, ...this.describe(node)),
    }, node.label);
    Object.assign(box.style, {
      top: `${depth * FLAME_ROW}px`, left: `${100 * left}%`, width: `${100 * width}%`, backgroundColor: this.colorOf(node),
    });
    this.boxes.set(node, box);
    (this.rows[depth] ??= []).push(node);
    return box;
  }

  describe(node) {
    const lines = node.locations();
    const where = lines.slice(0, MAX_FLAME_LINES).join(', ') + (lines.length > MAX_FLAME_LINES ? ', …' : '');
    return [node.name, [this.factsOf(node), where].filter(Boolean).join(' · ')];
  }

  /** Makes a node the graph's one stop for Tab, and says below the graph what it is. */
  point(node) {
    this.boxes.get(this.pointed)?.setAttribute('tabindex', -1);
    this.pointed = node;
    this.boxes.get(node).tabIndex = 0;
    fill('flame-frame', el('b', {}, node.label), ` ${this.describe(node)[1]}`);
  }

  focus(node = this.pointed) { this.boxes.get(node)?.focus(); }

  press(event) {
    const node = this.pointed;
    const row = this.rows[node.path().length - 1];
    const action = {
      ArrowUp: () => this.focus(node.parent),
      ArrowDown: () => this.focus(this.childrenOf(node).find((child) => this.boxes.has(child))),
      ArrowLeft: () => this.focus(row[row.indexOf(node) - 1]),
      ArrowRight: () => this.focus(row[row.indexOf(node) + 1]),
    }[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }

  /** The keys that work wherever the focus is. */
  keys(clearSearch) {
    return {
      backspace: () => this.back(),
      0: () => this.zoom(this.root),
      enter: (event) => this.step(event.shiftKey ? -1 : 1),
      '/': () => $('search').select(),
      escape: () => {
        clearSearch();
        this.focus();
      },
    };
  }

  search(text) {
    this.query = text.trim() ? containing(text.trim()) : null;
    this.mark();
  }

  matches(node) {
    const has = (text) => this.query.test(text);
    return node !== this.root && (has(node.name) || has(node.label) || [...node.lines?.keys() ?? []].some(has));
  }

  /** The matches that lie beneath no other, so that their times add up. The widest come first. */
  outermostMatches() {
    const found = [];
    const visit = (node) => (this.matches(node) ? found.push(node) : node.children.forEach(visit));
    if (this.query) visit(this.root);
    return found.filter((node) => this.widthOf(node) > 0).sort((a, b) => this.widthOf(b) - this.widthOf(a));
  }

  mark() {
    this.boxes.forEach((box, node) => box.classList.toggle('faded', this.query !== null && !this.matches(node)));
    const found = this.outermostMatches();
    const ns = found.reduce((sum, node) => sum + this.widthOf(node), 0);
    const time = `: ${format.nanoseconds(ns)}, ${format.share(ns / this.widthOf(this.root))} of all`;
    fill('flame-matches', this.query && counted(found.length, 'match', 'matches'), ns > 0 && time);
  }

  step(by) {
    const found = this.outermostMatches();
    const from = Math.max(found.indexOf(this.zoomed), by < 0 ? 0 : -1);
    if (found.length > 0) this.zoom(found[(from + by + found.length) % found.length]);
  }
}
