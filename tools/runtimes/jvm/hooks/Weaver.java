package loadlab.probe;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.V1_6;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Puts the hooks into classes as they load. It goes by a class's own methods, so it never has to load another. */
final class Weaver implements ClassFileTransformer {
  private final List<Hook> hooks;
  private final Map<String, List<Hook>> byMethod = new HashMap<>();
  private final CallLog log;

  Weaver(List<Hook> hooks, CallLog log) {
    this.hooks = hooks;
    this.log = log;
    for (Hook hook : hooks) {
      for (String method : hook.methods) byMethod.computeIfAbsent(method, name -> new ArrayList<>()).add(hook);
    }
  }

  void install(Instrumentation instrumentation) throws IOException, UnmodifiableClassException {
    // Loads what the weaver needs: a class that is itself being loaded could not be used.
    hasHook("java/lang/Object", read(Object.class));
    instrumentation.addTransformer(this, true);
    // A few of the JDK's classes are there already, and with an AOT cache nearly all of the service's.
    List<Class<?>> early = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      String name = type.getName().replace('.', '/');
      if (isLeftAlone(type.getClassLoader(), name) || !instrumentation.isModifiableClass(type)) continue;
      ClassReader reader = read(type);
      if (reader != null && hasHook(name, reader)) early.add(type);
    }
    if (!early.isEmpty()) instrumentation.retransformClasses(early.toArray(new Class<?>[0]));
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
    if (name == null || isLeftAlone(loader, name)) return null;
    try {
      ClassReader reader = new ClassReader(bytes);
      if (!hasHook(name, reader)) return null;
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      reader.accept(new Visitor(name, writer), ClassReader.EXPAND_FRAMES);
      return writer.toByteArray();
    } catch (RuntimeException error) {
      log.problem("The JVM probe could not hook some classes (" + error + "), so calls may be missing.");
      return null;
    }
  }

  private static boolean isLeftAlone(ClassLoader loader, String name) {
    if (loader == Weaver.class.getClassLoader()) return true;
    return name.startsWith("java/") && !name.startsWith("java/util/concurrent/");
  }

  /** Also names a client that has none. */
  private boolean hasHook(String name, ClassReader reader) {
    Client client = Client.markedBy(name.replace('/', '.'));
    if (client != null && client.unhookedName != null) log.unhooked(client.unhookedName);
    Visitor search = new Visitor(name, null);
    reader.accept(search, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
    return search.hasHook;
  }

  /** Null for a class that has no file. */
  private static ClassReader read(Class<?> type) throws IOException {
    try (InputStream file = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      return file == null ? null : new ClassReader(file);
    }
  }

  /** With no writer, it only looks for a method to hook. */
  private final class Visitor extends ClassVisitor {
    private final String className;
    private boolean hasFrames;
    private boolean hasHook;

    Visitor(String className, ClassWriter writer) {
      super(ASM9, writer);
      this.className = className;
    }

    @Override
    public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
      hasFrames = (version & 0xffff) >= V1_6;
      super.visit(version, access, name, signature, parent, interfaces);
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
      if ((access & (ACC_ABSTRACT | ACC_NATIVE)) != 0) return next;
      for (Hook hook : byMethod.getOrDefault(name, Collections.emptyList())) {
        if (!hook.fitsDescriptor(descriptor) || !hook.fitsClass(className)) continue;
        hasHook = true;
        return next == null ? null : new HookedMethod(next, access, name, descriptor, hooks.indexOf(hook), hasFrames);
      }
      return next;
    }
  }
}
