package loadlab.probe;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The source files of the user's project. A class file has only the name of its source, not the path. */
final class Sources {
  private static final int MAX_ENTRIES = 50_000;
  private static final Pattern SOURCE = Pattern.compile(".*\\.(java|kt|scala|groovy|clj)");
  private static final Pattern SKIPPED =
      Pattern.compile("(.*/)?(\\.[^/]*|node_modules|generated[^/]*|src/test)|(?!(.*/)?src/)(.*/)?(target|build)");
  private static final Pattern KEYWORD = Pattern.compile("[^/*]*\\b[sS]ynchronized\\b");
  private static final int MAX_LINES_TO_KEYWORD = 10;

  /** False if the project has too many files to look at all. */
  final boolean isComplete;
  private final File project;
  private final Map<String, List<String>> pathsByName = new HashMap<>();

  /** `project` may be null. */
  Sources(File project) {
    this.project = project;
    Queue<String> folders = new ArrayDeque<>();
    if (project != null) folders.add("");
    for (int entries = 0; entries < MAX_ENTRIES && !folders.isEmpty(); ) {
      String folder = folders.remove();
      String[] names = new File(project, folder).list();
      if (names == null) continue;
      entries += names.length;
      for (String name : names) {
        String path = folder + name;
        if (SOURCE.matcher(name).matches()) pathsByName.computeIfAbsent(name, key -> new ArrayList<>()).add(path);
        else if (!SKIPPED.matcher(path).matches() && new File(project, path).isDirectory()) folders.add(path + "/");
      }
    }
    isComplete = folders.isEmpty();
  }

  static String fileOf(StackTraceElement frame) {
    return frame.getFileName() == null ? null : frame.getFileName().replaceAll(".*[/\\\\]", "");
  }

  /** For a class that is on no stack, where its file would be named. */
  static String guessFile(String className) {
    return className.replaceAll(".*\\.|\\$.*", "") + ".java";
  }

  static String packageOf(String className) {
    return className.substring(0, Math.max(0, className.lastIndexOf('.')));
  }

  boolean has(String className, String file) {
    return !inPackage(className, file).isEmpty();
  }

  /** Kotlin's folders, and those of small programs, need not follow the package. */
  boolean hasNamed(String file) {
    return pathsByName.containsKey(file);
  }

  /**
   * The path inside the project. Of several, it is the one nearest to the `location` that the class was loaded from.
   * If that does not decide, or there is none, it is the path inside the class's jar.
   */
  String pathOf(String className, String file, Supplier<String> location) {
    if (file == null) return null;
    List<String> paths = inPackage(className, file);
    if (paths.isEmpty()) paths = new ArrayList<>(pathsByName.getOrDefault(file, paths));
    String url = paths.size() > 1 ? location.get() : "";
    int nearest = paths.stream().mapToInt(path -> countSharedFolders(path, url)).max().orElse(0);
    paths.removeIf(path -> countSharedFolders(path, url) < nearest);
    return paths.size() == 1 ? paths.get(0) : pathInJar(className, file);
  }

  /**
   * The line of the `synchronized` at which a thread waits. Until a method is compiled, the JVM gives the first
   * statement after it.
   */
  int findKeyword(String path, int line) {
    if (project == null || path == null) return line;
    try {
      List<String> lines = Files.readAllLines(new File(project, path).toPath(), StandardCharsets.ISO_8859_1);
      for (int above = Math.min(line, lines.size()); above > Math.max(0, line - MAX_LINES_TO_KEYWORD); above--) {
        if (KEYWORD.matcher(lines.get(above - 1)).lookingAt()) return above;
      }
    } catch (IOException | InvalidPathException notInProject) {
      // The JVM's line is near enough.
    }
    return line;
  }

  private int countSharedFolders(String path, String url) {
    int count = 0;
    for (int end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      if (url.contains(new File(project, path.substring(0, end)).toURI().getRawPath())) count++;
    }
    return count;
  }

  private static String pathInJar(String className, String file) {
    return className.substring(0, className.lastIndexOf('.') + 1).replace('.', '/') + file;
  }

  private List<String> inPackage(String className, String file) {
    String ending = "/" + pathInJar(className, file);
    List<String> paths = new ArrayList<>(pathsByName.getOrDefault(file, Collections.emptyList()));
    paths.removeIf(path -> !("/" + path).endsWith(ending));
    return paths;
  }
}
