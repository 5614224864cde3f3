package io.gpuspan.hooks.record;

import io.gpuspan.model.Notices;
import io.gpuspan.model.profile.Requester;
import java.util.HashSet;
import java.util.Set;

/** The request names, or one key's values, that are told apart. Callers can send any number. */
final class AdmittedTexts {
  private final Set<String> known = new HashSet<>();
  private final String what;
  private boolean hasOverflowed;

  AdmittedTexts(String what) {
    this.what = what;
  }

  /** Returns the text, or {@link Requester#OTHERS} if it has been refused or would be. */
  String screen(String text) {
    return hasOverflowed && !known.contains(text) ? Requester.OTHERS : text;
  }

  /** The same for a text that has had GPU work, and so counts towards the limit. */
  String admit(String text) {
    if (text.equals(Requester.OTHERS) || known.contains(text)) {
      return text;
    }
    if (known.size() < Accounts.MAX_TEXTS) {
      known.add(text);
      return text;
    }
    hasOverflowed = true;
    String excess = "over " + Accounts.MAX_TEXTS + " " + what;
    Notices.once(what, excess + "; GPU work for new ones counts as " + Requester.OTHERS);
    return Requester.OTHERS;
  }
}
