package io.gpuspan.tools.html;

import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import io.gpuspan.model.Notices;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Keeps {@code <} out of JSON, so that no name can end the script element that holds it. */
final class ScriptEscapes extends CharacterEscapes {
  private static final long serialVersionUID = 1;

  @Override
  public int[] getEscapeCodesForAscii() {
    int[] codes = standardAsciiEscapesForJSON();
    codes['<'] = ESCAPE_STANDARD;
    return codes;
  }

  @Override
  public @Nullable SerializableString getEscapeSequence(int character) {
    // A page may be written to a terminal too. Half of a pair cannot be judged alone.
    return Notices.isHidden(character) || Character.isSurrogate((char) character)
        ? new SerializedString("\\u" + HexFormat.of().toHexDigits((char) character))
        : null;
  }
}
