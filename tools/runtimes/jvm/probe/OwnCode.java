package loadlab.probe;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.lang.ref.WeakReference;
import java.security.CodeSource;
import java.util.HashMap;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A class is the user's own if its source is in the project, if it was loaded from a folder of classes, or if it shares
 * its organisation's package (`com.example`) with the main class. So one jar can hold both kinds.
 */
final class OwnCode {
  private static final Pattern NOT_WRITTEN_HERE =
      Pattern.compile(
          "^(java|jdk|sun)\\.|\\$\\$(Lambda|\\w*CGLIB|\\w*Guice)|\\$(Proxy\\d|ByteBuddy|HibernateProxy)"
              + "|_(ClientProxy|Subclass|Bean)$|\\$quarkus|\\$Definition|\\.(shaded?|shadow|repackaged)\\.");
  /** Their main classes start other people's services. */
  private static final Pattern FRAMEWORK =
      Pattern.compile(
          "(org\\.(apache|eclipse|springframework|jboss|codehaus|glassfish)|io\\.(vertx|quarkus|ktor|helidon|micronaut)"
              + "|com\\.sun|jdk|clojure|play|scala|groovy)\\.");
  private static final Pattern ORGANISATION =
      Pattern.compile("((com|org|net|edu|gov|dev|[a-z]{2})\\.((com?|github|gitlab)\\.)?)?[^.]+\\.");
  private static final Pattern CLASSES = Pattern.compile("file:[^!]*(/|\\.java)|.*(BOOT|WEB)-INF/classes.*");

  private final Instrumentation instrumentation;
  private final Sources sources;
  private final String organisation = organisationOf(mainClass());
  /** Weak, or the service could not unload them. */
  private final Map<String, WeakReference<Class<?>>> loaded = new HashMap<>();

  OwnCode(Instrumentation instrumentation, Sources sources) {
    this.instrumentation = instrumentation;
    this.sources = sources;
  }

  /** The frame's class if it is the user's own, and otherwise null. */
  Class<?> classOf(StackTraceElement frame) {
    String name = frame.getClassName();
    if (NOT_WRITTEN_HERE.matcher(name).find() || "<generated>".equals(frame.getFileName())) return null;
    if (!loaded.containsKey(name)) {
      loaded.clear();
      loaded.put(name, new WeakReference<>(null));
      for (Class<?> type : instrumentation.getAllLoadedClasses()) loaded.put(type.getName(), new WeakReference<>(type));
    }
    Class<?> type = loaded.get(name).get();
    if (type == null || type.getClassLoader() == null) return null;
    boolean isOwn =
        sources.has(name, frame.getFileName())
            || !name.contains(".")
            || organisation != null && name.startsWith(organisation)
            || !FRAMEWORK.matcher(name).lookingAt() && isInClassesFolder(type);
    return isOwn ? type : null;
  }

  private static boolean isInClassesFolder(Class<?> type) {
    CodeSource source = type.getProtectionDomain().getCodeSource();
    return source != null && CLASSES.matcher(String.valueOf(source.getLocation())).matches();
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
