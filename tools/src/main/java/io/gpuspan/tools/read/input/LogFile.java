package io.gpuspan.tools.read.input;

import io.gpuspan.model.Units;
import io.gpuspan.tools.read.entry.Entry;
import io.gpuspan.tools.read.entry.Profile;
import io.gpuspan.tools.read.run.Origin;
import io.gpuspan.tools.read.timeline.ReadListener;
import io.gpuspan.tools.read.timeline.Timeline;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One file being read: offers its lines to the formats, and takes the records that they find. */
public final class LogFile {
  public static final String FORMATS =
      "its own OTLP JSON lines and flight recorders, Jaeger's and Tempo's JSON,"
          + " Nsight Systems' SQLite export, PyTorch's"
          + " Kineto JSON, rocprof's CSV, text, JSON and SQLite, roctracer's text and strace's"
          + " output, plain or gzipped";

  /** How much other text may precede the first record, so that a wrong file is refused quickly. */
  private static final long MAX_PREAMBLE = 32 << 20;

  private static final int PROGRESS_STEP = 1 << 18;

  private static final int MAX_ORIGIN_TEXT = 4000;

  private final Lines lines;
  private final Timeline timeline;
  private final ReadListener listener;
  private final boolean keepsOrigins;
  private final Tallies tallies = new Tallies();
  private boolean recognised;
  private boolean isReadInPart;
  private boolean brokeOffEarly;
  private long skipped;
  private long lost;
  private long passedOver;
  private long spans;
  private long records;
  private String untrimmed = "";
  private boolean mayBeCutOff;

  // Where the record in hand stands, and what it says if that is not the whole line.
  private String unit = "line";
  private long number;
  private @Nullable Supplier<String> recordText;

  public LogFile(Lines lines, Timeline timeline, ReadListener listener, boolean keepsOrigins) {
    this.keepsOrigins = keepsOrigins;
    timeline.nextFile(lines.name());
    this.lines = lines;
    this.timeline = timeline;
    this.listener = listener;
  }

  public void readLines(List<Format> known) throws IOException {
    String archive = Archives.refusal(lines.peek(Archives.MAGIC_BYTES));
    if (archive != null) {
      throw unusable(archive);
    }
    List<Format> formats = new ArrayList<>(known);
    long characters = 0;
    long nextProgress = PROGRESS_STEP;
    for (String raw = lines.next(); raw != null; raw = lines.next()) {
      characters += raw.length() + 1;
      String line = raw.strip();
      untrimmed = raw;
      number = lines.number();
      recordText = null;
      mayBeCutOff = lines.unterminated();
      if (!line.isEmpty() && !offer(line, formats)) {
        skipped++;
        for (Format format : formats) {
          lost += format.recordsMissedIn(line);
        }
      }
      if (!recognised && characters > MAX_PREAMBLE) {
        throw unknown("has no record in its first 32 MiB");
      }
      if (characters > nextProgress) {
        nextProgress = characters + PROGRESS_STEP;
        lines.reportProgress(listener);
      }
    }
    mayBeCutOff = false;
    for (Format format : formats) {
      format.end();
    }
    if (!recognised && lost > 0) {
      throw unusable(
          "holds records that cannot be read as they stand; remove any text before them, such as a"
              + " code fence, colour codes or a prefix on each line");
    }
    if (!recognised && skipped > 0) {
      throw unknown("is in no known format");
    }
    summariseLines();
  }

  /** Tells the user what could not be used. Returns the number of spans and metrics. */
  public long finish() {
    tallies.tell(lines.name(), listener);
    return spans;
  }

  /** Makes the records that follow a recording of their own. */
  public Profile beginProfile() {
    return timeline.beginProfile();
  }

  /** Moves on in a file that is not read by lines: to "kernel row" 7, say. */
  public void nextRecord(String kind, long position, Supplier<String> text) {
    unit = kind;
    number = position;
    recordText = text;
    if (++records % 4096 == 0) {
      if (unit.endsWith(" row")) {
        listener.progress(
            "reading " + lines.name() + ", " + unit + " " + Units.count(number), 0, 0);
      } else {
        lines.reportProgress(listener);
      }
    }
  }

  /** Gives the text of the record in hand, where the line as it stands is not that. */
  public void recordReads(Supplier<String> text) {
    recordText = text;
  }

  /**
   * Returns the origin of the record in hand, or null if none is wanted. A page may be shared, so
   * it names no folder.
   */
  public @Nullable Origin origin() {
    if (!keepsOrigins) {
      return null;
    }
    String text = recordText == null ? untrimmed.strip() : recordText.get();
    return new Origin(
        lines.name().substring(lines.name().lastIndexOf(File.separatorChar) + 1) + ", " + place(),
        text.length() <= MAX_ORIGIN_TEXT ? text : text.substring(0, MAX_ORIGIN_TEXT) + "...");
  }

