package loadlab.probe;

import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.regex.Pattern;

/** The JVM calls this before the program's main method. */
public final class Agent {
  /** Build tools and the JDK's own programs inherit the agent, but are not the service. */
  private static final Pattern LAUNCHER =
      Pattern.compile(
          "^(org\\.(codehaus\\.plexus|apache\\.maven|apache\\.tools\\.ant|mvndaemon|gradle|jetbrains\\.kotlin)\\."
              + "|worker\\.org\\.gradle\\.|jdk\\.\\w+/|(com\\.)?sun\\.tools\\.)"
              + "|[/\\\\](gradle|maven)-(wrapper|launcher|(gradle-)?cli-main)[^/\\\\]*\\.jar");

  /** `java Main.java`, and the Maven goals that run the service in Maven's own process. */
  private static final Pattern HOST = Pattern.compile("\\.javac\\.launcher\\.| (exec:java|(jetty|tomcat\\d*):run)\\b");

  private Agent() {}

  public static void premain(String options, Instrumentation instrumentation) {
    try {
      String command = System.getProperty("sun.java.command", "");
      if (LAUNCHER.matcher(command).find() && !HOST.matcher(command).find()) return;
      // In a loader of its own, the probe can open the JDK's packages to itself and not to the service.
      URL jar = Agent.class.getProtectionDomain().getCodeSource().getLocation();
      // The hooks, if this agent has any, are kept off the class path, where the service would find their ASM.
      URL[] jars = {jar, jar.toURI().resolve("loadlab-hooks.jar").toURL()};
      ClassLoader loader = new URLClassLoader(jars, ClassLoader.getSystemClassLoader().getParent());
      loader.loadClass("loadlab.probe.Probe").getMethod("start", Instrumentation.class).invoke(null, instrumentation);
    } catch (Throwable error) {
      // Whatever left this method would end the service.
      Throwable cause = error.getCause() == null ? error : error.getCause();
      System.err.println("The loadlab probe is not recording: " + cause);
    }
  }
}
