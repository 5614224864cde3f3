// The report's tables: a tab for each, sorted by a click on a heading.

const MAX_ROWS = 500;
const TOO_LARGE = 2 ** 63; // Long.MAX_VALUE, as near as a double comes
const SPLIT_CAPTION = 'Each row is one request. Time in which two parts overlap counts once.';
const CAPTIONS = { request_time: SPLIT_CAPTION, slowest_requests: SPLIT_CAPTION };

const isNumeric = (column) => !['text', 'site'].includes(column.unit);

/** Leaves out what would say the same in every row. */
function isWorthShowing({ key }, rows, report) {
  if (key === 'span_id') return false;
  if (key === 'process') return report.processes.length > 1;
  if (key === 'layer') return rows.some((row) => row.layer !== 'device');
  if (key === 'service') return rows.some((row) => row.service !== rows[0].service);
  return !['summarised', 'retries', 'stage_attempt'].includes(key) || rows.some((row) => row[key] > 0);
}

/** Gives each hardware counter a column of its own, and each column a way to read a row. */
function columnsOf(layout, rows, report) {
  return layout.columns.filter((column) => isWorthShowing(column, rows, report)).flatMap((column) => {
    if (column.unit !== 'counters') return { ...column, read: (row) => row[column.key] };
    const names = new Set(rows.flatMap((row) => Object.keys(row.counters ?? {})));
    return [...names].map((name) => ({ heading: `total ${name}`, unit: 'count', read: (row) => row.counters?.[name] }));
  });
}

function sortedBy(column, descending, rows) {
  const text = (row) => (column.read(row) === undefined ? '' : format[column.unit](column.read(row)));
  const compare = isNumeric(column)
    ? (a, b) => (column.read(a) ?? -1) - (column.read(b) ?? -1)
    : (a, b) => text(a).localeCompare(text(b), 'en', { numeric: true });
  return [...rows].sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
}

/** Makes a list one stop for Tab, within which these keys move the focus. */
function moveFocusWithin(list, steps) {
  const items = [...list.children];
  const makeStop = (stop) => items.forEach((item) => { item.tabIndex = item === stop ? 0 : -1; });
  makeStop(items[0]);
  list.addEventListener('focusin', ({ target }) => makeStop(target));
  list.addEventListener('keydown', (event) => {
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    items[clamp(items.indexOf(event.target) + step, 0, items.length - 1)].focus();
  });
}

class Tables {
  constructor(layouts, report, shortNames) {
    this.shortNames = shortNames;
    this.tables = layouts.map((layout) => {
      // The report lists ranges among the calls too, for scripts.
      const rows = report[layout.key].filter((row) => layout.key !== 'calls' || row.layer !== 'range');
      return { ...layout, rows, columns: columnsOf(layout, rows, report) };
    }).filter(({ rows }) => rows.length > 0);
    this.current = null;
    this.order = null; // { column, descending }
    this.picked = null; // { table, row }
    this.onpick = () => {};
    this.onchange = () => {};
    for (const table of this.tables) {
      const onclick = () => this.show(table);
      table.tab = el('button', { role: 'tab', onclick }, `${table.title} `, faint(format.count(table.rows.length)));
    }
    fill('tabs', ...this.tables.map(({ tab }) => tab));
    moveFocusWithin($('tabs'), { ArrowLeft: -1, ArrowRight: 1 });
  }

  named(key) { return this.tables.find((table) => table.key === key); }

  /** Shows a table from its first row on. The picked row is there even if it is beyond the limit. */
  show(table, order = null) {
    $('table').scrollTo(table === this.current ? $('table').scrollLeft : 0, 0);
    this.current = table;
    this.order = order;
    this.tables.forEach((each) => each.tab.setAttribute('aria-selected', each === table));
    const rows = order ? sortedBy(order.column, order.descending, table.rows) : table.rows;
    const largestTotal = rows.reduce((largest, row) => Math.max(largest, row.total_ns ?? 0), 0);
    const shown = rows.filter((row, index) => index < MAX_ROWS || row === this.picked?.row);
    this.lines = new Map(shown.map((row) => [row, this.line(table, row, largestTotal)]));
    const body = el('tbody', {}, ...this.lines.values());
    moveFocusWithin(body, { ArrowUp: -1, ArrowDown: 1 });
    const hidden = rows.length - shown.length;
    $('table').style.setProperty('--columns', table.columns.length);
    fill('table',
      el('table', {}, el('thead', {}, el('tr', {}, ...table.columns.map((column) => this.heading(column)))), body),
      CAPTIONS[table.key] && el('p', { className: 'faint' }, CAPTIONS[table.key]),
      hidden > 0 && el('p', { className: 'faint' }, `${counted(hidden, 'more row', 'more rows')}; sort to see others.`));
    this.mark(this.picked);
  }

  /** Returns the rows that a span belongs to, at most one of each table. */
  rowsOf(span) {
    return this.tables.map((table) => ({ table, row: table.rows.find((row) => isInRow(table.key, row, span)) }))
      .filter(({ row }) => row);
  }

  /** Opens the table of the picked row, and goes to the row. */
  showPicked() {
    const { table, row } = this.picked;
    this.show(table, table === this.current ? this.order : null);
    this.lines.get(row).focus();
  }

  mark(picked) {
    this.picked = picked;
    this.lines?.forEach((line, row) => line.setAttribute('aria-current', row === picked?.row));
    this.onchange();
  }

  heading(column) {
    const { order, current } = this;
    const isSorted = column === order?.column;
    const onclick = () => {
      this.show(current, { column, descending: isSorted ? !order.descending : isNumeric(column) });
      $('table').querySelector('[aria-sort] button').focus();
    };
    const cell = el('th', { className: isNumeric(column) ? 'number' : '' }, el('button', { onclick }, column.heading));
    if (isSorted) cell.setAttribute('aria-sort', order.descending ? 'descending' : 'ascending');
    return cell;
  }

  line(table, row, largestTotal) {
    const onclick = () => this.onpick({ table, row });
    const onkeydown = (event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      onclick();
    };
    return el('tr', { onclick, onkeydown }, ...table.columns.map((column) => this.cell(column, row, largestTotal)));
  }

  cell(column, row, largestTotal) {
    const value = column.read(row);
    const text = value === undefined ? '' : value === TOO_LARGE ? 'too large' : format[column.unit](value);
    if (!isNumeric(column)) return el('td', { title: value?.function ?? text }, this.shortNames.get(text) ?? text);
    const cell = el('td', { className: 'number' }, text);
    const isPartOfRequest = row.duration_ns && column.key !== 'duration_ns';
    const whole = isPartOfRequest ? row.duration_ns : column.key === 'total_ns' && largestTotal;
    if (whole && value) {
      cell.classList.add('share');
      cell.style.setProperty('--share', `${100 * value / whole}%`);
    }
    return cell;
  }
}
