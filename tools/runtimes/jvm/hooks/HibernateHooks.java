package loadlab.probe;

import java.util.Arrays;
import java.util.List;

/**
 * A lazy load has none of the user's code on its stack when Jackson or a template sets it off. It gets the line of the
 * query that left the object unloaded, which is also where to fetch it.
 */
final class HibernateHooks {
  private static final String LAZY =
      "org/hibernate/(collection/(spi|internal)/AbstractPersistentCollection|proxy/AbstractLazyInitializer)";

  private HibernateHooks() {}

  static List<Hook> list() {
    return Arrays.asList(
        new Hook(LAZY, "<init>", "", (lazy, args) -> remember(lazy)),
        new Hook(LAZY, "initialize forceInitialization", "", (lazy, args) -> load(lazy)));
  }

  private static Hook.Exit remember(Object lazy) {
    Request request = Context.current().request;
    if (request != null && !request.hasEnded()) request.lazyObjects.put(lazy, request.queryFrames);
    return null;
  }

  private static Hook.Exit load(Object lazy) {
    Context context = Context.current();
    List<Frame> origin = context.request == null ? null : context.request.lazyObjects.remove(lazy);
    return origin == null ? null : new Context(context.request, origin, context.kind).enter(null);
  }
}