  private String place() {
    return unit + " " + number;
  }

  /** Gives an entry the origin that was taken when its record was in hand. */
  public static void stamp(Entry entry, @Nullable Origin origin) {
    if (origin != null) {
      entry.put(Origin.PLACE, origin.place());
      entry.put(Origin.TEXT, origin.text());
    }
  }

  /** Asks line by line, since one log may hold the output of several tracers. */
  private boolean offer(String line, List<Format> formats) throws IOException {
    for (int i = 0; i < formats.size(); i++) {
      if (formats.get(i).read(line)) {
        Collections.swap(formats, 0, i);
        recognised = true;
        return true;
      }
    }
    return false;
  }

  private UnusableLogException unknown(String problem) {
    return unusable(problem + ". gpuspan reads " + FORMATS);
  }

  /** Returns an exception that refuses the file: "is damaged", say. */
  public UnusableLogException unusable(String problem) {
    return new UnusableLogException(lines.name() + " " + problem);
  }

  /** Tells the user that the rest of the file could not be read. */
  public void brokeOff(String message) {
    isReadInPart = true;
    note(message);
  }

  /** The same, where more of the file lies after that point than before it. */
  public void brokeOffEarly(String message) {
    brokeOffEarly = true;
    brokeOff(message);
  }

  /** Whether most of it could not be used. Text and signals that are not ours do not count. */
  public boolean isMostlySkipped() {
    return brokeOffEarly || lost > spans + passedOver;
  }

  /** Returns the sentence that says how much is missing, or null if little or nothing is. */
  public @Nullable String damage(String name) {
    if (brokeOffEarly) {
      return "Most of " + name + " was skipped: it is damaged before its middle.";
    }
    if (isMostlySkipped()) {
      return "Most of %s was skipped: %s of %s could not be read."
          .formatted(
              name, Units.count(lost), Units.count(lost + spans + passedOver, "record", "records"));
    }
    return isReadInPart ? name + " is cut off or damaged, and was read only in part." : null;
  }

  private void note(String message) {
    listener.note(lines.name() + ": " + message);
  }

  private void summariseLines() {
    if (lines.archiveCutOff()) {
      brokeOff("the gzip data ends early; read as far as it goes");
    } else if (!recognised) {
      listener.note(lines.name() + " is empty");
    }
    if (skipped > 0) {
      note(
          "skipped "
              + Units.count(skipped, "line that is not a record", "lines that are not records"));
    }
  }

  public void add(Entry entry) throws IOException {
    spans++;
    if (keepsOrigins && entry.get(Origin.PLACE) == null) {
      stamp(entry, origin());
    }
    timeline.add(entry);
  }

  /** Adds an entry with the nanosecond stamps that the log gives it, of which 0 means none. */
  public void add(Entry entry, long begin, long end) throws IOException {
    if (!entry.time(begin, end)) {
      count("records without a usable begin and end, kept as untimed");
    }
    add(entry);
  }

  /** Counts spans and metrics that were complete in the file, and so bypass the timeline. */
  public void passedOn(int events) {
    spans += events;
  }

  /** Counts a sound record that gives no GPU span, such as one of the application's spans. */
  public void passedOver() {
    passedOver++;
  }

  /** Counts a record that should have given a span, and why it does not. */
  public void lose(String why, String text) {
    lost++;
    count(why, text);
  }

  /** Counts one case of something, named by a constant, that the user is told of at the end. */
  public void count(String what) {
    count(what, "");
  }

  /** The same, keeping the first case's offending text to show. */
  public void count(String what, String text) {
    tallies.count(what, this::place, text);
  }

  /** Takes back the skipping of the line before, which has turned out to open a record. */
  public void reclaimLine() {
    skipped--;
  }

  /** Counts the current line as a record that cannot be used. Returns true: the line is taken. */
  public boolean damaged() {
    return damaged(0);
  }

  /** The same for a line that shows how many records it held. A mere stub at the end is no loss. */
  public boolean damaged(int records) {
    lost += Math.max(records, mayBeCutOff() ? 0 : 1);
    count(mayBeCutOff() ? "cut-off last lines skipped" : "damaged records skipped");
    return true;
  }

  /** Says whether the file ends within the current record, with no line break after it. */
  public boolean mayBeCutOff() {
    return mayBeCutOff;
  }

  /** In a pasted log one line holds many records, of which only the last can be cut off. */
  public void morePartsFollow(boolean more) {
    mayBeCutOff = !more && lines.unterminated();
  }

  /** Returns the current line with the blanks around it, which in a table can be empty cells. */
  public String untrimmed() {
    return untrimmed;
  }

  /** Returns an exception that refuses the whole file because of the current line. */
  public UnusableLogException refusal(String problem) {
    return new UnusableLogException(lines.name() + ", " + place() + ": " + problem);
  }
}
