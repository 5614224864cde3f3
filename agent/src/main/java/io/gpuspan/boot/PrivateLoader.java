package io.gpuspan.boot;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.security.AllPermission;
import java.security.CodeSource;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads gpuspan and its dependencies from the jar's {@code gpuspan/} folder. It sees the JDK but
 * not the application, so neither side's libraries can clash with the other's.
 *
 * <p>Its classes have all permissions, so that they keep working if the application installs a
 * Security Manager later. This class itself has only what the policy grants, so once it is made it
 * does nothing that needs a permission.
 */
final class PrivateLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  private static final int LEAST_BUFFER_BYTES = 2048;

  private final ProtectionDomain domain;

  // Held open, so that a deployment may replace the file while the JVM runs.
  private final ZipFile jar;

  // To ask for the first, or to make a URL with a handler, needs a permission.
  private final ClassLoader jdk = getPlatformClassLoader();
  private final URL root;

  private volatile @Nullable NestedZip libraries;

  @SuppressWarnings("deprecation") // the replacement for URL's constructor needs Java 20
  private PrivateLoader(CodeSource source) throws IOException, URISyntaxException {
    super("gpuspan", getPlatformClassLoader());
    Permissions all = new Permissions();
    all.add(new AllPermission());
    domain = new ProtectionDomain(source, all);
    jar = new ZipFile(new File(source.getLocation().toURI()));
    root = new URL("gpuspan", "", -1, "/", new Opener());
  }

  /** Its result type lets an old JVM verify the caller without loading this class. */
  static ClassLoader create() throws IOException, URISyntaxException {
    return new PrivateLoader(PrivateLoader.class.getProtectionDomain().getCodeSource());
  }

  /** Looks in the jar first: that is quicker, and the boot class path may hold a namesake. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith("java.") || name.startsWith("jdk.")) {
      return jdk.loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      try (InputStream in = open(name.replace('.', '/').concat(".class"))) {
        if (in == null) {
          return jdk.loadClass(name);
        }
        byte[] bytes = new byte[Math.max(in.available(), LEAST_BUFFER_BYTES) + 1];
        int length = in.readNBytes(bytes, 0, bytes.length); // readAllBytes leaves more garbage
        while (length == bytes.length) {
          bytes = Arrays.copyOf(bytes, 2 * length);
          length += in.readNBytes(bytes, length, length);
        }
        return defineClass(name, bytes, 0, length, domain);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    try {
      InputStream own = open(name);
      return own != null ? own : jdk.getResourceAsStream(name);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : jdk.getResource(name);
  }

  @Override
  @SuppressWarnings("deprecation") // its replacement needs Java 20
  protected @Nullable URL findResource(String name) {
    try (InputStream in = open(name)) {
      return in == null ? null : new URL(root, "/" + name);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  protected @Nullable URL findResource(String module, String name) {
    return findResource(name);
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    URL url = findResource(name);
    return url == null
        ? Collections.emptyEnumeration()
        : Collections.enumeration(Collections.singleton(url));
  }

  private @Nullable InputStream open(String name) throws IOException {
    ZipEntry own = jar.getEntry("gpuspan/" + name + (name.endsWith(".class") ? "data" : ""));
    if (own != null) {
      return jar.getInputStream(own);
    }
    NestedZip nested = libraries;
    if (nested == null) {
      libraries = nested = new NestedZip(jar, "gpuspan/libraries.zip"); // a race does no harm
    }
    return nested.open(name);
  }

  private final class Opener extends URLStreamHandler {
    @Override
    protected URLConnection openConnection(URL location) {
      return Connection.to(location, PrivateLoader.this);
    }
  }

  private static final class Connection extends URLConnection {
    private final PrivateLoader loader;

    private Connection(URL location, PrivateLoader loader) {
      super(location);
      this.loader = loader;
    }

    /** Its result type keeps this class from loading at start-up. */
    static URLConnection to(URL location, PrivateLoader loader) {
      return new Connection(location, loader);
    }

    @Override
    public void connect() {}

    @Override
    public InputStream getInputStream() throws IOException {
      InputStream in = loader.open(url.getPath().substring(1));
      if (in == null) {
        throw new FileNotFoundException(url.toString());
      }
      return in;
    }
  }
}
