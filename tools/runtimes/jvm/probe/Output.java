package loadlab.probe;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A file of lines that other processes append to as well. */
final class Output {
  static final long PID = pid();

  private final File file;
  private final Set<String> problems = ConcurrentHashMap.newKeySet();
  private boolean hasWarned;

  Output(File file) {
    this.file = file;
  }

  /** Writes one line, whose `fields` each start with a comma. Says whether it could. */
  boolean append(String kind, CharSequence fields) {
    return appendLine("{\"" + kind + "\":1,\"pid\":" + PID + ",\"runtime\":\"jvm\"" + fields + "}");
  }

  synchronized boolean appendLine(String line) {
    // Opened for each line, as the file may be moved between runs.
    try (FileOutputStream stream = new FileOutputStream(file, true)) {
      stream.write((line + "\n").getBytes(StandardCharsets.UTF_8));
      return true;
    } catch (IOException | SecurityException error) {
      if (!hasWarned) System.err.println("The loadlab probe cannot write its file: " + error.getMessage());
      hasWarned = true;
      return false;
    }
  }

  /** Tells the user, once, what the probe cannot do. */
  void problem(String sentence) {
    if (problems.add(sentence)) appendProblem(sentence, "");
  }

  /** Tells that the probe's mere presence changes the service. loadlab then starts it in another way. */
  void interference(String sentence) {
    appendProblem(sentence, ",\"interferes\":true");
  }

  private void appendProblem(String sentence, String fields) {
    append("probe", ",\"timeMs\":" + System.currentTimeMillis() + ",\"problem\":" + quote(sentence) + fields);
  }

  static String quote(String text) {
    if (text == null) return "null";
    StringBuilder json = new StringBuilder("\"");
    for (char letter : text.toCharArray()) {
      if (letter == '"' || letter == '\\') json.append('\\').append(letter);
      else if (letter < ' ') json.append(letter < 16 ? "\\u000" : "\\u00").append(Integer.toHexString(letter));
      else json.append(letter);
    }
    return json.append('"').toString();
  }

  private static long pid() {
    try {
      Class<?> handle = Class.forName("java.lang.ProcessHandle");
      return (Long) handle.getMethod("pid").invoke(handle.getMethod("current").invoke(null));
    } catch (ReflectiveOperationException onJava8) {
      return Long.parseLong(ManagementFactory.getRuntimeMXBean().getName().split("@")[0]);
    }
  }
}
