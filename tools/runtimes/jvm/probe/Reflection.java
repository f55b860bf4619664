package loadlab.probe;

import static java.util.Collections.emptyMap;
import static java.util.Collections.emptySet;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonMap;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads what the JDK and the servers keep private. It changes no class and no object. */
final class Reflection {
  private final Instrumentation instrumentation;

  Reflection(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** The objects that the fields of `owner` refer to. */
  List<Object> references(Object owner) throws ReflectiveOperationException {
    List<Object> values = new ArrayList<>();
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : declaredFields(type)) {
        if (Modifier.isStatic(field.getModifiers()) || field.getType().isPrimitive()) continue;
        Object value = opened(field).get(owner);
        if (value != null) values.add(value);
      }
    }
    return values;
  }

  /** The result of the first of these public methods that `owner` has, or null. */
  Object call(Object owner, String... names) throws ReflectiveOperationException {
    for (String name : names) {
      try {
        return opened(owner.getClass().getMethod(name)).invoke(owner);
      } catch (NoSuchMethodException absent) {
        // The next name may fit.
      }
    }
    return null;
  }

  Object callWith(Object owner, String name, Class<?> type, Object argument) throws ReflectiveOperationException {
    return opened(owner.getClass().getMethod(name, type)).invoke(owner, argument);
  }

  /** Null if `owner` has no such field. */
  Object field(Object owner, String name) throws ReflectiveOperationException {
    for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
      for (Field field : declaredFields(type)) {
        if (field.getName().equals(name)) return opened(field).get(owner);
      }
    }
    return null;
  }

  /** `instanceof` for a type that only the service's class loader has. */
  static boolean isA(Object value, String typeName) {
    return value != null && inherits(value.getClass(), typeName);
  }

  private static boolean inherits(Class<?> type, String typeName) {
    if (type == null) return false;
    for (Class<?> each : type.getInterfaces()) {
      if (inherits(each, typeName)) return true;
    }
    return type.getName().equals(typeName) || inherits(type.getSuperclass(), typeName);
  }

  Method method(String className, String name) throws ReflectiveOperationException {
    return opened(Class.forName(className).getMethod(name));
  }

  private static Field[] declaredFields(Class<?> type) {
    try {
      return type.getDeclaredFields();
    } catch (NoClassDefFoundError ofAnOptionalLibrary) {
      return new Field[0];
    }
  }

  private <T extends AccessibleObject & Member> T opened(T member) throws ReflectiveOperationException {
    try {
      member.setAccessible(true);
    } catch (RuntimeException closedModule) {
      openPackageOf(member.getDeclaringClass());
      member.setAccessible(true);
    }
    return member;
  }

  /** Java 8, for which the probe is compiled, has no modules. */
  void openPackageOf(Class<?> type) throws ReflectiveOperationException {
    Method module = Class.class.getMethod("getModule");
    Map<String, Set<Object>> opens =
        singletonMap(Sources.packageOf(type.getName()), singleton(module.invoke(getClass())));
    Instrumentation.class
        .getMethod("redefineModule", module.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class)
        .invoke(instrumentation, module.invoke(type), emptySet(), emptyMap(), opens, emptySet(), emptyMap());
  }
}
