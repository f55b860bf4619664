package loadlab.probe;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.V1_6;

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

  void install(Instrumentation instrumentation) throws UnmodifiableClassException {
    // A class that the weaver needs must not be loading when it is first needed.
    Client.markedBy("");
    instrumentation.addTransformer(this, true);
    List<Class<?>> early = new ArrayList<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      String name = type.getName().replace('.', '/');
      if (!name.startsWith("java/util/concurrent/") || !instrumentation.isModifiableClass(type)) continue;
      if (!name.contains("$$Lambda") && hooks.stream().anyMatch(hook -> hook.fitsClass(name))) early.add(type);
    }
    instrumentation.retransformClasses(early.toArray(new Class<?>[0]));
  }

  @Override
  public byte[] transform(ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
    if (name == null || loader == Weaver.class.getClassLoader()) return null;
    if (name.startsWith("java/") && !name.startsWith("java/util/concurrent/")) return null;
    try {
      Client client = Client.markedBy(name.replace('/', '.'));
      if (client != null && client.unhookedName != null) log.unhooked(client.unhookedName);
      ClassReader reader = new ClassReader(bytes);
      Visitor search = new Visitor(name, null);
      reader.accept(search, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
      if (!search.hasHook) return null;
      ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
      reader.accept(new Visitor(name, writer), ClassReader.EXPAND_FRAMES);
      return writer.toByteArray();
    } catch (RuntimeException error) {
      log.problem("The JVM probe could not hook some classes (" + error + "), so calls may be missing.");
      return null;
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
