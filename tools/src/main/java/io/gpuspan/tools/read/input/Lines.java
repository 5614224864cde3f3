package io.gpuspan.tools.read.input;

import io.gpuspan.tools.read.timeline.ReadListener;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import okhttp3.ResponseBody;
import okio.Buffer;
import okio.ForwardingSource;
import okio.Okio;
import org.jspecify.annotations.Nullable;

/** One file, unzipped, as a rule read by lines. Unlike {@code BufferedReader}, it bounds them. */
public final class Lines implements Closeable {
  /** Stands for standard input in a list of files. */
  public static final Path STANDARD_INPUT = Path.of("-");

  public static final int MAX_LENGTH = 16 << 20;

  private final String name;
  private final long size;
  private final boolean isPlainFile;
  private final BufferedInputStream content;
  private @Nullable Reader reader;
  private final char[] buffer = new char[1 << 16];

  /** The buffer's text. A string is searched many characters at a time, which an array is not. */
  private String chunk = "";

  private int position;
  private int nextLineFeed;
  private int nextReturn;
  private boolean afterCarriageReturn;
  private long bytesRead;
  private long number;
  private boolean unterminated;
  private boolean archiveCutOff;

  public Lines(Path file) throws UnusableLogException {
    boolean piped = file.equals(STANDARD_INPUT);
    name = piped ? "standard input" : file.toString();
    if (!piped && Files.isDirectory(file)) {
      throw new UnusableLogException(name + " is a folder; name the files in it");
    }
    try {
      size = piped ? 0 : Files.size(file);
      InputStream bytes = unzipped(counted(piped ? System.in : Files.newInputStream(file)));
      isPlainFile = !piped && Files.isRegularFile(file) && !(bytes instanceof GZIPInputStream);
      content = new BufferedInputStream(bytes);
    } catch (NoSuchFileException e) {
      throw new UnusableLogException(name + ": no such file");
    } catch (AccessDeniedException e) {
      throw new UnusableLogException(name + ": permission denied");
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private InputStream counted(InputStream in) {
    var counting =
        new ForwardingSource(Okio.source(in)) {
          @Override
          public long read(Buffer sink, long count) throws IOException {
            long read = super.read(sink, count);
            bytesRead += Math.max(read, 0);
            return read;
          }
        };
    return Okio.buffer(counting).inputStream();
  }

  private static InputStream unzipped(InputStream raw) throws IOException {
    var in =
        new PushbackInputStream(raw, 2) {
          // GZIPInputStream asks this to learn whether another member follows, as in joined files.
          @Override
          public int available() {
            return 1;
          }
        };
    byte[] magic = in.readNBytes(2);
    in.unread(magic);
    boolean gzip = magic.length == 2 && magic[0] == 0x1f && magic[1] == (byte) 0x8b;
    return gzip ? new GZIPInputStream(in, 1 << 16) : in;
  }

  /** Decodes UTF-8, or what a byte order mark announces. The JDK has no call that does both. */
  private static Reader text(InputStream in) {
    return ResponseBody.create(Okio.buffer(Okio.source(in)), null, -1).charStream();
  }

  /** Whether the bytes are those of a file on disk. */
  public boolean isPlainFile() {
    return isPlainFile;
  }

  /** Returns the unzipped bytes, if they begin with these. Ask before the first line. */
  public @Nullable InputStream bytesStartingWith(byte[] magic) throws UnusableLogException {
    return Arrays.equals(peek(magic.length), magic) ? content : null;
  }

  /** Returns the start of the text, and leaves it unread. Ask before the first line. */
  public Reader peekText(int bytes) throws UnusableLogException {
    return text(new ByteArrayInputStream(peek(bytes)));
  }

  /** Returns the whole text, in place of its lines. */
  public Reader text() {
    return text(content);
  }

  byte[] peek(int most) throws UnusableLogException {
    byte[] start = new byte[most];
    int length = 0;
    try {
      content.mark(most);
      try {
        for (int read = 0; read >= 0 && length < most; length += Math.max(read, 0)) {
          read = content.read(start, length, Math.min(most - length, 512));
        }
      } catch (EOFException cutOffArchive) {
        // Whoever reads that far is told again.
      }
      content.reset();
    } catch (IOException e) {
      throw unreadable(e);
    }
    return Arrays.copyOf(start, length);
  }

  /** Returns the next line without its ending, or null after the last. */
  @Nullable String next() throws UnusableLogException {
    StringBuilder head = null;
    while (position < chunk.length() || fill()) {
      if (afterCarriageReturn && chunk.charAt(position) == '\n') {
        position++;
      }
      afterCarriageReturn = false;
      int start = position;
      nextLineFeed = nextLineFeed < start ? find('\n') : nextLineFeed;
      nextReturn = nextReturn < start ? find('\r') : nextReturn;
      int end = Math.min(nextLineFeed, nextReturn);
      String part = chunk.substring(start, end);
      if (head != null && head.length() + part.length() > MAX_LENGTH) {
        throw new UnusableLogException(
            name + ": line " + (number + 1) + " is longer than the limit of 16 MiB");
      }
      if (end < chunk.length()) {
        afterCarriageReturn = end == nextReturn;
        position = end + 1;
        number++;
        return head == null ? part : head.append(part).toString();
      }
      head = (head == null ? new StringBuilder() : head).append(part);
      position = end;
    }
    if (head == null || head.isEmpty()) {
      return null;
    }
    unterminated = true;
    number++;
    return head.toString();
  }

  private int find(char c) {
    int index = chunk.indexOf(c, position);
    return index < 0 ? chunk.length() : index;
  }

  private boolean fill() throws UnusableLogException {
    int length = 0;
    try {
      reader = reader != null ? reader : text(content);
      length = archiveCutOff ? 0 : Math.max(reader.read(buffer), 0);
    } catch (EOFException e) {
      archiveCutOff = true;
    } catch (IOException e) {
      throw unreadable(e);
    }
    chunk = new String(buffer, 0, length);
    position = 0;
    nextLineFeed = -1;
    nextReturn = -1;
    return length > 0;
  }

  public UnusableLogException unreadable(IOException e) {
    String cause = e instanceof EOFException ? "it ends too early" : e.getMessage();
    return new UnusableLogException(name + " cannot be read: " + cause);
  }

  public String name() {
    return name;
  }

  /** Returns the number of the current line, counting from 1. */
  long number() {
    return number;
  }

  /** Says whether the file ended within the current line, which may therefore be cut off. */
  boolean unterminated() {
    return unterminated;
  }

  boolean archiveCutOff() {
    return archiveCutOff;
  }

  void reportProgress(ReadListener listener) {
    listener.progress("reading " + name, bytesRead, size);
  }

  @Override
  public void close() throws IOException {
    content.close();
  }
}
