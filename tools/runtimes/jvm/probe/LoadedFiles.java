package loadlab.probe;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.net.URLDecoder;
import java.security.CodeSource;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists the jars and folders that classes were loaded from, which shows whose code a run has tested. */
final class LoadedFiles implements Probe.Task {
  private static final long INTERVAL_MS = 500;
  /** Spring Boot writes a jar within a jar as `jar:file:/a.jar!/b.jar!/`, or as `jar:nested:/a.jar/!b.jar!/`. */
  private static final Pattern OUTERMOST = Pattern.compile("(?:jar:|war:)*(?:file|nested):(.*?)(?:(?:!/|/!|\\*/).*)?");

  private final Instrumentation instrumentation;
  private final Output output;
  private final ClassLoadingMXBean loading = ManagementFactory.getClassLoadingMXBean();
  private final String jdk = new File(System.getProperty("java.home")).getCanonicalPath() + File.separator;
  private final Set<String> locations = new HashSet<>();
  private final Set<String> paths = new HashSet<>();
  private long classCount;

  LoadedFiles(Instrumentation instrumentation, Output output) throws IOException {
    this.instrumentation = instrumentation;
    this.output = output;
    locations.add(locationOf(LoadedFiles.class));
  }

  @Override
  public long run() throws IOException {
    long count = loading.getTotalLoadedClassCount();
    if (count == classCount) return INTERVAL_MS;
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (type.getClassLoader() == null) continue;
      String location = locationOf(type);
      if (!locations.add(location)) continue;
      Matcher outermost = OUTERMOST.matcher(location);
      if (!outermost.matches()) continue;
      String path = fileAt(outermost.group(1)).getCanonicalPath();
      if (!path.startsWith(jdk) && paths.add(path)) output.appendLine(path);
    }
    classCount = count;
    return INTERVAL_MS;
  }

  static String locationOf(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source == null ? "" : String.valueOf(source.getLocation());
  }

  /** Some loaders escape their URLs, and some do not. */
  private static File fileAt(String path) throws IOException {
    File plain = new File(path);
    return plain.exists() ? plain : new File(URLDecoder.decode(path.replace("+", "%2B"), "UTF-8"));
  }
}
