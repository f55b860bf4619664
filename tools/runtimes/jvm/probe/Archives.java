package loadlab.probe;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.regex.Pattern;

/** Java's archives of classes, CDS and the AOT cache, hold only for the modules and agents that they were made with. */
final class Archives {
  private static final Pattern WRITES =
      Pattern.compile("-XX:(ArchiveClassesAtExit=|\\+AutoCreateSharedArchive|AOTCacheOutput=|AOTMode=record).*");

  private Archives() {}

  /** The JVM's own list has the options of every variable and argument file too. */
  static void check(Output output) {
    List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
    boolean readsCache = options.stream().anyMatch(option -> option.startsWith("-XX:AOTCache="));
    boolean addsModule = options.stream().noneMatch(option -> option.startsWith("-agentlib:instrument="));
    if (options.stream().anyMatch(option -> WRITES.matcher(option).matches())) {
      output.interference("The probe would become a part of the class archive that Java is to write.");
    } else if (readsCache && addsModule) {
      output.interference("-javaagent turns Java's AOT cache off. Load the probe with -agentlib:instrument= instead.");
    }
  }
}
