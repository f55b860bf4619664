package loadlab.probe;

import java.util.Arrays;

/** Tells the threads that are serving a request from those that are idle or work in the background. */
final class Requests {
  private final Output problems;
  private final OwnCode ownCode;
  private boolean hasKnownServer;
  private boolean hasOwnServer;

  Requests(Output problems, OwnCode ownCode) {
    this.ownCode = ownCode;
    this.problems = problems;
  }

  /** `stack` starts at the leaf. */
  boolean counts(StackTraceElement[] stack, Activity activity) {
    if (Arrays.stream(stack).anyMatch(Server::isEntry)) {
      if (!hasKnownServer && !ownCode.isAnyLoaded()) {
        problems.problem("None of the service's classes has its source in the repository, so no line can be named.");
      }
      hasKnownServer = true;
      return true;
    }
    // The runtime's own threads idle in native methods, where they count as runnable.
    if (activity == Activity.CPU) return !stack[0].isNativeMethod() || Arrays.stream(stack).anyMatch(ownCode::isOwn);
    if (hasKnownServer) return false;

    if (!hasOwnServer && acceptsInOwnCode(stack)) {
      hasOwnServer = true;
      problems.problem(
          "The service accepts connections itself, so the JVM probe cannot tell a request from an idle connection:"
              + " it records locks and the tasks of executors, but no socket reads and no pool.");
    }
    if (!hasOwnServer || activity == Activity.IO) return false;
    return (activity == Activity.LOCK || runsTaskOnce(stack)) && Arrays.stream(stack).anyMatch(ownCode::isOwn);
  }

  private boolean acceptsInOwnCode(StackTraceElement[] stack) {
    for (int index = 1; index < stack.length; index++) {
      StackTraceElement callee = stack[index - 1];
      boolean accepts = callee.getMethodName().equals("accept") && callee.getClassName().contains("ServerSocket");
      if (accepts && ownCode.isOwn(stack[index])) return true;
    }
    return false;
  }

  private static boolean runsTaskOnce(StackTraceElement[] stack) {
    return passesThrough(stack, "ThreadPoolExecutor") && !passesThrough(stack, "Scheduled")
        || passesThrough(stack, "ThreadPerTaskExecutor");
  }

  private static boolean passesThrough(StackTraceElement[] stack, String executor) {
    String prefix = "java.util.concurrent." + executor;
    return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().startsWith(prefix));
  }
}
