// The stacks that FlameEncoder.java describes, of one run or two, as one tree.

const MAX_FLAME_LABEL = 200;

/** A method's lines are one node, so that two releases match although their lines have moved. */
class FlameNode {
  constructor(parent, kind, name, label, index) {
    Object.assign(this, { parent, kind, name, label, index });
    this.children = [];
    this.times = [0, 0]; // for each run, with all that is beneath it
    this.lines = null; // the time of each, in the last run that has the node
  }

  /** The nodes from the root to this one. */
  path() { return [...this.parent?.path() ?? [], this]; }

  /** The lines with the most time first. */
  locations() { return [...this.lines ?? []].sort(([, a], [, b]) => b - a).map(([location]) => location); }
}

/** `Class.method` says enough in a narrow box. */
const withoutPackage = (method) => method.split('.').slice(-2).join('.');

/** Returns all nodes, the root first. Each run's times are multiplied by its factor. */
function buildFlameTree(runs, factors, shortNames) {
  const nodes = [new FlameNode(null, 'root', 'all', 'all', 0)];
  const known = new Map();
  const child = (parent, [kind, name]) => {
    const key = `${parent.index} ${kind} ${name}`;
    if (!known.has(key)) {
      const label = kind === 'java' ? withoutPackage(name) : shortNames.get(name) ?? name;
      known.set(key, new FlameNode(parent, kind, name, cut(label, MAX_FLAME_LABEL), nodes.length));
      nodes.push(known.get(key));
      parent.children.push(known.get(key));
    }
    return known.get(key);
  };
  runs.forEach(({ nodes: rows, frames }, run) => {
    const totals = [0, ...rows.map(([, , own]) => own * factors[run])];
    for (let row = rows.length; row > 0; row--) totals[rows[row - 1][0]] += totals[row];
    nodes[0].times[run] = totals[0];
    const merged = [nodes[0]];
    rows.forEach(([caller, frame], row) => {
      const ns = totals[row + 1];
      if (ns === 0) return;
      const node = merged[row + 1] = child(merged[caller], frames[frame]);
      const location = frames[frame][2];
      if (location && (node.times[run] === 0 || !node.lines)) node.lines = new Map();
      if (location) node.lines.set(location, (node.lines.get(location) ?? 0) + ns);
      node.times[run] += ns;
    });
  });
  return nodes;
}

const FLAME_SOURCES = {
  profile: 'Device time of all work, divided among a sample of its stacks.',
  spans: 'Device time of the spans, by the ranges and Java lines around them.',
  metrics: 'Device time by the metrics, which know no stacks.',
};

const asSentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
