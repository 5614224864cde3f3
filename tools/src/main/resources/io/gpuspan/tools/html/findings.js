// The report's findings, in the side panel.

const MAX_FINDINGS = 50;

function describeStake({ stake_ns: ns, stake_bytes: bytes }) {
  const amount = ns ?? bytes;
  if (amount === TOO_LARGE) return 'too large';
  return amount && (ns ? format.nanoseconds(ns) : format.bytes(bytes));
}

function showFindings({ findings, processes }, spans, onpick, ongaps) {
  const shown = findings.slice(0, MAX_FINDINGS);
  const ids = new Set(shown.map((finding) => finding.span_id).filter(Boolean));
  const examples = spans.filter((span) => ids.has(span.id));
  const card = (finding) => {
    const span = examples.find(({ id, kind }) => id === finding.span_id && kind.processName === finding.process);
    const stake = describeStake(finding);
    return el('article', {},
      el('h3', {}, finding.title),
      stake && el('p', { className: 'problem' }, `At stake: ${stake}`),
      processes.length > 1 && el('p', { className: 'faint' }, finding.process),
      finding.site && el('p', {}, el('code', { title: finding.site.function ?? '' }, finding.site.location)),
      el('p', {}, finding.evidence),
      el('p', { className: 'faint' }, finding.advice),
      span && link('Show on the timeline', () => onpick(span)),
      finding.id === 'device_idle' && ongaps && el('p', {}, link('Step through the gaps', ongaps)));
  };
  const hidden = findings.length - MAX_FINDINGS;
  fill('findings',
    el('h2', {}, findings.length > 0 ? counted(findings.length, 'finding', 'findings') : 'No findings'),
    ...shown.map(card),
    hidden > 0 && faint(`${format.count(hidden)} more; the report command lists them all.`));
}
