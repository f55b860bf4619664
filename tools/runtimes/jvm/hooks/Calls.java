package loadlab.probe;

import java.lang.instrument.Instrumentation;
import java.util.ArrayList;
import java.util.List;

/** Starts the recording of calls. Only the extra run's agent has these classes. */
final class Calls {
  private Calls() {}

  static void start(Instrumentation instrumentation, Reflection reflection, OwnCode ownCode, CallLog log)
      throws Exception {
    Recorder recorder = new Recorder(log, new CallSites(ownCode));
    List<Hook> hooks = new ArrayList<>();
    hooks.addAll(new ServerHooks(recorder, reflection, log).list());
    hooks.addAll(new JdbcHooks(recorder, log).list());
    hooks.addAll(new PoolHooks(recorder, reflection).list());
    hooks.addAll(new RedisHooks(recorder, reflection).list());
    hooks.addAll(new HttpHooks(recorder, reflection, log).list());
    hooks.addAll(new WebClientHooks(recorder, reflection).list());
    hooks.addAll(new TaskHooks(recorder).list());
    hooks.addAll(HibernateHooks.list());
    Bridge.define(reflection, hooks, log);
    new Weaver(hooks, log).install(instrumentation);
    Probe.repeat(
        "the live heap",
        log::problem,
        () -> new LiveHeap(recorder, log, () -> new Allocations(instrumentation, reflection, ownCode)));
  }
}
