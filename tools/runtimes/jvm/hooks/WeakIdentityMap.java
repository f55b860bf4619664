package loadlab.probe;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Notes on the service's objects. It keeps none of them alive, and calls none of their methods. */
final class WeakIdentityMap<V> {
  private final Map<Reference<?>, V> values = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  private static final class Key extends WeakReference<Object> {
    private final int hash;

    Key(Object object, ReferenceQueue<Object> queue) {
      super(object, queue);
      hash = System.identityHashCode(object);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other == this || other instanceof Key && get() != null && ((Key) other).get() == get();
    }
  }

  void put(Object object, V value) {
    for (Reference<?> key; (key = collected.poll()) != null; ) values.remove(key);
    if (object != null) values.put(new Key(object, collected), value);
  }

  V get(Object object) {
    return values.isEmpty() ? null : values.get(new Key(object, null));
  }

  V remove(Object object) {
    return values.isEmpty() ? null : values.remove(new Key(object, null));
  }
}
