package loadlab.probe;

import static java.util.stream.Collectors.joining;

import com.sun.management.ThreadMXBean;
import java.lang.instrument.Instrumentation;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Which of the user's lines allocated what is still alive. It samples the objects that they create or are given by a
 * call. One weighs as much as it refers to, but no more than its thread allocated during that call.
 */
final class Allocations {
  private static final int SAMPLE_BYTES = 8192;
  /** A line in a hot loop is looked at less and less often. */
  private static final int HITS_A_STRIDE = 1000;
  private static final int MAX_OBJECTS_A_SAMPLE = 10_000;

  private final Instrumentation instrumentation;
  private final Reflection reflection;
  private final AllocationWeaver weaver;
  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final ThreadLocal<Step> steps = ThreadLocal.withInitial(Step::new);
  private final Queue<Sample> samples = new ConcurrentLinkedQueue<>();
  private final WeakIdentityMap<Sample> weighed = new WeakIdentityMap<>();
  private final int[] hits = new int[AllocationWeaver.MAX_SITES];
  private boolean hasStarted;

  /** The instruction that a thread is in, if it is looked at. */
  private static final class Step {
    final SplittableRandom random = new SplittableRandom();
    int site = -1;
    int stride;
    long allocatedBefore;
  }

  private static final class Sample extends WeakReference<Object> {
    final int site;
    final long allocated;
    /** How many objects it stands for. */
    final double count;
    final long madeNanos = System.nanoTime();
    long bytes = -1;

    Sample(Object object, int site, long allocated, double count) {
      super(object);
      this.site = site;
      this.allocated = allocated;
      this.count = count;
    }
  }

  Allocations(Instrumentation instrumentation, Reflection reflection, OwnCode ownCode) {
    this.instrumentation = instrumentation;
    this.reflection = reflection;
    weaver = new AllocationWeaver(ownCode);
  }

  /** After a full collection that began at that time. The first call starts the tracing. Gives a list in JSON. */
  String countKept(long collectedNanos) throws Exception {
    if (!hasStarted) {
      hasStarted = true;
      // Where there is no such count, this throws here and not in the service.
      countAllocated();
      Bridge.watchAllocations(this::before, this::after);
      weaver.rewriteOwnClasses(instrumentation);
    }
    samples.removeIf(sample -> sample.get() == null);
    Map<Integer, Long> bytes = new HashMap<>();
    for (Sample sample : samples.toArray(new Sample[0])) {
      if (sample.madeNanos - collectedNanos > 0) continue;
      if (sample.bytes < 0) sample.bytes = weigh(sample);
      bytes.merge(sample.site, Math.round(sample.bytes * sample.count), Long::sum);
    }
    return bytes.keySet().stream()
        .map(site -> "{" + Recorder.formatFields(weaver.describe(site)) + ",\"bytes\":" + bytes.get(site) + "}")
        .collect(joining(",", "[", "]"));
  }

  private void before(int site) {
    int stride = 1 + hits[site] / HITS_A_STRIDE;
    Step step = steps.get();
    step.site = step.random.nextInt(stride) == 0 ? site : -1;
    if (step.site < 0) return;
    hits[site]++;
    step.stride = stride;
    step.allocatedBefore = countAllocated();
  }

  private void after(Object object, int site) {
    Step step = steps.get();
    // A deeper line of the user's has had its turn.
    if (step.site != site || object == null) return;
    step.site = -1;
    long allocated = countAllocated() - step.allocatedBefore;
    // An object is there before its constructor is called, and a virtual thread has no count.
    if (weaver.isCreation(site)) allocated += instrumentation.getObjectSize(object);
    double chance = Math.min(1, (double) allocated * step.stride / SAMPLE_BYTES);
    if (step.random.nextDouble() < chance) {
      samples.add(new Sample(object, site, allocated, step.stride / chance));
    }
  }

  private long countAllocated() {
    return threads.getThreadAllocatedBytes(Thread.currentThread().getId());
  }

  private long weigh(Sample sample) throws ReflectiveOperationException {
    Object root = sample.get();
    // A call may give the same old object again and again.
    if (root == null || weighed.get(root) != null) return 0;
    weighed.put(root, sample);
    Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    Deque<Object> waiting = new ArrayDeque<>(Collections.singleton(root));
    long bytes = 0;
    while (!waiting.isEmpty() && bytes < sample.allocated && seen.size() < MAX_OBJECTS_A_SAMPLE) {
      Object object = waiting.remove();
      if (isShared(object) || !seen.add(object)) continue;
      bytes += instrumentation.getObjectSize(object);
      if (object instanceof Object[]) Arrays.stream((Object[]) object).filter(Objects::nonNull).forEach(waiting::add);
      else waiting.addAll(reflection.references(object));
    }
    return Math.min(bytes, sample.allocated);
  }

  private static boolean isShared(Object object) {
    return object instanceof Class
        || object instanceof ClassLoader
        || object instanceof Thread
        || object instanceof Reference;
  }
}
