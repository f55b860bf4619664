package loadlab.probe;

import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.V1_8;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.function.ObjIntConsumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Type;

/**
 * The class through which hooked methods reach the probe. It lies in java.lang, the one package that every class loader
 * and module can see. No error of a hook crosses it.
 */
final class Bridge {
  static final Type TYPE = Type.getObjectType("java/lang/LoadlabBridge");

  private Bridge() {}

  static void define(Reflection reflection, List<Hook> hooks, CallLog log) throws ReflectiveOperationException {
    ClassWriter writer = new ClassWriter(0);
    writer.visit(V1_8, ACC_PUBLIC, TYPE.getInternalName(), null, "java/lang/Object", null);
    writer.visitField(ACC_PUBLIC | ACC_STATIC, "entries", Type.getDescriptor(BiFunction[].class), null, null);
    writer.visitField(ACC_PUBLIC | ACC_STATIC, "returned", Type.getDescriptor(BiConsumer.class), null, null);
    writer.visitField(ACC_PUBLIC | ACC_STATIC, "threw", Type.getDescriptor(BiConsumer.class), null, null);
    writer.visitField(ACC_PUBLIC | ACC_STATIC, "allocating", Type.getDescriptor(IntConsumer.class), null, null);
    writer.visitField(ACC_PUBLIC | ACC_STATIC, "allocated", Type.getDescriptor(ObjIntConsumer.class), null, null);
    Class<?> bridge = defineInJavaLang(reflection, writer.toByteArray());

    BiConsumer<Hook.Exit, Object> returned = (exit, result) -> leave(exit, result, null, log);
    BiConsumer<Hook.Exit, Throwable> threw = (exit, error) -> leave(exit, null, error, log);
    Object entries = hooks.stream().map(hook -> guard(hook, log)).toArray(BiFunction<?, ?, ?>[]::new);
    bridge.getField("entries").set(null, entries);
    bridge.getField("returned").set(null, returned);
    bridge.getField("threw").set(null, threw);
  }

  static void watchAllocations(IntConsumer before, ObjIntConsumer<Object> after) throws ReflectiveOperationException {
    Class<?> bridge = Class.forName(TYPE.getClassName());
    bridge.getField("allocating").set(null, before);
    bridge.getField("allocated").set(null, after);
  }

  private static BiFunction<Object, Object[], Hook.Exit> guard(Hook hook, CallLog log) {
    return (self, args) -> {
      try {
        return hook.entry.enter(self, args);
      } catch (Throwable failure) {
        report(failure, log);
        return null;
      }
    };
  }

  private static void leave(Hook.Exit exit, Object result, Throwable error, CallLog log) {
    try {
      if (exit != null) exit.exit(result, error);
    } catch (Throwable failure) {
      report(failure, log);
    }
  }

  private static void report(Throwable failure, CallLog log) {
    // With no stack or heap left, a report would fail too.
    if (failure instanceof VirtualMachineError) return;
    log.problem("A hook of the JVM probe failed (" + failure.getClass().getName() + "), so calls may be missing.");
  }

  private static Class<?> defineInJavaLang(Reflection reflection, byte[] bytes) throws ReflectiveOperationException {
    Class<MethodHandles.Lookup> lookup = MethodHandles.Lookup.class;
    try {
      reflection.openPackageOf(Object.class);
    } catch (NoSuchMethodException onJava8) {
      Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
      unsafe.setAccessible(true);
      Class<?>[] types = {String.class, byte[].class, int.class, int.class, ClassLoader.class, ProtectionDomain.class};
      Object[] args = {TYPE.getClassName(), bytes, 0, bytes.length, null, null};
      return (Class<?>) unsafe.getType().getMethod("defineClass", types).invoke(unsafe.get(null), args);
    }
    Object inJavaLang =
        MethodHandles.class
            .getMethod("privateLookupIn", Class.class, lookup)
            .invoke(null, Object.class, MethodHandles.lookup());
    return (Class<?>) lookup.getMethod("defineClass", byte[].class).invoke(inJavaLang, (Object) bytes);
  }
}
