package io.gpuspan.model;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What the agent tells the user: one line on standard error for each condition. */
public final class Notices {
  // Not System.err: the application may have redirected that into a logger, or hold its lock.
  private static final PrintStream STDERR =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true);
  private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

  /** Unicode files these as letters or marks, though they have no glyph. */
  private static final String FILLERS = "\u034f\u115f\u1160\u3164\uffa0";

  private Notices() {}

  /** Prints the message unless this condition, one of a fixed set, was already reported. */
  public static void once(String condition, String message) {
    if (SAID.add(condition)) {
      say(message);
    }
  }

  /** Prints one line. The caller sees to it that they are few. */
  public static void say(String message) {
    print("gpuspan: " + printable(message) + System.lineSeparator());
  }

  /** Prints text that the user asked for, such as the summary table, as it is. */
  public static void print(String text) {
    STDERR.print(text);
  }

  /** Blanks what {@link #isHidden}, so that foreign text stays one inert line in a terminal. */
  public static String printable(String text) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      if (isHidden(text.codePointAt(i))) {
        Arrays.fill(chars, i, text.offsetByCodePoints(i, 1), ' ');
      }
    }
    return new String(chars);
  }

  /** Whether a character is not shown itself, but may move, reverse or disguise other text. */
  public static boolean isHidden(int character) {
    if (character < 0x7f) {
      return character < ' ';
    }
    int type = Character.getType(character);
    return type == Character.CONTROL
        || type == Character.FORMAT
        || type == Character.LINE_SEPARATOR
        || type == Character.PARAGRAPH_SEPARATOR
        || FILLERS.indexOf(character) >= 0;
  }
}
