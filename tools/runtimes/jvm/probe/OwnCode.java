package loadlab.probe;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A class is the user's own if its source is in the project. Where the main class's source is not, a class also is if
 * it was loaded from a folder of classes, or shares its organisation's package (`com.example`) with the main class.
 */
final class OwnCode {
  private static final Pattern NOT_WRITTEN_HERE =
      Pattern.compile(
          "^(java|jdk|sun|loadlab\\.probe)\\.|^\\[|\\$\\$(Lambda|\\w*CGLIB|\\w*Guice)"
              + "|\\$(Proxy\\d|ByteBuddy|HibernateProxy)"
              + "|_(ClientProxy|Subclass|Bean)$|\\$quarkus|\\$Definition|\\.(shaded?|shadow|repackaged)\\.");
  /** Their main classes start other people's services. */
  private static final Pattern FRAMEWORK =
      Pattern.compile(
          "(org\\.(apache|eclipse|springframework|jboss|codehaus|glassfish)|io\\.(vertx|quarkus|ktor|helidon|micronaut)"
              + "|com\\.sun|jdk|clojure|play|scala|groovy)\\.");
  private static final Pattern ORGANISATION =
      Pattern.compile("((com|org|net|edu|gov|dev|[a-z]{2})\\.((com?|github|gitlab)\\.)?)?[^.]+\\.");
  private static final Pattern CLASSES = Pattern.compile("file:[^!]*(/|\\.java)");
  private static final Pattern PACKED_CLASSES = Pattern.compile(".*(BOOT|WEB)-INF/classes.*");
  private static final int MAX_REMEMBERED = 50_000;

  final Sources sources;
  private final Instrumentation instrumentation;
  private final String organisation;
  private final boolean hasSources;
  private final Map<String, Boolean> verdicts = new ConcurrentHashMap<>();
  /** Weak, or the service could not unload them. */
  private final Map<String, WeakReference<Class<?>>> loaded = new HashMap<>();

  OwnCode(Instrumentation instrumentation, Sources sources) {
    this.instrumentation = instrumentation;
    this.sources = sources;
    String mainClass = mainClass();
    organisation = organisationOf(mainClass);
    hasSources = sources.isComplete && sources.has(mainClass, Sources.guessFile(mainClass));
  }

  boolean isOwn(StackTraceElement frame) {
    Boolean known = verdicts.get(frame.getClassName());
    if (known != null) return known;
    if (verdicts.size() > MAX_REMEMBERED) verdicts.clear();
    boolean isOwn = judge(frame.getClassName(), Sources.fileOf(frame));
    verdicts.put(frame.getClassName(), isOwn);
    return isOwn;
  }

  boolean isOwn(Class<?> type) {
    return type.getClassLoader() != null && judge(type.getName(), Sources.guessFile(type.getName()));
  }

  boolean isAnyLoaded() {
    if (hasSources || organisation != null) return true;
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      if (isOwn(type)) return true;
    }
    return false;
  }

  /** For an own frame. */
  String findSource(StackTraceElement frame) {
    return sources.pathOf(frame.getClassName(), Sources.fileOf(frame), () -> findLocation(frame.getClassName()));
  }

  private boolean judge(String name, String file) {
    if (NOT_WRITTEN_HERE.matcher(name).find() || "<generated>".equals(file)) return false;
    if (sources.has(name, file)) return true;
    boolean isOfOrganisation = !name.contains(".") || organisation != null && name.startsWith(organisation);
    if (hasSources) return isOfOrganisation && sources.hasNamed(file);
    if (isOfOrganisation) return true;
    String location = findLocation(name);
    return PACKED_CLASSES.matcher(location).matches()
        || !FRAMEWORK.matcher(name).lookingAt() && CLASSES.matcher(location).matches();
  }

  /** The URL of the class's jar or folder, or an empty text. */
  private synchronized String findLocation(String name) {
    if (!loaded.containsKey(name)) {
      loaded.clear();
      loaded.put(name, new WeakReference<>(null));
      for (Class<?> type : instrumentation.getAllLoadedClasses()) loaded.put(type.getName(), new WeakReference<>(type));
    }
    Class<?> type = loaded.get(name).get();
    return type == null ? "" : LoadedFiles.locationOf(type);
  }

  private static String organisationOf(String mainClass) {
    Matcher organisation = ORGANISATION.matcher(mainClass);
    return organisation.lookingAt() && !FRAMEWORK.matcher(mainClass).lookingAt() ? organisation.group() : null;
  }

  /** Under `java -jar`, the command starts with the class path. Spring Boot's main class only calls its Start-Class. */
  private static String mainClass() {
    String command = System.getProperty("sun.java.command", "");
    String path = System.getProperty("java.class.path", "");
    if (!command.startsWith(path) || !new File(path).isFile()) return command.split(" ")[0].replaceAll(".*/", "");
    try (JarFile jar = new JarFile(path)) {
      Attributes manifest = jar.getManifest().getMainAttributes();
      return manifest.getValue(manifest.getValue("Start-Class") == null ? "Main-Class" : "Start-Class");
    } catch (IOException unreadable) {
      return "";
    }
  }
}
