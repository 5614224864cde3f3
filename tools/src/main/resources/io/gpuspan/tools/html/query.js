// What a search matches. Spans of a kind share most of their text, which is tested once for all.

const [KERNEL_MATCH, NAME_MATCH, DEVICE_MATCH, OTHER_MATCH] = [1, 2, 3, 4]; // the order of matches

/** Returns a function that gives a span's rank among the matches, or 0 if it does not match. */
function compileQuery(query, kinds) {
  const pattern = containing(query);
  const number = /^-?\d+$/.test(query) ? Number(query) : NaN;
  // A plain word such as "copy" is in too many keys to mean one.
  const matchesKey = (key) => /[._]/.test(query) && pattern.test(key);
  const [, keyPart, valuePart] = query.match(/^([\w.]+)\s*=\s*(.+)$/) ?? [];
  const [keyPattern, valuePattern] = [keyPart, valuePart].map((part) => part && containing(part));
  const isPairValue = (value) => (typeof value === 'number' ? String(value) === valuePart : valuePattern.test(value));
  const mayBeId = /^[0-9a-f]{8,32}$/i.test(query);
  const mayHaveLine = /:\d*$/.test(query);

  const ofKinds = kinds.map((kind) => {
    const isOnDevice = kind.layer === 'device';
    const weakRank = isOnDevice ? DEVICE_MATCH : OTHER_MATCH;
    const isNamed = pattern.test(kind.name) || pattern.test(kind.label);
    const hasText = isNamed || pattern.test(kind.failure ?? '') || kind.ownKeys.some(matchesKey)
      || Object.entries(kind.texts).some(([key, value]) => pattern.test(value) || matchesKey(key)
        || (keyPattern?.test(key) && isPairValue(value)));
    return {
      rank: isNamed ? (isOnDevice ? KERNEL_MATCH : NAME_MATCH) : hasText ? weakRank : 0,
      weakRank,
      isSource: pattern.test(kind.source ?? ''),
      isPairKey: keyPattern && kind.ownKeys.map((key) => keyPattern.test(key)),
    };
  });

  function hasOwnMatch({ row }, { isPairKey }) {
    for (let index = FIRST_OWN_VALUE; index < row.length; index++) {
      const value = row[index];
      if (typeof value === 'string' ? pattern.test(value) : value === number) return true;
      if (isPairKey?.[index - FIRST_OWN_VALUE] && isPairValue(value)) return true;
    }
    return false;
  }

  return (span) => {
    const ofKind = ofKinds[span.kind.index];
    if (ofKind.rank) return ofKind.rank;
    const matches = hasOwnMatch(span, ofKind)
      || (span.caller && (mayHaveLine ? pattern.test(span.location()) : ofKinds[span.caller.kind.index].isSource))
      || (mayBeId && (pattern.test(span.traceId) || pattern.test(span.id)));
    return matches ? ofKind.weakRank : 0;
  };
}
