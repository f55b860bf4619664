package loadlab.probe;

import java.util.Arrays;
import java.util.List;

/** Follows a request into executors and futures. No task is wrapped, as executors show their tasks to the service. */
final class TaskHooks {
  private static final String JDK = "java/util/concurrent/";
  private static final String POOLS = JDK + "ThreadPoolExecutor|" + Hook.ANY_CLASS;
  private static final String STAGES = JDK + "CompletableFuture\\$(Async(Supply|Run)|UniCompletion)";
  /** Not the plain adapters of a Runnable: virtual threads are scheduled by those, where a hook must not block. */
  private static final String ADAPTERS = JDK + "ForkJoinTask\\$Adapted(Callable|Interruptible\\w+)";

  private final Recorder recorder;
  private final WeakIdentityMap<Context> handedOver = new WeakIdentityMap<>();

  TaskHooks(Recorder recorder) {
    this.recorder = recorder;
  }

  List<Hook> list() {
    return Arrays.asList(
        new Hook(JDK + "ThreadPoolExecutor", "execute", "", (pool, args) -> handOver(args[0])),
        new Hook(POOLS, "beforeExecute", "\\(Ljava/lang/Thread;Ljava/lang/Runnable;\\)", (pool, args) -> take(args[1])),
        new Hook(POOLS, "afterExecute", "\\(Ljava/lang/Runnable;Ljava/lang/Throwable;\\)", (pool, args) -> finish()),
        new Hook(JDK + "FutureTask|" + STAGES + "|" + ADAPTERS, "<init>", "", (task, args) -> handOver(task)),
        // What repeats is background work, whoever started it.
        new Hook(JDK + "FutureTask", "runAndReset", "", (task, args) -> Context.NONE.enter(null)),
        new Hook(JDK + "ForkJoinTask", "fork", "", (task, args) -> handOver(task)),
        new Hook(
            JDK + "(FutureTask|ForkJoinTask|CompletableFuture\\$Async(Supply|Run))",
            "run doExec",
            "",
            (task, args) -> resume(handedOver.remove(task))),
        // A stage may be tried several times before it runs.
        new Hook(JDK + "CompletableFuture\\$\\w+", "tryFire", "", (stage, args) -> resume(handedOver.get(stage))));
  }

  private Hook.Exit handOver(Object task) {
    Request request = Context.current().request;
    if (request == null) return null;
    Context known = handedOver.get(task);
    if (known != null && known.request == request) return null;
    handedOver.put(task, new Context(request, recorder.frames(), Context.Kind.TASK));
    return null;
  }

  private Hook.Exit take(Object task) {
    Context context = handedOver.remove(task);
    if (context != null) context.set();
    return null;
  }

  private static Hook.Exit finish() {
    Context.NONE.set();
    return null;
  }

  private static Hook.Exit resume(Context context) {
    if (context == null) return null;
    // A task that runs inside a handler leaves it a handler, or a servlet that it calls would be a new request.
    boolean isInHandler = Context.current().kind == Context.Kind.HANDLER;
    return (isInHandler ? new Context(context.request, context.origin, Context.Kind.HANDLER) : context).enter(null);
  }
}
